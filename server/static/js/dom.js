// Pages are built from nodes, never from markup, so that whatever the data holds stays text.

/** Return an element. `element("a", {href}, "text", child)`; a null child or attribute is left out. */
export function element(tag, attributes = {}, ...children) {
  const isDrawing = tag === "svg" || tag === "rect";
  const node = isDrawing
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value != null) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child != null));
  return node;
}

export function bar(share, className = "") {
  const width = `${100 * Math.min(Math.max(share || 0, 0), 1)}%`;
  return element(
    "svg",
    { class: `bar ${className}`, "aria-hidden": true },
    element("rect", { class: "track", width: "100%", height: "100%", rx: 2 }),
    element("rect", { width, height: "100%", rx: 2 }),
  );
}

const NEUTRAL_BELOW = Number(document.documentElement.dataset.neutralBelow);
const signed = new Intl.NumberFormat("en", {
  signDisplay: "exceptZero",
  minimumFractionDigits: 2,
  maximumFractionDigits: 2,
});

export function tone(opinion) {
  if (!opinion || Math.abs(opinion.polarity) < NEUTRAL_BELOW) return "neutral";
  return opinion.polarity > 0 ? "positive" : "negative";
}

export function polarity(opinion) {
  const text = signed.format(opinion.polarity).replace("-", "−");
  return element("span", { class: `polarity ${tone(opinion)}` }, text);
}

export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
