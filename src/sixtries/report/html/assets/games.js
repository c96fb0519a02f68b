// The list of games. Its filters, order and length live in the address, so that a link or Back restores it.

const PAGE = 60;
const SEVERITY = Object.keys(LABELS);
// A filter with `fewest` is hidden where it has fewer choices than that.
const FILTERS = {
  entry: { name: "Player", of: (game) => [game.entry], written: shortName },
  variant: { name: "Variant", of: (game) => [game.variant], written: variantTitle },
  kind: { name: "Kind", of: (game) => [game.kind], written: String, fewest: 2 },
  theme: { name: "Theme", of: (game) => (game.theme ? [game.theme] : []), written: inWords, fewest: 1 },
  outcome: { name: "Outcome", of: (game) => [outcomeOf(game)], written: String },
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
  outcome: { name: "Outcome", of: (game) => outcomeOf(game) },
  score: { name: "Score", of: (game) => game.score, down: true },
  loss: { name: "Loss", of: (game) => game.loss, down: true },
  luck: { name: "Luck", of: (game) => game.luck, down: true },
  worst: { name: "Worst move", of: (game) => game.worst_loss, down: true },
  faults: { name: "Faults", of: (game) => game.faults.length, down: true, needsGrades: true },
};
let listing = {}; // the settings of the list as it was last seen

function chosenGames(games, settings) {
  const word = (settings.word ?? "").trim();
  const holds = (game, text) => text.includes(word.toLowerCase()) || capitals(text, game).includes(capitals(word, game));
  const found = games.filter((game) =>
    Object.entries(FILTERS).every(([key, { of }]) => !settings[key] || of(game).includes(settings[key])) &&
    (!word || holds(game, game.secret) || game.rows.some((row) => holds(game, row.split(":")[0]))));
  const { of, needsGrades } = orderOf(settings);
  const order = isFalling(settings) ? d3.descending : d3.ascending;
  const apart = (game) => Boolean(needsGrades) && game.loss == null; // its count is of fewer kinds of fault
  return found.sort((a, b) => apart(a) - apart(b) || (of(a) == null) - (of(b) == null) || order(of(a), of(b)) || a.game - b.game);
}

const orderOf = ({ sort }) => ORDERS[Object.hasOwn(ORDERS, sort) ? sort : "game"];
const isFalling = (settings) => Boolean(orderOf(settings).down) !== Boolean(settings.reverse);
const isUngraded = (game) => canBeGraded(game) && game.loss == null && game.outcome !== "errored";
const isMisled = (game) => game.wrong_feedback > 0; // such a game can never be graded

/** The games that a filter which needs grades had to pass over. */
function unsearched(games, settings) {
  const clue = isClueFault(settings.fault);
  const verdict = /solved$/.test(settings.outcome);
  const rest = { ...settings, worst: "", ...(clue && { fault: "" }), ...(verdict && { outcome: "answered" }) };
  return clue || verdict || settings.worst ? chosenGames(games, rest).filter(isUngraded) : [];
}

async function showGames(settings) {
  const games = await allGames();
  listing = settings;
  if (!$("#filters")) fill($("#games-view"), filterBar(), h("div", { id: "listed" }), h("button.more", { onclick: showMore }, "Show more"));
  setFilters(games, settings);
  const [found, passed] = [chosenGames(games, settings), unsearched(games, settings)];
  const [misled, waiting] = [passed.filter(isMisled), passed.filter((game) => !isMisled(game))];
  const rows = found.slice(0, rowsShown()).map((game) => gameLine(game, asQuery(settings)));
  const sortable = (key) => {
    const current = orderOf(settings) === ORDERS[key];
    const href = address("games", { ...settings, sort: key, reverse: current && !settings.reverse && 1, rows: "" });
    return [{ "aria-sort": current && (isFalling(settings) ? "descending" : "ascending") }, h("a", { href }, ORDERS[key].name)];
  };
  const none = passed.length ? "No graded game fits." : games.length ? "No game fits." : "No game has been played yet.";
  fill($("#listed"),
    explained([settings.fault, settings.worst].filter((name) => Object.hasOwn(summary.meanings, name))),
    waiting.length > 0 && h("p.notice", { id: "unsearched" }, `Only grading finds this, so ${counted(waiting.length, "game")} with no grades could not be searched. sixtries grade adds them.`),
    misled.length > 0 && h("p.notice", { id: "misled" }, `${counted(misled.length, "game")} could not be searched: a game in wrong colours cannot be graded.`),
    h("div.between",
      h("p", h("b", { id: "count" }, whole(found.length)), ` of ${counted(games.length, "game")}`,
        found.length < games.length && [" · ", h("a", { href: "#games" }, "Clear the filters")]),
      tileLegend(found.some(isMisled) && MISCOLOURED)),
    h("div.card.flush", found.length ? h("table.games", h("thead", gamesHead(sortable)), h("tbody", rows)) : nothing(none)));
  $(".more").hidden = rows.length === found.length;
}

const rowsShown = () => Math.max(PAGE, +listing.rows || 0);
const showMore = () => moveTo("games", { ...listing, rows: rowsShown() + PAGE });

function gamesHead(content = (key) => [ORDERS[key].name]) {
  const cell = (key) => h(["score", "loss", "luck"].includes(key) ? "th.n" : "th", ...content(key));
  return h("tr", ["game", "entry", "secret"].map(cell), h("th", "Guesses"), ["score", "loss", "luck", "worst"].map(cell));
}

function filterBar() {
  const change = ({ target }) =>
    moveTo("games", { ...listing, [target.name]: target.value, reverse: target.name !== "sort" && listing.reverse, rows: "" });
  const reverse = () => moveTo("games", { ...listing, reverse: !listing.reverse && 1, rows: "" });
  const orders = Object.entries(ORDERS).map(([key, { name }], n) => h("option", { value: n ? key : "" }, n ? name : "As played"));
  return h("form", { id: "filters", oninput: change, onsubmit: (event) => event.preventDefault() },
    Object.entries(FILTERS).map(([name, filter]) => h("label", filter.name, h("select", { name }))),
    h("label", "Word", h("input", { name: "word", type: "search", placeholder: "Secret or guess", autocomplete: "off" })),
    h("div.order", h("label", "Order", h("select", { name: "sort" }, orders)),
      h("button", { id: "reverse", type: "button", "aria-label": "Reverse the order", title: "Reverse the order", onclick: reverse })));
}

/** A menu is filled again only if it has new choices, since that would close it. */
function setFilters(games, settings) {
  const { elements } = $("#filters");
  for (const [key, { of, written, fewest = 0 }] of Object.entries(FILTERS)) {
    const values = [...new Set(["", ...games.flatMap(of), settings[key] ?? ""])];
    elements[key].parentNode.hidden = values.length - 1 < fewest;
    if (String(values) === String([...elements[key].options].map((option) => option.value)) && elements[key].length) continue;
    fill(elements[key], values.map((value) => h("option", { value }, value ? written(value) : "Any")));
  }
  for (const control of elements) {
    if (control.value !== (settings[control.name] ?? "")) control.value = settings[control.name] ?? "";
  }
  fill($("#reverse"), isFalling(settings) ? "↓" : "↑");
}

const outcomeOf = (game) => (game.solved == null ? game.outcome : game.solved ? "solved" : "unsolved");
const outcomeTag = (game) => h(`span.tag.${outcomeOf(game)}`, outcomeOf(game));
const secretOf = (game) => capitals(game.secret, game) || "unknown";

function smallRow(game, n) {
  const [word, feedback] = game.rows[n].split(":");
  return shownTiles(word, game.shown_rows[n]?.split(":")[1] ?? feedback, feedback, "small", game);
}

/** `list` is the query of the list that it stands in, which the replay leads back to. */
function gameLine(game, list) {
  const link = (move, ...children) => h("a", { href: address("game", { ...nameOf(game), list, move }) }, children);
  const mark = game.exact === false ? "~" : "";
  const faults = d3.rollups(game.faults, (same) => same.length, String).map(([name, n]) => inWords(name) + (n > 1 ? ` ×${n}` : ""));
  const open = ({ target }) => target.closest("a") || location.assign(address("game", { ...nameOf(game), list }));
  return h("tr", { onclick: open },
    h("td.number", link(null, `#${game.game}`)),
    h("td.who", h("div", chip(game.entry), h("div", shortName(game.entry), game.theme ? h("small", inWords(game.theme)) : summary.leaderboards.length > 1 && h("small", variantTitle(game.variant))))),
    h("td.secret", h("b", secretOf(game)), outcomeTag(game)),
    h("td.guesses",
      h("div", game.rows.map((_, n) => link(n + 1, h(n < game.given ? "span.given" : "span", { title: n < game.given && "given" }, smallRow(game, n))))),
      faults.length > 0 && h("small", faults.join(" · "))),
    h("td.n", { "data-label": "Score" }, game.score ?? "-"),
    h("td.n", { "data-label": "Loss" }, mark + fixed(game.loss)),
    h("td.n", { "data-label": "Luck" }, game.luck == null ? "-" : mark + signed(game.luck)),
    h("td.worst", game.worst_label && link(game.worst_turn, badge(game.worst_label, fixed(game.worst_loss))), isUngraded(game) && h("small", isMisled(game) ? "no grade: wrong colours" : "not graded")));
}
