// The list of games. Its filters and its order live in the address, so that it can be linked to.

const PAGE = 60;
const SEVERITY = Object.keys(LABELS);
const FILTERS = {
  entry: { name: "Player", of: (game) => [game.entry], written: shortName },
  variant: { name: "Variant", of: (game) => [game.variant], written: String },
  outcome: { name: "Outcome", of: (game) => [game.outcome], written: String },
  fault: { name: "Fault", of: (game) => game.faults, written: inWords },
  worst: {
    name: "Worst move",
    of: (game) => SEVERITY.slice(2, SEVERITY.indexOf(game.worst_label) + 1),
    written: (label) => (label === "blunder" ? label : `${label} or worse`),
  },
};
// A figure is sorted from its largest down, and a name from A on.
const ORDERS = {
  game: { name: "Game", of: (game) => game.game },
  entry: { name: "Player", of: (game) => game.entry },
  variant: { name: "Variant", of: (game) => game.variant },
  secret: { name: "Secret", of: (game) => game.secret },
  outcome: { name: "Outcome", of: (game) => game.outcome },
  score: { name: "Score", of: (game) => game.score, down: true },
  loss: { name: "Loss", of: (game) => game.loss, down: true },
  luck: { name: "Luck", of: (game) => game.luck, down: true },
  worst: { name: "Worst move", of: (game) => game.worst_loss, down: true },
  faults: { name: "Faults", of: (game) => game.faults.length, down: true },
};
let listing = {}; // the settings of the list as it was last seen

function chosenGames(games, settings) {
  const word = (settings.word ?? "").trim().toLowerCase();
  const found = games.filter((game) =>
    Object.entries(FILTERS).every(([key, { of }]) => !settings[key] || of(game).includes(settings[key])) &&
    (!word || game.secret.includes(word) || game.rows.some((row) => row.split(":")[0].includes(word))));
  const { of, down = false } = orderOf(settings);
  const order = down === Boolean(settings.reverse) ? d3.ascending : d3.descending;
  return found.sort((a, b) => (of(a) == null) - (of(b) == null) || order(of(a), of(b)) || a.game - b.game);
}

const orderOf = ({ sort }) => ORDERS[Object.hasOwn(ORDERS, sort) ? sort : "game"];

async function showGames(settings) {
  const games = await allGames();
  listing = settings;
  if (!$("#filters")) fill($("#games-view"), filterBar(games), h("div", { id: "listed" }));
  for (const control of $("#filters").elements) {
    if (control.value !== (settings[control.name] ?? "")) control.value = settings[control.name] ?? "";
  }
  const found = chosenGames(games, settings);
  const body = h("tbody");
  const more = h("button.more", { onclick: () => extend() }, "Show more");
  function extend() {
    body.append(...found.slice(body.rows.length, body.rows.length + PAGE).map(gameLine));
    more.hidden = body.rows.length === found.length;
  }
  extend();
  const sortable = (key, kind = "") => {
    const current = orderOf(settings) === ORDERS[key];
    const falling = Boolean(ORDERS[key].down) !== Boolean(settings.reverse);
    const href = address("games", { ...settings, sort: key, reverse: current && !settings.reverse && 1 });
    return h(`th${kind}`, { "aria-sort": current && (falling ? "descending" : "ascending") }, h("a", { href }, ORDERS[key].name));
  };
  const head = h("tr", sortable("game"), sortable("entry"), sortable("secret"), h("th", "Guesses"),
    sortable("score", ".n"), sortable("loss", ".n"), sortable("luck", ".n"), sortable("worst"));
  fill($("#listed"),
    h("div.between",
      h("p", h("b", { id: "count" }, whole(found.length)), ` of ${counted(games.length, "game")}`,
        found.length < games.length && [" · ", h("a", { href: "#games" }, "Clear the filters")]),
      tileLegend()),
    h("div.card.flush", found.length ? h("table.games", h("thead", head), body) : nothing("No game fits.")),
    more);
}

function filterBar(games) {
  const select = (name, label, none, options) =>
    h("label", label, h("select", { name }, h("option", { value: "" }, none), options.map(([value, text]) => h("option", { value }, text))));
  const change = ({ target }) =>
    moveTo("games", { ...listing, [target.name]: target.value, reverse: target.name !== "sort" && listing.reverse });
  return h("form", { id: "filters", oninput: change, onsubmit: (event) => event.preventDefault() },
    Object.entries(FILTERS).map(([key, { name, of, written }]) =>
      select(key, name, "Any", [...new Set(games.flatMap(of))].map((value) => [value, written(value)]))),
    h("label", "Word", h("input", { name: "word", type: "search", placeholder: "Secret or guess", autocomplete: "off" })),
    select("sort", "Order", "As played", Object.entries(ORDERS).slice(1).map(([key, { name }]) => [key, name])));
}

const outcomeTag = (game) => h(`span.tag.${game.outcome}`, game.outcome);
const secretOf = (game) => capitals(game.secret) || "unknown";

function gameLine(game) {
  const link = (move, ...children) => h("a", { href: address("game", { id: game.game, move }) }, children);
  const mark = game.exact === false ? "~" : "";
  const faults = d3.rollups(game.faults, (same) => same.length, String).map(([name, n]) => inWords(name) + (n > 1 ? ` ×${n}` : ""));
  const open = ({ target }) => target.closest("a") || location.assign(address("game", { id: game.game }));
  return h("tr", { onclick: open },
    h("td.number", link(null, `#${game.game}`)),
    h("td.who", h("div", chip(game.entry), h("div", shortName(game.entry), summary.leaderboards.length > 1 && h("small", game.variant)))),
    h("td.secret", h("b", secretOf(game)), outcomeTag(game)),
    h("td.guesses",
      h("div", game.rows.map((row, n) => link(n + 1, tiles(...row.split(":"), "small")))),
      faults.length > 0 && h("small", faults.join(" · "))),
    h("td.n", { "data-label": "Score" }, game.score ?? "-"),
    h("td.n", { "data-label": "Loss" }, mark + fixed(game.loss)),
    h("td.n", { "data-label": "Luck" }, mark + signed(game.luck)),
    h("td.worst", game.worst_label && link(game.worst_turn, badge(game.worst_label, fixed(game.worst_loss)))));
}
