// CSV for spreadsheets, by the rule of lodlink/documents/writers/table.py: no cell becomes a formula.

const FORMULA = /^(?:[\t\r]|\s*[=+\-@＝＋－＠])/;
const NUMBER = /^[+-]?[0-9]+(?:[.,][0-9]+)*(?:[eE][+-]?[0-9]+)?%?$/;

/** Return rows of strings as CSV. */
export function toCsv(rows) {
  return rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("");
}

function cell(value) {
  const text = FORMULA.test(value) && !NUMBER.test(value) ? `'${value}` : value;
  // Every cell is quoted, so that a spreadsheet which splits at semicolons finds no formula after one.
  return `"${text.replaceAll('"', '""')}"`;
}
