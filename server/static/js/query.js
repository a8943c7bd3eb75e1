// The SPARQL page: YASGUI's editor and result viewer, tied to this server alone.
import { toCsv } from "./csv.js";
import { element } from "./dom.js";

const { Yasqe, Yasr } = window.Yasgui;
const ROWS_AT_A_TIME = 200;

const editor = document.getElementById("editor");
const results = document.getElementById("results");
const runButton = document.getElementById("run");
const examples = [...document.querySelectorAll("[data-sparql]")];
const prefixes = JSON.parse(editor.dataset.prefixes);

/** In place of YASGUI's table, whose links lead wherever an IRI says. These lead to our own pages. */
class Table {
  label = "Table";
  priority = 10;

  constructor(yasr) {
    this.yasr = yasr;
  }

  canHandleResults() {
    return Boolean(this.yasr.results?.getVariables()?.length);
  }

  getIcon() {
    return element("span");
  }

  download() {
    return {
      getData: () => {
        const names = this.yasr.results.getVariables();
        const rows = this.yasr.results.getBindings() ?? [];
        return toCsv([names, ...rows.map((row) => names.map((name) => textOf(row[name])))]);
      },
      contentType: "text/csv",
      title: "Download as CSV",
      filename: "results.csv",
    };
  }

  draw() {
    const names = this.yasr.results.getVariables();
    const rows = this.yasr.results.getBindings() ?? [];
    const head = element("thead", {}, element("tr", {}, names.map((name) => element("th", {}, name))));
    const body = element("tbody");
    const more = element("button", { click: extend }, "Show more rows");
    function extend() {
      for (const row of rows.slice(body.rows.length, body.rows.length + ROWS_AT_A_TIME)) {
        body.append(element("tr", {}, names.map((name) => element("td", {}, cell(row[name])))));
      }
      more.hidden = body.rows.length === rows.length;
    }
    extend();
    this.yasr.resultsEl.append(element("table", { class: "ranking wide" }, head, body), more);
    if (!rows.length) {
      const hint = "Nothing matches. Private documents are read only after you sign in.";
      this.yasr.resultsEl.append(element("p", { class: "note" }, hint));
    }
  }
}

/** The value of a triple term is an object, and an unbound variable has no term. */
function textOf({ value } = { value: "" }) {
  return typeof value === "string" ? value : JSON.stringify(value);
}

function cell(term) {
  if (!term) return null;
  if (term.type === "uri") {
    const href = `${editor.dataset.describe}?iri=${encodeURIComponent(term.value)}`;
    const known = Object.entries(prefixes).find(([, start]) => term.value.startsWith(start));
    return element("a", { href }, known ? `${known[0]}:${term.value.slice(known[1].length)}` : term.value);
  }
  const language = term["xml:lang"];
  return [element("bdi", {}, textOf(term)), language ? element("small", {}, ` ${language}`) : null];
}

Yasr.registerPlugin("table", Table);
// YASGUI's own completers of classes and properties would ask another host.
Yasqe.forkAutocompleter("prefixes", {
  name: "own-prefixes",
  // Without a key of their own, the prefixes would be stored in place of the query.
  persistenceId: "lodlink prefixes",
  get: Object.entries(prefixes).map(([prefix, iri]) => `${prefix}: <${iri}>`),
});
Yasqe.defaults.autocompleters = ["variables", "own-prefixes"];

const yasqe = new Yasqe(editor, {
  value: examples[0].dataset.sparql,
  requestConfig: { endpoint: new URL(editor.dataset.endpoint, location).href },
  // session.js erases this key at a sign-out and empties the page. The editor must not then store it again.
  persistenceId: () => (editor.isConnected ? "lodlink yasqe_editor_query" : undefined),
  editorHeight: "21rem",
  resizeable: false,
  showQueryButton: false,
  createShareableLink: null,
  // A shared link may set the query, but not the endpoint.
  consumeShareLink: (instance) => {
    const shared = new URLSearchParams(location.hash.slice(1)).get("query");
    if (shared) instance.setValue(shared);
  },
  screenReaderLabel: "SPARQL query",
  extraKeys: { Tab: false, "Shift-Tab": false },
});
const yasr = new Yasr(results, {
  // Results may be private, so they are not left in the browser's storage.
  persistenceId: null,
  errorRenderers: [async (error) => element("p", { class: "alert", role: "alert" }, error.text)],
});

yasqe.on("query", () => (runButton.ariaBusy = results.ariaBusy = true));
yasqe.on("queryResponse", (_, response, duration) => {
  runButton.ariaBusy = results.ariaBusy = results.hidden = false;
  yasr.setResponse(response, duration);
  // On a phone the examples stand between the editor and the results.
  if (results.getBoundingClientRect().top > innerHeight - 80) runButton.scrollIntoView({ behavior: "smooth" });
  history.replaceState(history.state, "", `#${new URLSearchParams({ query: yasqe.getValue() })}`);
});
yasqe.on("change", () => {
  for (const example of examples) example.ariaCurrent = example.dataset.sparql === yasqe.getValue();
});

// The result viewer shows a failure.
const run = () => yasqe.query().catch(() => {});
runButton.addEventListener("click", run);
for (const example of examples) {
  example.addEventListener("click", () => {
    yasqe.setValue(example.dataset.sparql);
    run();
  });
}
