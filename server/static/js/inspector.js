// What the workbench says about one mention: its entity, its tone, its rivals and the evidence.
import { bar, element, polarity } from "./dom.js";

// The scores that differ between the candidates of a mention, each with a name and what it means.
const EVIDENCE = {
  commonness: ["Usual meaning", "How often this name means this entity"],
  uri_frequency: ["Prominence", "How many links lead to the entity"],
  string_similarity: ["Likeness of name", "How closely the entity's title matches the text"],
  abstract_similarity: ["Fit of description", "Words shared by the text and the entity's abstract"],
  text_similarity: ["Fit of facts", "Words shared by the text and all that is written about the entity"],
  related_text_similarity: ["Fit of neighbours", "Words shared by the text and related entities"],
  expanded_similarity: ["Wider context", "Words shared with hashtags, biographies and linked pages"],
  class_fit: ["Fit of class", "How well the entity's class suits the words around the name"],
  relatedness: ["Links in common", "Incoming links shared with the text's other entities"],
  structural: ["Facts in common", "Relations to the text's other entities"],
  coreference: ["Full name elsewhere", "The text gives the entity's longer name elsewhere"],
};
const SHOWN_EVIDENCE = 6;
const CLEAR_LEAD = 0.1;

const percent = (share) => `${Math.round(100 * share)}%`;
const figure = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 2 });

/** Return the inspector's content. `entities` maps the IRIs of the candidates to their summaries. */
export function inspection(mention, entities) {
  const candidates = mention.candidates ?? [];
  const entity = entities.get(mention.iri);
  const winner = candidates.find((candidate) => candidate.iri === mention.iri);
  const why = element("section", { class: "why" });
  const compare = (rival) => why.replaceChildren(...reasons(winner, rival, entities));
  const runnerUp = candidates.find((candidate) => candidate !== winner);
  if (winner) compare(runnerUp);
  return element(
    "div",
    { class: `kind-${entity?.kind ?? "unknown"}` },
    entity ? heading(entity) : unknownHeading(mention),
    mention.opinion ? sentiment(mention.opinion) : null,
    candidates.length ? ranking(candidates, winner, runnerUp, entities, compare) : null,
    winner ? why : null,
  );
}

function heading(entity) {
  return element(
    "header",
    {},
    element("p", { class: "eyebrow" }, entity.class || "Entity"),
    element("h3", {}, element("a", { href: entity.page }, entity.label)),
    element("p", { class: "note", dir: "auto" }, entity.description),
  );
}

function unknownHeading(mention) {
  return element(
    "header",
    {},
    element("p", { class: "eyebrow" }, "Unknown name"),
    element("h3", { dir: "auto" }, mention.text),
    element("p", { class: "note" }, "No entity of the knowledge base is likely enough."),
  );
}

function sentiment(opinion) {
  const strongest = [...(opinion.words ?? [])].sort((a, b) => Math.abs(b.polarity) - Math.abs(a.polarity));
  const words = strongest.slice(0, 6).map((word) => `“${word.text}”`);
  const wordless = opinion.label === "neutral" ? "No word nearby takes a side." : "from the sentence as a whole";
  const cause = words.length ? `from ${words.join(", ")}` : wordless;
  return element(
    "section",
    {},
    element("h2", {}, "Sentiment"),
    element("p", {}, polarity(opinion), " ", element("bdi", { class: "note" }, cause)),
  );
}

function ranking(candidates, winner, runnerUp, entities, compare) {
  const table = element("table", { class: "ranking candidates" });
  for (const candidate of candidates) {
    const { label } = entities.get(candidate.iri);
    const click = ({ currentTarget }) => {
      for (const other of table.querySelectorAll("button")) other.ariaPressed = other === currentTarget;
      compare(candidate);
    };
    const name =
      candidate === winner || !winner
        ? element(winner ? "b" : "span", {}, label)
        : element("button", { click, title: "Compare", "aria-pressed": candidate === runnerUp }, label);
    table.append(
      row(name, bar(candidate.confidence, candidate === winner ? "" : "rival"), percent(candidate.confidence)),
    );
  }
  return element("section", {}, element("h2", {}, "Candidates"), table);
}

function reasons(winner, rival, entities) {
  const scores = Object.keys(EVIDENCE)
    .map((key) => {
      const [own, other] = [winner.scores[key] ?? 0, rival?.scores[key] ?? 0];
      const scale = Math.max(own, other, 1);
      return { key, own, other, scale, lead: (own - other) / scale };
    })
    .filter(({ own, other }) => Math.max(own, other) >= 0.005)
    .sort((a, b) => Math.abs(b.lead) - Math.abs(a.lead))
    .slice(0, SHOWN_EVIDENCE)
    .sort((a, b) => b.lead - a.lead);
  const rows = scores.map(({ key, own, other, scale }) =>
    row(
      element("span", { title: EVIDENCE[key][1] }, EVIDENCE[key][0]),
      [bar(own / scale), rival ? bar(other / scale, "rival") : null],
      [element("b", {}, figure.format(own)), rival ? ` / ${figure.format(other)}` : null],
    ),
  );
  return [
    element("h2", {}, "Why it won"),
    element("p", {}, rival ? verdict(scores, entities.get(rival.iri).label) : "It has no rival for this name."),
    element("table", { class: "ranking evidence" }, rows),
  ];
}

function verdict(scores, rival) {
  const leads = scores.filter(({ lead }) => lead >= CLEAR_LEAD).slice(0, 2);
  if (!leads.length) return `No one score sets it clearly apart from ${rival}: together they do.`;
  const names = leads.map(({ key }) => EVIDENCE[key][0].toLowerCase());
  return `It leads ${rival} most on ${names.join(" and ")}.`;
}

function row(name, bars, number) {
  return element(
    "tr",
    {},
    element("td", {}, name),
    element("td", {}, bars),
    element("td", { class: "number" }, number),
  );
}
