// What every view needs: elements, figures, tiles and addresses.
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

/** An interval's ends, rounded outwards to a `step` if they would otherwise look the same. */
function keptApart([low, high], step) {
  const alike = Math.round(low / step) === Math.round(high / step);
  return alike ? [Math.floor(low / step) * step, Math.ceil(high / step) * step] : [low, high];
}

const whole = (count) => count.toLocaleString("en-US");
const counted = (count, noun, plural = `${noun}s`) => `${whole(count)} ${count === 1 ? noun : plural}`;
const dollars = (cost) => `$${fixed(cost, cost >= 0.1 || cost === 0 ? 2 : cost >= 0.0001 ? 4 : 6)}`;
/** As in the terminal, rounding never turns a few failures into 100%, or a few successes into 0%. */
function percent(share) {
  const nearEnd = (share >= 0.995 && share < 1) || (share > 0 && share < 0.005);
  return `${nearEnd ? fixed(100 * Math.min(0.999, Math.max(0.001, share)), 1) : fixed(100 * share, 0)}%`;
}
const inWords = (name) => name.replaceAll("_", " ");
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

function capitals(word, game) {
  const { anywhere = {}, last = {} } = summary?.capitals[game?.variant] ?? {};
  return [...word].map((c, i, all) => (i === all.length - 1 && last[c]) || anywhere[c] || c.toUpperCase()).join("");
}

const MARKS = { c: "in place", p: "elsewhere", a: "absent" };
const LABELS = { best: "★", good: "✓", inaccuracy: "?!", mistake: "?", blunder: "??" };

/** A word as tiles. Without feedback it is one that was refused. `wrong` has why a place is marked. */
function tiles(word, feedback, size, game, wrong = {}) {
  const letters = [...capitals(word, game)];
  const told = letters.map((letter, i) => `${letter} ${MARKS[feedback?.[i]] ?? ""}${wrong[i] ? ` (${wrong[i]})` : ""}`).join(", ");
  const made = letters.map((letter, i) => h(`b.${feedback?.[i] in MARKS ? feedback[i] : "u"}${wrong[i] ? ".wrong" : ""}`, { title: wrong[i] }, letter));
  return h(`span.tiles.${size}`, { role: "img", dir: "auto", "aria-label": told, style: `--letters:${letters.length}` }, made);
}

const marking = (places, why) => Object.fromEntries(places.map((place) => [place, why]));
const MISCOLOURED = "shown in a wrong colour";

/** A row in the colours that the player saw, with a mark on each tile whose true colour is another. */
function shownTiles(word, shown, feedback, size, game) {
  const wrong = [...shown].flatMap((mark, place) => (mark === feedback[place] ? [] : [place]));
  return tiles(word, shown, size, game, marking(wrong, MISCOLOURED));
}

const tileLegend = (wrong) =>
  h("p.legend", Object.entries(MARKS).map(([mark, meaning]) => h("span", tiles("a", mark, "small"), meaning)),
    wrong && h("span", tiles("a", "a", "small", null, [wrong]), wrong));
const nothing = (why) => h("p.empty", why);
const badge = (label, text = label) =>
  h(`span.label.${label}`, { title: `${label}: ${summary.meanings[label]}` }, h("i", { "aria-hidden": "true" }, LABELS[label]), text);
const termTag = (name, tone = "warn") => h(`span.tag.${tone}`, { title: summary.meanings[name] }, inWords(name));
const hasLuck = (game) => !summary.kinds_without_luck.includes(game.kind);
const canBeGraded = (gameOrBoard) => !summary.kinds_without_grades.includes(gameOrBoard.kind);
const isClueFault = (name) => summary.clue_faults.includes(name);

/** Faults or labels with what each means. A tooltip alone would be out of reach on a phone. */
const explained = (names) => names.length > 0 &&
  h("dl.meanings", [...new Set(names)].map((name) => h("div", h("dt", inWords(name)), " ", h("dd", summary.meanings[name]))));

/** A row of buttons, of which one is pressed. `options` maps each value to its name. */
const pills = (options, pressed, choose) => Object.keys(options).length > 1 &&
  h("div.pills.slim", Object.entries(options).map(([value, name]) =>
    h("button", { "aria-pressed": String(value === pressed), onclick: () => choose(value) }, name)));

function chip(entry) {
  if (!summary?.keys.has(entry)) return null; // a run has just gained it
  const [letter, colour] = summary.keys.get(entry);
  return h(`span.chip.k${colour}`, { title: entry }, letter);
}

/** An entry's name without its model's, where the report has only one. */
function shortName(entry) {
  if (!summary) return entry;
  const models = new Set(summary.results.map((result) => result.model).filter(Boolean));
  const cut = models.size === 1 ? entry.replace(`@${[...models][0]}`, "") : entry;
  return cut !== entry && summary.keys.has(cut) ? entry : cut;
}

const variantTitle = (variant) => summary?.titles[variant] ?? variant;

/** Settings as they stand in an address, without those that are empty; and the way back. */
const asQuery = (settings) => String(new URLSearchParams(Object.entries(settings).filter(([, value]) => value)));
const asSettings = (query) => Object.fromEntries(new URLSearchParams(query));
const address = (view, settings = {}) => `#${view}${asQuery(settings) && "?"}${asQuery(settings)}`;

/** A game is named by what never changes. Its number does, when its run is resumed or grows. */
const nameOf = (game, prefix = "") => Object.fromEntries(["entry", "task", "repeat"].map((key) => [prefix + key, game?.[key]]));

/** Go to an address without a new entry in the history. */
const moveTo = (view, settings) => location.replace(address(view, settings));
