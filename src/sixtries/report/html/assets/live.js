// Following runs: a served page asks for their state every second, and for new figures when that has changed.

const POLL_MS = 1000;
const ANSWER_SECONDS = 15; // after which a server is taken to have stopped
const LATEST = 8; // games that have ended
const UNSEEN = "out of reach"; // the state of a run that was under way when its server last answered
let runStatus = null;
let figuresStamp = null; // that of the figures on show
let fetchingFigures = false;
let heldBoards = false; // whether a board in play stands still, since text on it is selected
let lastTrouble = null; // of the figures, which stands until they can be read again

function tellTrouble(message) {
  if ($("#trouble").textContent !== visible(message ?? "")) fill($("#trouble"), message).hidden = !message;
}

async function follow() {
  for (const link of document.querySelectorAll("[data-views]")) link.hidden = !chosenRuns.length && link.dataset.views !== "runs";
  for (let first = true; ; first = false) {
    if (first || !document.hidden) await poll().catch(fail);
    await new Promise((done) => setTimeout(done, POLL_MS));
  }
}

async function poll() {
  try {
    if (current.view === "runs") await takeRuns(await ask("runs", {}, ANSWER_SECONDS));
    if (chosenRuns.length) await takeStatus(await ask("status", {}, ANSWER_SECONDS));
    else tellTrouble(null);
  } catch (error) {
    await loseSight();
    throw error;
  }
}

async function takeStatus(found) {
  const { missing } = found;
  const absent = `${missing.join(", ")} ${missing.length > 1 ? "are" : "is"} not in the folder, so this page shows the other runs.`;
  tellTrouble(lastTrouble ?? (missing.length ? absent : null));
  if (found.stamp !== figuresStamp && !fetchingFigures) updateFigures();
  const names = found.runs.map((run) => run.name).join(", ");
  if ($(".brand .title").textContent !== visible(names)) fill($(".brand .title"), names);
  document.title = `${visible(names)} · sixtries`;
  await showStatus(found);
}

/** A board that stood still for a selection is drawn again too, once that is gone. */
async function showStatus(found) {
  if (JSON.stringify(found) === JSON.stringify(runStatus) && !heldBoards) return;
  runStatus = found;
  $("[data-views=live]").classList.toggle("beating", found.runs.some((run) => run.state && run.state !== UNSEEN));
  if (current.view === "live") await whenAtRest(() => keepingPlace(show));
}

/** What was under way may have gone on or stopped, so the page no longer says that it is playing. */
async function loseSight() {
  const unseen = (run) => ({ ...run, state: run.state && UNSEEN, live: run.live && { ...run.live, games: [], in_play: 0 } });
  if (runStatus) await showStatus({ ...runStatus, runs: runStatus.runs.map(unseen) });
  if (runsListed) await takeRuns({ ...runsListed, runs: runsListed.runs.map(unseen) });
}

/** It is not waited for, since reading a large run takes a while and the boards go on meanwhile. */
async function updateFigures() {
  fetchingFigures = true;
  try {
    const found = await ask("figures", figuresStamp ? { known: figuresStamp } : {});
    lastTrouble = null;
    // Rows that the view needs are unpacked first, so that no key is typed between noting the reader's place and restoring it.
    const games = found && ["games", "game", "live"].includes(current.view) ? await unpackRows(found.rows) : null;
    if (found) await whenAtRest(() => showFigures(found, games));
  } catch (error) {
    lastTrouble = error instanceof DamagedRun ? error.message : null;
    fail(error);
  }
  fetchingFigures = false;
}

async function showFigures(found, games) {
  const replaying = current.view === "game"; // a replay may have to fetch its game, and keeps the place itself
  await keepingPlace(() => {
    const scroll = scrollY;
    figuresStamp = found.stamp;
    takeFigures(found.summary, () => found.rows, games);
    // The one place where markup enters the page. It is the server's template, with all text escaped.
    for (const [name, markup] of Object.entries(found.sections)) $(`#${name}-markup`).innerHTML = markup;
    fill($("#waiting"), `These figures leave out ${counted(summary.waiting ?? 0, "game")} still being graded.`).hidden = !summary.waiting;
    return replaying || show(scroll);
  });
  if (replaying) await show();
}

async function showLive() {
  if (!runStatus) return fill($("#live-view"));
  const games = summary ? await allGames() : [];
  const held = [...document.querySelectorAll(".playing")].filter(holdsSelection);
  heldBoards = held.length > 0;
  patch($("#live-view"), h("div",
    !summary && !lastTrouble && h("p.notice", "Reading the games…"),
    runStatus.runs.map((run) => runProgress(run, games.filter((game) => game.run === run.name), held))));
}

const holdsSelection = (element) => !getSelection().isCollapsed && getSelection().containsNode(element, true);

/** Take over the children of `made`, but keep each one that is the same, wherever it now stands. */
function patch(element, made) {
  const old = d3.group([...element.childNodes], markOf);
  const children = [...made.childNodes].map((child) => {
    const own = old.get(markOf(child))?.shift();
    if (own?.isEqualNode(child) || (own?.matches?.(".playing") && holdsSelection(own))) return own;
    if (!["DIV", "ARTICLE"].includes(own?.nodeName) || !own.cloneNode().isEqualNode(child.cloneNode())) return child;
    patch(own, child);
    return own;
  });
  for (const child of [...element.childNodes]) if (!children.includes(child)) child.remove();
  children.forEach((child, n) => child !== element.childNodes[n] && element.insertBefore(child, element.childNodes[n] ?? null));
}

/** An entry's counts: from the process that is playing, or else from the figures of its kinds of task. */
function tallyOf(run, own, entry) {
  const due = run.due[own]; // none for an entry that played elsewhere
  const most = run.most[own] && due + run.most[own];
  if (run.live && (due || most)) {
    const { won = 0, played = 0, unscored = 0, errored = 0, error, usage } = run.live.entries[own] ?? {};
    const tokens = usage ? usage.input_tokens + usage.output_tokens : 0;
    return { entry, due, most, planned: most ?? due, won, played, unscored, errored, error, tokens, cost: usage ? usage.cost : 0 };
  }
  const results = resultsOf(entry);
  if (!results.length) return null;
  const total = (of) => (results.some((result) => of(result) == null) ? null : d3.sum(results, of));
  return {
    entry, due, most,
    ...Object.fromEntries(["planned", "won", "played", "errored", "cost"].map((name) => [name, total((result) => result[name])])),
    ...(most && { planned: most }),
    unscored: total((result) => (hasLuck(result) ? 0 : result.played)),
    error: results.flatMap((result) => result.warnings).find((warning) => /^\d+ errored/.test(warning)),
    tokens: total((result) => result.input_tokens + result.output_tokens || result.tokens),
  };
}

const resultsOf = (entry) => summary?.results.filter((each) => each.entry === entry) ?? [];

/** `held` are boards on show that stay, even if their games have ended. */
function runProgress(run, games, held) {
  const tallies = Object.entries(run.entries).map(([own, entry]) => tallyOf(run, own, entry)).filter(Boolean);
  const [played, planned] = ["played", "planned"].map((count) => d3.sum(tallies, (tally) => tally[count]));
  const state = stateOf(run, tallies.some((tally) => tally.played < tally.due));
  const graded = !games.length || games.some(canBeGraded) ? `, ${whole(games.filter((game) => game.loss != null).length)} graded` : "";
  const successes = [tallies.some((tally) => tally.played > tally.unscored) && "Won", tallies.some((tally) => tally.unscored) && "Solved"].filter(Boolean);
  const head = h("tr", h("th", "Player"), h("th", "Games"), [...successes, "Errored", "Loss", "Tokens", "Cost"].map((name) => h("th.n", name)));
  const unseen = run.live ? run.live.in_play - run.live.games.length : 0;
  const boards = (run.live?.games ?? []).map((game) => boardInPlay(game, run));
  const ended = held.filter((board) => board.closest(".run").dataset.key === run.name && !boards.some((each) => markOf(each) === markOf(board)));
  return h("div.run", { "data-key": run.name },
    h("h1", run.name, " ", tallies.length > 0 && stateTag(state)),
    tallies.length > 0 && [
      h("p.lead", `${whole(played)} of ${isOpenEnded(run) ? "at most " : ""}${counted(planned, "game")} played${graded}.`,
        state === "ended" && " The overview says whether its verdicts are known.",
        state === "stopped" && " To go on, run the same command again."),
      h("div.card.flush", h("table.ranking.progress", h("thead", head), h("tbody", tallies.map((tally) => tallyLine(tally, successes))))),
    ],
    ended.length + boards.length > 0 && [
      h("h2", "In play", unseen > 0 && h("span.quiet", ` and ${whole(unseen)} more`)),
      h("div.boards", ended.map((board) => board.cloneNode(true)), boards),
    ],
    games.length > 0 && [
      h("h2", "Latest games"),
      h("div.card.flush", { "data-key": "latest" }, h("table.games", h("thead", gamesHead()), h("tbody", games.slice(-LATEST).reverse().map((game) => gameLine(game))))),
    ]);
}

const isOpenEnded = (run) => Object.keys(run.most).length > 0;

/** Only its tests can tell whether a run of --until-known has games left, so it is not called finished. */
function stateOf(run, gamesLeft) {
  if (run.state) return run.state;
  if (gamesLeft || (isOpenEnded(run) && run.killed)) return "stopped";
  return isOpenEnded(run) ? "ended" : "finished";
}

const stateTag = (state) => h(`span.tag.state.${{ playing: "assist", grading: "assist", stopped: "warn", [UNSEEN]: "warn", finished: "won", ended: "neutral" }[state]}`, state);

const progressBar = (played, errored, planned) =>
  h("span.meter", { "aria-hidden": "true" },
    [played, errored].map((count) => h("i", { style: `width:${(100 * count) / Math.max(planned, 1)}%` })));

function tallyLine({ entry, planned, most, won, played, errored, error, tokens, cost }, successes) {
  const results = resultsOf(entry);
  const result = results.length === 1 ? results[0] : results.find((each) => each.mean_score != null);
  const judged = results.filter((each) => !hasLuck(each) && each.solved_rate != null);
  const solved = judged.length ? judged.reduce((sum, each) => sum + Math.round(each.solved_rate * each.played), 0) : undefined;
  const spends = tokens > 0 || Boolean(result?.model);
  const figure = (label, text) => h("td.n", { "data-label": label }, text);
  return h(`tr.k${summary?.keys.get(entry)?.[1] ?? 7}`,
    h("th.who", { scope: "row" }, h("div", chip(entry),
      h("div", h("a", { href: address("games", { entry }) }, shortName(entry)), Boolean(error) && h("small.warning", `⚠ ${error}`)))),
    h("td.ranged.wide", h("strong", whole(played)), h("small", ` of ${most ? "at most " : ""}${whole(planned)}`), progressBar(played, errored, planned)),
    successes.map((name) => figure(name, name === "Won" ? whole(won) : solved ?? "-")),
    figure("Errored", whole(errored)),
    figure("Loss", fixed(result?.loss_per_game)),
    figure("Tokens", !spends ? "-" : tokens == null ? "unknown" : whole(tokens)),
    figure("Cost", !spends ? "-" : cost == null ? "unknown" : dollars(cost)));
}

function boardInPlay(game, run) {
  const [own, task] = game.key;
  const entry = run.entries[own] ?? own;
  const facts = [task, game.calls > 0 && counted(game.calls, "call"), game.rejected > 0 && `${whole(game.rejected)} rejected`];
  return h("article.card.playing", { "data-key": game.key.join(" ") },
    h("p.name", chip(entry), h("b", shortName(entry))),
    h("small", facts.filter(Boolean).join(" · ")),
    h("div.body",
      h("div.rows", game.rows.map(([word, feedback], n) => h(n < game.given ? "span.given" : "span", tiles(word, feedback, "medium", game)))),
      h("div.said",
        Boolean(game.reasoning) && block("reasoning", "Reasoning", game.reasoning),
        Boolean(game.reply) && block("reply", "Reply", game.reply),
        Boolean(game.rejection) && h("small.warning", game.rejection),
        !game.calls && game.rows.length === game.given && h("p.quiet", "Waiting for the first move."))));
}
