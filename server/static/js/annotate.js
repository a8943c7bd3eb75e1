// The annotation page: sends a text, marks its mentions and lets the reader step through them.
import { counted, element, polarity, tone } from "./dom.js";
import { inspection } from "./inspector.js";

const SUMMARIES_PER_REQUEST = 500;
const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

const [form, result, marked, inspector, problem] = ["input", "result", "marked", "inspector", "problem"].map(
  (id) => document.getElementById(id),
);
const languageNames = new Intl.DisplayNames(["en"], { type: "language" });
const entities = new Map();
let shown = { parameters: null, mentions: [], marks: [], selected: -1 };
let latestRequest = 0;

async function post(address, parameters) {
  const reply = await fetch(address, { method: "POST", body: new URLSearchParams(parameters) });
  if (!reply.ok) throw new Error(await reply.text());
  return reply;
}

/** Run an action that talks to the server, and show what went wrong. */
async function attempt(action) {
  problem.hidden = true;
  try {
    await action();
  } catch (error) {
    problem.textContent = error instanceof TypeError ? "The server does not answer." : error.message;
    problem.hidden = false;
  }
}

async function learnEntities(iris) {
  const missing = [...new Set(iris)].filter((iri) => iri && !entities.has(iri));
  for (let start = 0; start < missing.length; start += SUMMARIES_PER_REQUEST) {
    const asked = missing.slice(start, start + SUMMARIES_PER_REQUEST);
    const reply = await post(form.dataset.summaries, asked.map((iri) => ["iri", iri]));
    (await reply.json()).entities.forEach((entity, place) => entities.set(asked[place], entity));
  }
}

async function annotate() {
  const request = ++latestRequest;
  const parameters = Object.fromEntries(new FormData(form));
  // A form would turn each line break into two characters, and so move every offset.
  parameters.text = form.elements.text.value;
  form.ariaBusy = result.ariaBusy = true;
  try {
    const reply = await post(form.action, { ...parameters, format: "json", candidates: 5, opinion_words: true });
    const annotated = await reply.json();
    await learnEntities(annotated.mentions.map((mention) => mention.iri));
    if (request === latestRequest) await show(annotated, parameters);
  } finally {
    form.ariaBusy = result.ariaBusy = false;
  }
}

async function show(annotated, parameters) {
  const { mentions, opinion, language } = annotated;
  const marks = mentions.map(mark);
  shown = { parameters, mentions, marks, selected: -1 };
  marked.replaceChildren(markedText(annotated, marks));
  document.getElementById("legend").replaceChildren(...legend(mentions));
  document
    .getElementById("totals")
    .replaceChildren(
      element("span", {}, languageNames.of(language)),
      element("span", {}, counted(mentions.length, "mention")),
      opinion ? element("span", {}, "Sentiment ", polarity(opinion)) : "",
    );
  marked.lang = language;
  form.hidden = true;
  result.hidden = false;
  if (marks.length) return select(0);
  inspector.replaceChildren(element("p", { class: "note" }, "No name in this text was linked."));
  document.getElementById("edit").focus();
}

function kindOf(mention) {
  const kind = entities.get(mention.iri)?.kind;
  return { country: "place", unknown: "other" }[kind] ?? kind;
}

function mark(mention, place) {
  const kind = mention.iri ? `kind-${kindOf(mention)}` : "nil";
  const click = () =>
    attempt(async () => {
      await select(place);
      // On a phone the inspector is below the text.
      if (inspector.offsetTop > result.offsetTop) inspector.scrollIntoView({ block: "nearest" });
    });
  return element(
    "mark",
    {
      class: `mention ${kind} ${tone(mention.opinion)}`,
      role: "button",
      tabindex: -1,
      title: entities.get(mention.iri)?.label,
      "aria-pressed": false,
      click,
    },
    mention.text,
  );
}

function markedText({ text, mentions, opinion }, marks) {
  // Offsets count code points, where JavaScript's strings count UTF-16 units.
  const points = Array.from(text);
  const spans = [
    ...mentions.map((mention, place) => ({ ...mention, node: marks[place] })),
    ...(opinion?.words ?? []),
  ].sort((a, b) => a.start - b.start);
  const fragment = new DocumentFragment();
  let position = 0;
  spans.forEach((span, place) => {
    const hidesNext = !span.node && spans[place + 1]?.start < span.end;
    if (span.start < position || hidesNext) return;
    const node = span.node ?? element("span", { class: `opinion-word ${tone(span)}` }, span.text);
    fragment.append(points.slice(position, span.start).join(""), node);
    position = span.end;
  });
  fragment.append(points.slice(position).join(""));
  return fragment;
}

function legend(mentions) {
  const kinds = new Set(mentions.filter((mention) => mention.iri).map(kindOf));
  return [...kinds].sort().map((kind) => element("span", { class: `entity kind-${kind}` }, kind));
}

/** Select a mention. Only the selected one is a tab stop; the arrow keys lead to the others. */
async function select(place) {
  const { marks, mentions, selected } = shown;
  if (selected >= 0) Object.assign(marks[selected], { ariaPressed: false, tabIndex: -1 });
  Object.assign(marks[place], { ariaPressed: true, tabIndex: 0 }).focus();
  shown.selected = place;
  const mention = mentions[place];
  await learnEntities((mention.candidates ?? []).map((candidate) => candidate.iri));
  if (shown.mentions[shown.selected] === mention) inspector.replaceChildren(inspection(mention, entities));
}

async function download({ format, file }) {
  const reply = await post(form.action, { ...shown.parameters, format });
  const href = URL.createObjectURL(await reply.blob());
  element("a", { href, download: file }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(annotate);
});
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
marked.addEventListener("keydown", (event) => {
  const count = shown.marks.length;
  if (!(event.key in STEPS && count) || event.altKey || event.metaKey) return;
  event.preventDefault();
  attempt(() => select((shown.selected + STEPS[event.key] + count) % count));
});
document.getElementById("edit").addEventListener("click", () => {
  result.hidden = true;
  form.hidden = false;
  form.elements.text.focus();
});
for (const button of result.querySelectorAll("[data-format]")) {
  button.addEventListener("click", () => attempt(() => download(button.dataset)));
}
for (const button of document.querySelectorAll("[data-text]")) {
  button.addEventListener("click", () => {
    form.elements.text.value = button.dataset.text;
    form.elements.language.value = "";
    attempt(annotate);
  });
}
for (const option of form.elements.language.options) {
  if (option.value) option.text = languageNames.of(option.value);
}
