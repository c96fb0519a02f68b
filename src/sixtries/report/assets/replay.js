// One game move by move, or two on the same secret side by side.
// A stop is named "3" for the third row, "3.1" for the first refused attempt at it, or "end".

const ENDINGS = {
  returned: "The player stopped with guesses left.",
  gave_up: "The player gave up.",
  rejection_limit: "Too many guesses were rejected.",
  step_limit: "The player ran out of steps.",
  context_overflow: "The prompt outgrew the model's context.",
  error: "The provider or the host failed, so the game is not scored.",
};
const WIDENED = { common: "common words", accepted: "all accepted words" };
const narrow = matchMedia("(max-width: 820px)");
let replay = null; // what is on show: its settings, its sides and the names of their stops

async function showGame(settings) {
  const games = await allGames();
  const [game, other] = [settings.id, settings.vs].map((id) => games[id - 1]);
  if (!game) {
    replay = null;
    return fill($("#game-view"), nothing("This report has no such game."));
  }
  const fresh = replay?.settings.id !== settings.id || replay?.settings.vs !== settings.vs;
  if (fresh) {
    const rivals = games.filter((each) => each !== game && sameTask(each, game));
    const sides = await Promise.all([game, ...(rivals.includes(other) ? [other] : [])].map(loadSide));
    const stops = d3.sort(sides.flatMap((side) => side.stops), (stop) => stop.turn, (stop) => stop.order);
    replay = { sides, names: [...new Set(stops.map((stop) => stop.name))] };
    fill($("#game-view"),
      toolbar(game, sides[1]?.game, rivals, chosenGames(games, listing)),
      h(sides.length > 1 ? "div.sides.two" : "div.sides", sides.map((side) => side.element)));
  }
  const moved = fresh ? narrow.matches : replay.settings.move !== settings.move;
  replay.settings = settings;
  replay.at = replay.names.includes(settings.move) ? settings.move : replay.names[0];
  for (const side of replay.sides) select(side, replay.at);
  if (moved) $(".move[aria-current]").scrollIntoView({ block: "nearest" });
}

function sameTask(a, b) {
  const rules = ({ run, variant }) => {
    const { words, max_guesses, mode } = summary.runs.find((each) => each.name === run).variants[variant];
    return `${words} ${max_guesses} ${mode}`;
  };
  return a.secret !== "" && a.secret === b.secret && rules(a) === rules(b);
}

function stepBy(change) {
  const move = replay?.names[replay.names.indexOf(replay.at) + change];
  if (!move) return;
  replay.at = move; // a held key repeats faster than the address changes
  moveTo("game", { ...replay.settings, move });
}

function toolbar(game, other, rivals, listed) {
  const place = listed.indexOf(game);
  const neighbour = (found, text) => place >= 0 && found && h("a", { href: address("game", { id: found.game }) }, text);
  const pair = ({ target }) => moveTo("game", { ...replay.settings, vs: target.value });
  const option = (each) => h("option", { value: each.game, selected: each === other },
    `${shortName(each.entry)} · #${each.game} · ${each.outcome === "won" ? `won in ${each.score}` : each.outcome}`);
  return h("div.toolbar",
    h("a", { href: address("games", listing) }, "← All games"),
    neighbour(listed[place - 1], "Previous"), neighbour(listed[place + 1], "Next"),
    h("span.grow"),
    rivals.length > 0 && h("select", { id: "versus", "aria-label": "Side by side with", onchange: pair },
      h("option", { value: "" }, other ? "This game alone" : "Side by side with…"), rivals.map(option)),
    h("span.stepper",
      h("button", { "aria-label": "Previous move", onclick: () => stepBy(-1) }, "‹"),
      h("button", { "aria-label": "Next move", onclick: () => stepBy(1) }, "›")));
}

async function loadSide(game) {
  const [story, transcript] = await Promise.all([storyOf(game.game), transcriptOf(game.game)]);
  const stops = [];
  let [refused, seen] = [0, 0];
  for (const attempt of story.attempts) {
    refused = attempt.feedback ? 0 : refused + 1;
    const { turn, step } = attempt;
    // An attempt has the steps that led to it. One step may make several attempts.
    const steps = step ? [Math.min(seen + 1, step), step] : [1, 0];
    stops.push({ attempt, turn, steps, order: refused || Infinity, name: refused ? `${turn}.${refused}` : `${turn}` });
    seen = step ?? seen;
  }
  stops.push({ turn: Infinity, order: 0, name: "end", steps: [seen + 1, Infinity] });
  const side = { game, story, stops, steps: transcript && withPrompts(transcript), inspector: h("div.inspector") };
  for (const stop of stops) stop.element = moveLine(side, stop);
  side.element = h("article.side", heading(game),
    h("div.card.flush.moves",
      game.par != null && h("div.move.head", h("span"), h("span"), h("span.left", "Words left"), h("span.n", "Loss"), h("span.n", "Luck"), h("span")),
      stops.map((stop) => stop.element),
      h("div.between", tileLegend(), h("p.quiet.keys", "← → step through the moves"))));
  return side;
}

function heading(game) {
  const mark = game.exact === false ? "~" : "";
  const term = (field, text) => h(`span.term.${field}`, h("b", text), h("small", field));
  const luck = fixed(game.luck).replace("-", "−");
  const sum = game.par == null
    ? game.score != null && [term("score", game.score)]
    : [term("par", mark + fixed(game.par)), h("i", "+"), term("loss", mark + fixed(game.loss)), h("i", "−"),
       term("luck", mark + (luck.startsWith("−") ? `(${luck})` : luck)), h("i", "="), term("score", game.score)];
  const { assists } = summary.results.find((result) => result.entry === game.entry);
  const spent = game.calls ? [counted(game.calls, "call"), game.input_tokens > 0 && counted(game.input_tokens + game.output_tokens, "token"), game.cost > 0 && dollars(game.cost)] : [];
  return h("header.card",
    h("div",
      h("h1", secretOf(game), outcomeTag(game)),
      h("p.name", chip(game.entry), h("span", h("b", game.entry), " ", assists.length > 0 && h("span.tag.assist", `assisted: ${assists.join(", ")}`))),
      h("small", [`#${game.game}`, game.task, game.repeat > 0 && `repeat ${game.repeat}`, ...spent].filter(Boolean).join(" · ")),
      game.off_list && h("small.warning", "The secret is not on the answer list, and that surprise counts as luck."),
      mark !== "" && h("small.warning", "~ marks what the work limit left unproven.")),
    sum && h("div.sum", sum));
}

const faultsAt = ({ story }, [first, last]) =>
  story.faults.filter(([, step]) => step >= first && step <= last).map(([name]) => name);

function moveLine(side, stop) {
  const { attempt, name } = stop;
  const { game } = side;
  const go = (event) => {
    event.preventDefault();
    moveTo("game", { ...replay.settings, move: name });
  };
  const line = (kind, ...cells) => h(`a.move.${kind}`, { href: address("game", { id: game.game, move: name }), "data-move": name, onclick: go }, cells);
  if (!attempt) {
    const told = { won: `Won in ${counted(game.rows.length, "guess", "guesses")}.`, lost: "Out of guesses." };
    return line("end", h("span.turn", "■"), h("span.said", told[game.outcome] ?? ENDINGS[game.ending],
      game.forfeit_loss > 0 && [" Stopping lost ", h("b", fixed(game.forfeit_loss)), "."]));
  }
  const { word, feedback, grade, broke } = attempt;
  if (!feedback) {
    const readable = attempt.rejection !== "unparsable" && /^\S{1,12}$/u.test(word);
    return line("refused", h("span.turn", "✕"),
      h("span.said", readable && tiles(word, null, "medium"), h("span.tag.warn", inWords(attempt.rejection ?? "after the end")), h("small", attempt.reason)));
  }
  const mark = grade?.exact === false ? "~" : "";
  const best = grade ? (attempt.best.length ? attempt.best.map(([each]) => each) : [grade.best]) : [];
  const faults = faultsAt(side, stop.steps);
  return line("played", h("span.turn", attempt.turn), tiles(word, feedback),
    grade && [
      h("span.left", whole(grade.candidates), h("i", " → "), grade.remaining ? whole(grade.remaining) : "won"),
      h("span.n.loss", { "data-label": "loss" }, mark + fixed(grade.loss)),
      h("span.n.luck", { "data-label": "luck" }, mark + signed(grade.luck)),
      badge(grade.label),
    ],
    h("span.remarks",
      grade?.loss > 0 && h("span", "Best: ", h("b", best.map(capitals).join(", "))),
      broke.length > 0 && h("span.broke", `Broke a clue: ${broke[0]}${broke.length > 1 ? `, and ${broke.length - 1} more` : ""}`),
      faults.map((fault) => h("span.tag.warn", inWords(fault)))));
}

/** A side that lacks the stop shows its own row of that turn, or else its end. */
function select(side, name) {
  const named = (wanted) => side.stops.find((stop) => stop.name === wanted);
  const stop = named(name) ?? named(name.split(".")[0]) ?? side.stops.at(-1);
  for (const each of side.stops) each.element.toggleAttribute("aria-current", each === stop);
  stop.element.setAttribute("aria-current", "step");
  fill(side.inspector, stop.attempt ? attemptView(stop.attempt) : endView(side, stop), stepsView(side, stop));
  if (narrow.matches) stop.element.after(side.inspector);
  else side.element.append(side.inspector);
}

function attemptView(attempt) {
  const { turn, word, grade, broke, words } = attempt;
  if (!attempt.feedback) return h("h2", `Refused before guess ${turn}`);
  return [
    h("h2", `Guess ${turn}: ${capitals(word)}`, grade && badge(grade.label)),
    grade && bestMoves(attempt),
    words.length > 0 && h("p.words", h("span.quiet", `${counted(words.length, "word")} fitted`), words.map((each) => h("code", capitals(each)))),
    grade?.source in WIDENED && h("p.warning", `No word of the answer list fits, so ${WIDENED[grade.source]} are counted.`),
    broke.length > 0 && [h("h3", "Clues that it broke"), h("ul.clues", broke.map((clue) => h("li", clue)))],
    grade?.faults.length > 0 && h("p", grade.faults.map((fault) => [h("span.tag", inWords(fault)), " "])),
  ];
}

function bestMoves({ word, grade, best, expected }) {
  if (!best.length) return h("p", grade.loss > 0 ? `The best move was ${capitals(grade.best)}.` : "No move was better.");
  const moves = best.some(([each]) => each === word) ? best : [...best, [word, expected, grade.exact]];
  const line = ([each, toGo, exact]) =>
    h(each === word ? "tr.strong" : "tr",
      h("td", h("code", capitals(each)), each === word && [" ", h("span.tag", "played")]),
      h("td.n", (exact ? "" : "~") + fixed(toGo, 3)));
  return h("table.plain.lines", h("tr", h("th", "The engine's best moves"), h("th.n", "Expected guesses")), moves.map(line));
}

function endView(side, stop) {
  const { game } = side;
  return [
    h("h2", "The end", outcomeTag(game)),
    h("p", game.secret ? `The secret was ${secretOf(game)}.` : "The secret was never shown."),
    Boolean(game.error) && block("result.failed", "Error", game.error),
    h("p", faultsAt(side, stop.steps).map((fault) => [h("span.tag.warn", inWords(fault)), " "])),
  ];
}

function stepsView(side, { steps: [first, last] }) {
  if (!side.story.told) return null;
  if (!side.steps) return h("p.notice", "This game's transcript was left out to keep the file small. sixtries replay shows it.");
  const own = side.steps.slice(first - 1, last);
  return own.map((step) => stepFold(step, faultsAt(side, [step.number, step.number]), step === own.at(-1)));
}
