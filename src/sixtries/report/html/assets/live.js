// Following runs: a served page asks for their state every second, and for new figures when that has changed.

const POLL_MS = 1000;
const LATEST = 8; // games that have ended
let runStatus = null;
let figuresStamp = null; // that of the figures on show
let fetchingFigures = false;
let lastTrouble = null; // of the figures, which stands until they can be read again

function tellTrouble(message) {
  fill($("#trouble"), message).hidden = !message;
}

async function follow() {
  for (const link of document.querySelectorAll("[data-views]")) link.hidden = !chosenRuns.length && link.dataset.views !== "runs";
  for (let first = true; ; first = false) {
    if (first || !document.hidden) await poll().catch(fail);
    await new Promise((done) => setTimeout(done, POLL_MS));
  }
}

async function poll() {
  if (current.view === "runs") await inTurn(refreshRuns);
  if (!chosenRuns.length) return;
  const found = await ask("status");
  tellTrouble(lastTrouble);
  if (found.stamp !== figuresStamp && !fetchingFigures) updateFigures();
  if (JSON.stringify(found) === JSON.stringify(runStatus)) return;
  runStatus = found;
  const names = found.runs.map((run) => run.name).join(", ");
  fill($(".brand .title"), names);
  document.title = `${visible(names)} · sixtries`;
  $("[data-views=live]").classList.toggle("beating", found.runs.some((run) => run.state));
  if (current.view === "live") redraw();
}

/** It is not waited for, since reading a large run takes a while and the boards go on meanwhile. */
async function updateFigures() {
  fetchingFigures = true;
  try {
    const found = await ask("figures", figuresStamp ? { known: figuresStamp } : {});
    lastTrouble = null;
    if (found) await inTurn(() => showFigures(found));
  } catch (error) {
    lastTrouble = error.message;
    fail(error);
  }
  fetchingFigures = false;
}

function showFigures(found) {
  const scroll = scrollY;
  figuresStamp = found.stamp;
  takeFigures(found.summary, () => found.rows);
  // The one place where markup enters the page. It is the server's template, with all text escaped.
  for (const [name, markup] of Object.entries(found.sections)) $(`#${name}-markup`).innerHTML = markup;
  fill($("#waiting"), `These figures leave out ${counted(summary.waiting ?? 0, "game")} still being graded.`).hidden = !summary.waiting;
  return show(scroll);
}

async function showLive() {
  if (!runStatus) return fill($("#live-view"));
  const games = summary ? await allGames() : [];
  patch($("#live-view"), h("div",
    !summary && !lastTrouble && h("p.notice", "Reading the games…"),
    runStatus.runs.map((run) => runProgress(run, games.filter((game) => game.run === run.name)))));
}

/** Take over the children of `made`, but keep what is the same, with its selection and its scrolling. */
function patch(element, made) {
  const [old, fresh] = [[...element.childNodes], [...made.childNodes]];
  fresh.forEach((child, n) => {
    if (!old[n]) element.append(child);
    else if (old[n].isEqualNode(child)) return;
    else if (["DIV", "ARTICLE"].includes(child.nodeName) && old[n].cloneNode().isEqualNode(child.cloneNode())) patch(old[n], child);
    else old[n].replaceWith(child);
  });
  old.slice(fresh.length).forEach((child) => child.remove());
}

/** An entry's counts: from the process that is playing, or else from the figures of its kinds of task. */
function tallyOf(run, own, entry) {
  const due = run.due[own]; // none for an entry that played elsewhere
  if (run.live && due) {
    const { won = 0, played = 0, unscored = 0, errored = 0, error, usage } = run.live.entries[own] ?? {};
    const tokens = usage ? usage.input_tokens + usage.output_tokens : 0;
    return { entry, due, planned: due, won, played, unscored, errored, error, tokens, cost: usage ? usage.cost : 0 };
  }
  const results = resultsOf(entry);
  if (!results.length) return null;
  const total = (of) => (results.some((result) => of(result) == null) ? null : d3.sum(results, of));
  return {
    entry, due,
    ...Object.fromEntries(["planned", "won", "played", "errored", "cost"].map((name) => [name, total((result) => result[name])])),
    unscored: total((result) => (result.mean_score == null ? result.played : 0)),
    error: results.flatMap((result) => result.warnings).find((warning) => /^\d+ errored/.test(warning)),
    tokens: total((result) => result.input_tokens + result.output_tokens || result.tokens),
  };
}

const resultsOf = (entry) => summary?.results.filter((each) => each.entry === entry) ?? [];

function runProgress(run, games) {
  const tallies = Object.entries(run.entries).map(([own, entry]) => tallyOf(run, own, entry)).filter(Boolean);
  const [played, planned] = ["played", "planned"].map((count) => d3.sum(tallies, (tally) => tally[count]));
  const state = stateOf(run.state, tallies.some((tally) => tally.played < tally.due));
  const graded = games.filter((game) => game.loss != null).length;
  const successes = [tallies.some((tally) => tally.played > tally.unscored) && "Won", tallies.some((tally) => tally.unscored) && "Solved"].filter(Boolean);
  const head = h("tr", h("th", "Player"), h("th", "Games"), [...successes, "Errored", "Loss", "Tokens", "Cost"].map((name) => h("th.n", name)));
  const unseen = run.live ? run.live.in_play - run.live.games.length : 0;
  return h("div.run",
    h("h1", run.name, " ", tallies.length > 0 && stateTag(state)),
    tallies.length > 0 && [
      h("p.lead", `${whole(played)} of ${counted(planned, "game")} played, ${whole(graded)} graded.`,
        state === "stopped" && " To go on, run the same command again."),
      h("div.card.flush", h("table.ranking.progress", h("thead", head), h("tbody", tallies.map((tally) => tallyLine(tally, successes))))),
    ],
    run.live?.games.length > 0 && [
      h("h2", "In play", unseen > 0 && h("span.quiet", ` and ${whole(unseen)} more`)),
      h("div.boards", run.live.games.map((game) => boardInPlay(game, run))),
    ],
    games.length > 0 && [
      h("h2", "Latest games"),
      h("div.card.flush", h("table.games", h("thead", gamesHead()), h("tbody", games.slice(-LATEST).reverse().map((game) => gameLine(game))))),
    ]);
}

const stateOf = (activity, gamesLeft) => activity ?? (gamesLeft ? "stopped" : "finished");
const stateTag = (state) => h(`span.tag.state.${{ playing: "assist", grading: "assist", stopped: "warn", finished: "won" }[state]}`, state);

const progressBar = (played, errored, planned) =>
  h("span.meter", { "aria-hidden": "true" },
    [played, errored].map((count) => h("i", { style: `width:${(100 * count) / Math.max(planned, 1)}%` })));

function tallyLine({ entry, planned, won, played, errored, error, tokens, cost }, successes) {
  const results = resultsOf(entry);
  const result = results.length === 1 ? results[0] : results.find((each) => each.mean_score != null);
  const judged = results.filter((each) => each.solved_rate != null);
  const solved = judged.length ? judged.reduce((sum, each) => sum + Math.round(each.solved_rate * each.played), 0) : undefined;
  const spends = tokens > 0 || Boolean(result?.model);
  const figure = (label, text) => h("td.n", { "data-label": label }, text);
  return h(`tr.k${summary?.keys.get(entry)?.[1] ?? 7}`,
    h("th.who", { scope: "row" }, h("div", chip(entry),
      h("div", h("a", { href: address("games", { entry }) }, shortName(entry)), Boolean(error) && h("small.warning", `⚠ ${error}`)))),
    h("td.ranged.wide", h("strong", whole(played)), h("small", ` of ${whole(planned)}`), progressBar(played, errored, planned)),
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
  return h("article.card.playing",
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
