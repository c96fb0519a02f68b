// What every view needs: elements, figures, tiles, addresses and the packed data.
// Text only ever enters the page as a text node, never as markup.

const $ = (selector) => document.querySelector(selector);

/** An element, from a name such as "td.n.wide", optional attributes and any children. */
function h(name, ...rest) {
  const [tag, ...classes] = name.split(".");
  const made = document.createElement(tag);
  if (classes.length) made.className = classes.join(" ");
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) made.addEventListener(key.slice(2), value);
    else if (value != null && value !== false) made.setAttribute(key, value);
  }
  return fill(made, ...rest);
}

/** Replace an element's children. Those that are null or false are left out. */
function fill(element, ...children) {
  const shown = children.flat(Infinity).filter((child) => child != null && child !== false);
  element.replaceChildren(...shown.map((child) => (child instanceof Node ? child : visible(child))));
  return element;
}

/** As in the terminal, control characters and the marks that reorder text are only shown to be there. */
const visible = (text) => String(text).replace(/[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, "\ufffd");

/** Rounded as Python rounds, with exact halves to even, so that page and terminal agree. */
function fixed(value, digits = 2) {
  if (value == null) return "-";
  const half = Math.abs(value * 2 ** (digits + 1)) % 2 === 1;
  const even = half ? (2 * Math.round((value * 10 ** digits) / 2)) / 10 ** digits : value;
  return even.toFixed(digits).replace(/^-(?=[0.]+$)/, "");
}
const signed = (value, digits) => fixed(value, digits).replace(/^(?=\d)/, "+").replace(/^-(?=\d)/, "−");
const whole = (count) => count.toLocaleString("en-US");
const counted = (count, noun, plural = `${noun}s`) => `${whole(count)} ${count === 1 ? noun : plural}`;
const dollars = (cost) => `$${fixed(cost, cost >= 0.1 || cost === 0 ? 2 : 4)}`;
const inWords = (name) => name.replaceAll("_", " ");
const capitals = (word) =>
  [...word].map((c) => (c.toUpperCase().toLowerCase() === c ? c.toUpperCase() : c)).join("");

const MARKS = { c: "in place", p: "elsewhere", a: "absent" };
const LABELS = { best: "★", good: "✓", inaccuracy: "?!", mistake: "?", blunder: "??" };

/** A word as tiles. Without feedback it is one that was refused. */
function tiles(word, feedback, size = "large") {
  const letters = [...capitals(word)];
  const told = letters.map((letter, i) => `${letter} ${MARKS[feedback?.[i]] ?? ""}`).join(", ");
  const made = letters.map((letter, i) => h(`b.${feedback?.[i] in MARKS ? feedback[i] : "u"}`, letter));
  return h(`span.tiles.${size}`, { role: "img", "aria-label": told, style: `--letters:${letters.length}` }, made);
}

const tileLegend = () =>
  h("p.legend", Object.entries(MARKS).map(([mark, meaning]) => h("span", tiles("a", mark, "small"), meaning)));
const nothing = (why) => h("p.empty", why);
const badge = (label, text = label) => h(`span.label.${label}`, h("i", { "aria-hidden": "true" }, LABELS[label]), text);

function chip(entry) {
  const [letter, colour] = summary.keys.get(entry);
  return h(`span.chip.k${colour}`, { title: entry }, letter);
}

/** An entry's name without its model's, where the report has only one. */
function shortName(entry) {
  const models = new Set(summary.results.map((result) => result.model).filter(Boolean));
  const cut = models.size === 1 ? entry.replace(`@${[...models][0]}`, "") : entry;
  return cut !== entry && summary.keys.has(cut) ? entry : cut;
}

/** The address of a view. Settings that are empty are left out. */
function address(view, settings = {}) {
  const query = new URLSearchParams(Object.entries(settings).filter(([, value]) => value));
  return `#${view}${String(query) && "?"}${query}`;
}

/** Go to an address without a new entry in the history. */
const moveTo = (view, settings) => location.replace(address(view, settings));

let summary; // what `sixtries report --json` prints, set before any view is drawn

async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (char) => char.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

/** A function that works out each answer once. */
function remembered(compute) {
  const known = new Map();
  return (key) => (known.has(key) ? known : known.set(key, compute(key))).get(key);
}

const packedLines = remembered((name) => $(`#data-${name}`).textContent.trim().split("\n"));
const allGames = remembered(async () => (await Promise.all(packedLines("rows").map(unpack))).flat());
const storyChunk = remembered((number) => unpack(packedLines("stories")[number]));

async function storyOf(game) {
  return (await storyChunk(Math.floor((game - 1) / summary.chunk)))[(game - 1) % summary.chunk];
}

/** A game's events, step by step, or null if they were left out. */
async function transcriptOf(game) {
  const line = packedLines("transcripts").find((each) => each.startsWith(`${game}:`));
  return line ? unpack(line.slice(line.indexOf(":") + 1)) : null;
}
