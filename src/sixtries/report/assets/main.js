// The address decides what is on show: #overview, #games, #game or #about, each with its settings.

const VIEWS = { overview: showOverview, games: showGames, game: showGame, about() {} };
const ARROWS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };
const scrolled = new Map(); // where each view was left
let current = null;

function showOverview(settings) {
  const chosen = summary.leaderboards[+settings.board] ? +settings.board : 0;
  document.querySelectorAll(".board").forEach((board, n) => (board.hidden = n !== chosen));
  document.querySelectorAll("#boards a").forEach((link, n) => markCurrent(link, n === chosen));
  drawCharts(summary.leaderboards[chosen]);
}

const markCurrent = (link, is) => (is ? link.setAttribute("aria-current", "page") : link.removeAttribute("aria-current"));

async function show() {
  const hash = location.hash;
  const [name, query] = hash.slice(1).split("?");
  const view = Object.hasOwn(VIEWS, name) ? name : "overview";
  const changed = view !== current;
  if (changed) scrolled.set(current, scrollY);
  current = view;
  for (const each in VIEWS) $(`#${each}-view`).hidden = each !== view;
  for (const link of document.querySelectorAll("[data-views]")) markCurrent(link, link.dataset.views.split(" ").includes(view));
  if (changed) scrollTo(0, 0);
  await VIEWS[view](Object.fromEntries(new URLSearchParams(query)));
  if (changed && view !== "game") scrollTo(0, scrolled.get(view) ?? 0);
  document.body.dataset.shown = hash;
}

function onKey(event) {
  const busy = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey || event.target.closest("select, input");
  const scrolling = /Up|Down/.test(event.key) && event.target.closest(".inspector");
  if (current !== "game" || !(event.key in ARROWS) || busy || scrolling) return;
  event.preventDefault();
  stepBy(ARROWS[event.key]);
}

function switchTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
}

function fail(error) {
  fill($("#failure"), `This browser could not show all of the report: ${error.message}`).hidden = false;
  console.error(error);
}

// Views are drawn one after another, so that a slow one never overwrites a later one.
let drawing = unpack(packedLines("summary")[0]).then((found) => (summary = { ...found, keys: new Map(found.keys) }));
const redraw = () => (drawing = drawing.then(show).catch(fail));
let drawnWidth = innerWidth;
addEventListener("hashchange", redraw);
addEventListener("keydown", onKey);
addEventListener("resize", () => {
  if (drawnWidth !== innerWidth && current !== "games") redraw();
  drawnWidth = innerWidth;
});
$("#theme").addEventListener("click", switchTheme);
redraw();
