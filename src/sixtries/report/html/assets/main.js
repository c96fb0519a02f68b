// The address decides what is on show: #overview, #games, #game or #about, each with its settings.
// A served page also has #runs and #live.

const VIEWS = { overview: showOverview, games: showGames, game: showGame, about() {}, ...(served && { runs: showRuns, live: showLive }) };
const ARROWS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };
const scrolled = new Map(); // where each address was left
let current = { view: null, address: null };

function showOverview(settings) {
  const chosen = summary.leaderboards[+settings.board] ? +settings.board : 0;
  document.querySelectorAll(".board").forEach((board, n) => (board.hidden = n !== chosen));
  document.querySelectorAll("#boards a").forEach((link, n) => markCurrent(link, n === chosen));
  const { rows, ...shown } = summary.boards[chosen];
  const found = summary.leaderboards[chosen];
  const board = { ...found, ...shown, standings: found.standings.map((standing, row) => ({ ...standing, ...rows[row], row })) };
  const markup = document.querySelectorAll(".board")[chosen];
  foldRows(board, markup);
  markup.querySelector(".save")?.remove();
  if (!board.stages && board.standings.some(({ places }) => places)) {
    markup.querySelector("caption").prepend(saveButtons("leaderboard", () => poster(board, markup)));
  }
  $("#overview-view").classList.toggle("charts-first", board.crowded || onPhone() || hasRungs(board) || board.effects.some((effect) => effect.leads));
  drawCharts(board);
}

/** A long leaderboard shows its first rows, here and in its charts, until the reader asks for all. */
function foldRows(board, markup) {
  const rows = standingsShown(board);
  for (const row of markup.querySelectorAll("[data-row]")) row.classList.toggle("beyond", +row.dataset.row >= rows);
  const [foldable, count] = [board.crowded && (onPhone() || board.standings.length > FOLD.desktop), whole(board.standings.length)];
  markup.classList.toggle("folded", foldable && !picked.all);
  markup.querySelector(".unfold")?.remove();
  if (!foldable) return;
  const toggle = () => {
    if (picked.all) markup.querySelector("caption").scrollIntoView();
    pick("all")(!picked.all);
  };
  const said = picked.all ? "Show fewer" : `Show all ${count}${onPhone() ? ", with every figure" : ""}`;
  markup.querySelector(".table .scroll").after(h("button.unfold", { onclick: toggle, "aria-expanded": String(Boolean(picked.all)) }, said));
}

const markCurrent = (link, is) => (is ? link.setAttribute("aria-current", "page") : link.removeAttribute("aria-current"));

function viewFor(name) {
  if (served && (!chosenRuns.length || name === "runs")) return "runs";
  if (!summary) return "live"; // which says that the games are being read
  return Object.hasOwn(VIEWS, name) ? name : "overview";
}

/** `scroll` is where the page stood before new figures took the place of the old. */
async function show(scroll = scrollY) {
  const hash = location.hash;
  const [name, query] = hash.slice(1).split("?");
  const [view, settings] = [viewFor(name), asSettings(query)];
  const changed = view !== current.view;
  if (changed) scrolled.set(current.address, scrollY);
  current = { view, address: address(view, settings) };
  for (const each in VIEWS) $(`#${each}-view`).hidden = each !== view;
  for (const link of document.querySelectorAll("[data-views]")) markCurrent(link, link.dataset.views.split(" ").includes(view));
  if (changed) scrollTo(0, 0);
  await VIEWS[view](settings, changed);
  if (changed && view !== "game") scrollTo(0, scrolled.get(current.address) ?? 0);
  else if (view === "overview") scrollTo(0, scroll);
  if (summary || view === "runs") document.body.dataset.shown = hash;
}

function onKey(event) {
  const busy = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey || event.target.closest("select, input");
  const scrolling = /Up|Down/.test(event.key) && event.target.closest(".inspector");
  if (current.view !== "game" || !(event.key in ARROWS) || busy || scrolling) return;
  event.preventDefault();
  stepBy(ARROWS[event.key]);
}

function fail(error) {
  if (error instanceof ServerError) return tellTrouble(error.message);
  fill($("#failure"), `This browser could not show all of the report: ${error.message}`).hidden = false;
  console.error(error);
}

// Views are drawn one after another, so that a slow one never overwrites a later one.
let drawing = Promise.resolve();
const inTurn = (job) => (drawing = drawing.then(job).catch(fail));
const redraw = () => inTurn(() => show());
let drawnWidth = innerWidth;
history.scrollRestoration = "manual"; // the browser would scroll before the view is drawn
addEventListener("hashchange", redraw);
addEventListener("keydown", onKey);
addEventListener("resize", () => {
  if (drawnWidth !== innerWidth && ["overview", "game"].includes(current.view)) redraw();
  drawnWidth = innerWidth;
});
$("#theme").addEventListener("click", switchTheme);
if (served) follow();
else inTurn(async () => takeFigures(await unpack(packedLines("summary")[0]), () => packedLines("rows")));
redraw();
