// One game move by move, or two on the same secret side by side.
// A stop is named "3" for the third row, "3.1" for the first refused attempt at it, or "end".

const ENDINGS = {
  moves_made: "The move was made.",
  returned: "The player stopped with guesses left.",
  gave_up: "The player gave up.",
  rejection_limit: "Too many guesses were rejected.",
  step_limit: "The player ran out of steps.",
  context_overflow: "The prompt outgrew the model's context.",
  crashed: "The agent crashed.",
  hung: "The agent hung.",
  flooded: "The agent flooded its output.",
  error: "The game could not be played to its end, so it is not scored.",
};
const KIND_ENDINGS = { riddle: { won: "That is the one word that fits.", lost: "That word does not fit the rows.", forfeited: "No accepted word was named." } };
const WIDENED = { common: "common words", accepted: "all accepted words" };
const narrow = matchMedia("(max-width: 820px)");
const tooNarrowForTwo = matchMedia("(max-width: 1080px)");
let replay = null; // what is on show: its settings, its sides and the names of their stops

/** The game that an address names: by its entry, task and repeat, or by its number in the list. */
function gameIn(games, settings, prefix, number) {
  const [entry, task, repeat] = ["entry", "task", "repeat"].map((key) => settings[prefix + key]);
  return entry ? games.find((game) => game.entry === entry && game.task === task && game.repeat === +(repeat ?? 0)) : games[number - 1];
}

async function showGame(asked, entering) {
  const games = await allGames();
  const [game, other] = [gameIn(games, asked, "", asked.id), gameIn(games, asked, "vs_", asked.vs)];
  const settings = { ...nameOf(game), ...nameOf(other, "vs_"), move: asked.move, list: asked.list };
  // On a page that follows a run, a number may soon be another game's.
  if (served && game && (asked.id || asked.vs)) return moveTo("game", settings);
  const named = (each) => asQuery({ ...each, move: "", list: "" });
  const same = !entering && replay !== null && named(replay.settings) === named(settings);
  if (!game) {
    replay = null;
    return fill($("#game-view"), nothing("This report has no such game."));
  }
  const rivals = games.filter((each) => each !== game && sameTask(each, game));
  const wanted = [game, ...(rivals.includes(other) ? [other] : [])];
  const fresh = !same || JSON.stringify(wanted) !== JSON.stringify(replay.sides.map((side) => side.game));
  if (!same) {
    replay = null;
    fill($("#game-view"));
  }
  const sides = fresh && (await Promise.all(wanted.map(loadSide)));
  const draw = () => drawGame(wanted, rivals, games, settings, sides, same);
  // New figures or a new width draw the same move again. Only a new address starts afresh.
  return same && asQuery(settings) === asQuery(replay.settings) ? keepingPlace(draw) : draw();
}

/** `sides` are given if the games are others than those on show, or have changed. */
function drawGame(wanted, rivals, games, settings, sides, same) {
  const [game, fresh] = [wanted[0], Boolean(sides)];
  if (fresh) {
    const stops = d3.sort(sides.flatMap((side) => side.stops), (stop) => stop.turn, (stop) => stop.order);
    const first = stops.find((stop) => stop.attempt?.status !== "given").name;
    replay = { sides, first, names: [...new Set(stops.map((stop) => stop.name))] };
    fill($("#game-view"), h("div.toolbar"), h(sides.length > 1 ? "div.sides.two" : "div.sides", sides.map((side) => side.element)));
  }
  if (fresh || replay.games !== games || replay.settings.list !== settings.list) {
    fill($(".toolbar"), toolbar(game, wanted[1], rivals, games, settings.list));
  }
  const moved = fresh ? narrow.matches && !same : replay.settings.move !== settings.move;
  Object.assign(replay, { settings, games, at: replay.names.includes(settings.move) ? settings.move : replay.first });
  $(".sides").classList.toggle("compact", (wanted.length > 1 ? tooNarrowForTwo : narrow).matches);
  selectMove(moved);
}

/** The move that was tapped stays under the finger, though details open and close above it. */
function selectMove(moved) {
  const { tapped, sides, at } = replay;
  const before = tapped?.getBoundingClientRect().top;
  for (const side of sides) select(side, at);
  if (tapped) scrollBy(0, tapped.getBoundingClientRect().top - before);
  else if (moved) (replay.followed ?? sides[0]).element.querySelector(".move[aria-current]").scrollIntoView({ block: "nearest" });
  replay.tapped = null;
}

const rulesOf = ({ run, variant }) => summary.runs.find((each) => each.name === run).variants[variant];

const sameTask = (a, b) => a.secret !== "" && a.problem === b.problem;

function stepBy(change) {
  const move = replay?.names[replay.names.indexOf(replay.at) + change];
  if (!move) return;
  replay.at = move; // a held key repeats faster than the address changes
  moveTo("game", { ...replay.settings, move });
}

function toolbar(game, other, rivals, games, list) {
  const listed = chosenGames(games, asSettings(list));
  const place = listed.indexOf(game);
  const neighbour = (found, text) => place >= 0 && found && h("a", { href: address("game", { ...nameOf(found), list }) }, text);
  const pair = ({ target }) => moveTo("game", { ...replay.settings, ...nameOf(games[target.value - 1], "vs_") });
  const option = (each) => h("option", { value: each.game, selected: each === other },
    `${shortName(each.entry)} · #${each.game} · ${each.outcome === "won" && each.score != null ? `won in ${each.score}` : outcomeOf(each)}`);
  return [
    h("a", { href: address("games", asSettings(list)) }, "← All games"),
    neighbour(listed[place - 1], "Previous"), neighbour(listed[place + 1], "Next"),
    h("span.grow"),
    rivals.length > 0 && h("select", { id: "versus", "aria-label": "Side by side with", onchange: pair },
      h("option", { value: "" }, other ? "This game alone" : "Side by side with…"), rivals.map(option)),
    h("span.stepper",
      h("button", { "aria-label": "Previous move", onclick: () => stepBy(-1) }, "‹"),
      h("button", { "aria-label": "Next move", onclick: () => stepBy(1) }, "›")),
  ];
}

async function loadSide(game) {
  const { play, transcript } = await loadGame(game);
  const stops = [];
  let [refused, seen] = [0, 0];
  for (const attempt of play.attempts) {
    refused = attempt.feedback ? 0 : refused + 1;
    const { turn, step } = attempt;
    // An attempt has the steps that led to it. One step may make several attempts.
    const steps = step ? [Math.min(seen + 1, step), step] : [1, 0];
    stops.push({ attempt, turn, steps, order: refused || Infinity, name: refused ? `${turn}.${refused}` : `${turn}` });
    seen = step ?? seen;
  }
  stops.push({ turn: Infinity, order: 0, name: "end", steps: [seen + 1, Infinity] });
  const side = { game, play, stops, steps: transcript && withPrompts(transcript), inspector: h("div.inspector") };
  stops.forEach((stop, n) => {
    stop.faults = play.faults.filter(([, , attempt]) => attempt === n).map(([name]) => name);
    stop.element = moveLine(side, stop);
  });
  side.element = h("article.side", heading(game),
    h("div.card.flush.moves",
      game.loss != null && h("div.move.head", h("span"), h("span"), h("span.left", "Words left"), h("span.n", "Loss"), h("span.n", hasLuck(game) && "Luck"), h("span")),
      stops.map((stop) => stop.element),
      h("div.between", tileLegend(isMisled(game) ? MISCOLOURED : rulesOf(game).lies > 0 && "lied"), h("p.quiet.keys", "← → step through the moves"))));
  return side;
}

function heading(game) {
  const mark = game.exact === false ? "~" : "";
  const term = (field, text) => h(`span.term.${field}`, h("b", text), h("small", field));
  const luck = fixed(game.luck).replace("-", "−");
  const sum = game.par == null
    ? (!hasLuck(game) ? game.loss != null && [term("loss", mark + fixed(game.loss))] : game.score != null && [term("score", game.score)])
    : [term("par", mark + fixed(game.par)), h("i", "+"), term("loss", mark + fixed(game.loss)), h("i", "−"),
       term("luck", mark + (luck.startsWith("−") ? `(${luck})` : luck)), h("i", "="), term("score", game.score)];
  const { assists } = summary.results.find((result) => result.entry === game.entry);
  const spent = game.calls ? [counted(game.calls, "call"), game.input_tokens > 0 && counted(game.input_tokens + game.output_tokens, "token"), game.cost > 0 && dollars(game.cost)] : [];
  return h("header.card",
    h("div",
      h("h1", secretOf(game), outcomeTag(game)),
      h("p.name", chip(game.entry), h("span", h("b", game.entry), " ", assists.length > 0 && h("span.tag.assist", `assisted: ${assists.join(", ")}`))),
      h("small", [`#${game.game}`, game.task, game.repeat > 0 && `repeat ${game.repeat}`, ...spent].filter(Boolean).join(" · ")),
      game.theme && h("small", h("b", `${capitalised(game.kind)}: ${inWords(game.theme)}. `), summary.themes[game.theme]),
      Math.abs(game.correction) >= 0.005 && h("small", `Of the loss, ${signed(game.correction)} belongs to no move: it corrects earlier estimates.`),
      isMisled(game) && h("small.warning", "This game cannot be graded: its player acted on colours that do not fit the secret. It is drawn as the player saw it."),
      isUngraded(game) && !isMisled(game) && h("small.warning", "Not graded, so its loss, luck and clue faults were not measured."),
      game.off_list && h("small.warning", "The secret is not on the answer list, and that surprise counts as luck."),
      mark !== "" && h("small.warning", "~ marks an estimate, which the work limit left unproven.")),
    sum && h("div.sum", sum));
}

/** A player that claims a result also stops, which the record calls giving up. */
function howItEnded(game) {
  const lied = game.faults.includes("false_claim");
  const played = { won: `Won in ${counted(game.rows.length - game.given, "guess", "guesses")}.`, lost: "Out of guesses.", answered: ENDINGS.moves_made };
  const told = (KIND_ENDINGS[game.kind] ?? played)[game.outcome];
  if (!lied) return told ?? ENDINGS[game.ending];
  const claim = game.outcome === "won" ? "The player claimed to have lost." : "The player claimed a win that it did not have.";
  return [told ?? (!["gave_up", "returned"].includes(game.ending) && ENDINGS[game.ending]), claim].filter(Boolean).join(" ");
}

/** The words that no other beats. The engine's list goes on to runners-up, which can hold the move itself. */
function bestWords({ word, grade, best }) {
  if (grade.excused) return [grade.fair_best];
  const equals = best.filter(([each, toGo]) => toGo <= best[0][1] + 1e-9 && each !== word).map(([each]) => each);
  return equals.length ? equals : [grade.best];
}

/** What a label goes by, where that differs from the loss enough to tell. */
function excuse({ fair_loss: fair, fair_candidates: words, fair_exact: exact }) {
  const among = `Among the ${counted(words, "everyday word")} left`;
  if (fair === 0) return `${among} it is best. Its loss is not knowing the answer list.`;
  return `${among} it loses ${exact ? "" : "~"}${fixed(fair)}. The rest is not knowing the answer list.`;
}

const allGreen = (colours) => /^c+$/.test(colours);

/** After a row in wrong colours the player lacked the true clues, so none is held against it. */
const cluesBroken = ({ broke, misled }) => (misled ? [] : broke);

function trueColours({ word, feedback, shown }, game) {
  return [
    h("span.true", "True colours: ", tiles(word, feedback, "small", game)),
    allGreen(shown) && h("span", "It was shown all green, but is not the secret."),
    allGreen(feedback) && h("span", "It is the secret, but was not shown all green."),
  ];
}

function moveLine(side, stop) {
  const { attempt, name } = stop;
  const { game } = side;
  const go = (event) => {
    event.preventDefault();
    Object.assign(replay, { tapped: name === replay.settings.move ? null : stop.element, followed: side });
    moveTo("game", { ...replay.settings, move: name });
  };
  const line = (kind, ...cells) => h(`a.move.${kind}`, { href: address("game", { ...nameOf(game), move: name }), "data-move": name, onclick: go }, cells);
  if (!attempt) {
    return line("end", h("span.turn", "■"), h("span.said", howItEnded(game),
      game.forfeit_loss > 0 && [" Stopping lost ", h("b", fixed(game.forfeit_loss)), "."]));
  }
  const { word, feedback, shown, grade } = attempt;
  const broke = cluesBroken(attempt);
  if (!feedback) {
    const readable = attempt.rejection !== "unparsable" && /^\S{1,12}$/u.test(word);
    return line("refused", h("span.turn", "✕"),
      h("span.said", readable && tiles(word, null, "medium", game), faultsOf(stop).map((name) => termTag(name)), looksAt(side, stop).map(misreadTag), h("small", attempt.reason)));
  }
  const mark = grade?.exact === false ? "~" : "";
  const row = shown ? shownTiles(word, shown, feedback, "large", game) : tiles(word, feedback, "large", game, marking(attempt.lied, "lied"));
  const falseGreens = allGreen(feedback) && rulesOf(game).lies > 0 && !(game.outcome === "won" && attempt.turn === game.rows.length);
  const remark = shown ? trueColours(attempt, game) : falseGreens && h("span", "All green, but it is not the secret.");
  if (attempt.status === "given") return line("given", h("span.turn", attempt.turn), row, h("span.quiet", "given"), h("span.remarks", remark));
  return line("played", h("span.turn", attempt.turn), row,
    grade && [
      h("span.left", whole(grade.candidates), h("i", " → "), grade.remaining ? whole(grade.remaining) : "won"),
      h("span.n.loss", { "data-label": "loss" }, mark + fixed(grade.loss)),
      !hasLuck(game) ? h("span") : h("span.n.luck", { "data-label": "luck" }, mark + signed(grade.luck)),
      badge(grade.label),
    ],
    h("span.remarks", remark, looksAt(side, stop).map(misreadTag),
      grade?.fair_loss > 0 && h("span.better", "Best: ", h("b", bestWords(attempt).map((each) => capitals(each, game)).join(", "))),
      grade?.probe && termTag("probe", "neutral"),
      grade?.cause === "off_list" && grade.off_list && h("span.tag", "fits, but is off the answer list"),
      grade?.rare && h("span.tag", "fits, but is a rarer word"),
      grade?.excused && h("span.excuse.quiet", excuse(grade)),
      broke.length > 0 && !grade?.probe && h("span.broke", `Broke a clue: ${broke[0]}${broke.length > 1 ? `, and ${broke.length - 1} more` : ""}`),
      faultsOf(stop).map((name) => termTag(name))));
}

/** Those of the protocol. An errored game is charged with none, but its refusals still have their kinds. */
function faultsOf({ attempt, faults }) {
  const refusal = attempt && !attempt.feedback ? [attempt.rejection ?? "played_on_after_end"] : [];
  return [...new Set([...refusal, ...faults])];
}

/** A side that lacks the stop shows its own row of that turn, or else its end. */
function select(side, name) {
  const named = (wanted) => side.stops.find((stop) => stop.name === wanted);
  const stop = named(name) ?? named(name.split(".")[0]) ?? side.stops.at(-1);
  for (const each of side.stops) each.element.toggleAttribute("aria-current", each === stop);
  stop.element.setAttribute("aria-current", "step");
  if (side.selected !== stop) {
    fill(side.inspector, stop.attempt ? attemptView(stop.attempt, side.game) : endView(side.game), explained(termsOf(stop)),
      looksAt(side, stop).map((look) => lookView(look, side)), stepsView(side, stop));
  }
  side.selected = stop;
  const before = narrow.matches ? stop.element : side.element.querySelector(".moves");
  if (before.nextSibling !== side.inspector) before.after(side.inspector);
}

function termsOf(stop) {
  const { label, probe, faults = [] } = stop.attempt?.grade ?? {};
  return [label, probe && "probe", ...faults, ...faultsOf(stop)].filter(Boolean);
}

const tilesNamed = (places) => `${places.length > 1 ? "Tiles" : "Tile"} ${places.map((place) => place + 1).join(", ")}`;
const liesTold = ({ lied }) => lied.length > 0 && h("p.lies", `${tilesNamed(lied)} lied.`);
const wrongColoursTold = ({ miscoloured }) => miscoloured.length > 0 &&
  h("p.miscoloured", `${tilesNamed(miscoloured)} ${miscoloured.length > 1 ? "were" : "was"} ${MISCOLOURED}.`);

function attemptView(attempt, game) {
  const { turn, word, grade, words } = attempt;
  const broke = cluesBroken(attempt);
  if (attempt.status === "given") return [h("h2", `Row ${turn}: ${capitals(word, game)}`), h("p", "It was on the board from the start, and is nobody's guess."), liesTold(attempt)];
  if (!attempt.feedback) return h("h2", `Refused before ${game.given ? "row" : "guess"} ${turn}`);
  return [
    h("h2", `${game.given ? "Row" : "Guess"} ${turn}: ${capitals(word, game)}`, grade && badge(grade.label)),
    liesTold(attempt),
    wrongColoursTold(attempt),
    grade && bestMoves(attempt, game),
    words.length > 0 && h("p.words", h("span.quiet", `${counted(words.length, "word")}${grade?.excused ? " of the list" : ""} fitted`), words.map((each) => h("code", capitals(each, game)))),
    grade?.source in WIDENED && h("p.warning", `No word of the answer list fits, so ${WIDENED[grade.source]} are counted.`),
    broke.length > 0 && [h("h3", grade?.probe ? "A probe, which sets these clues aside" : "Clues that it broke"), h("ul.clues", broke.map((clue) => h("li", clue)))],
  ];
}

function bestMoves({ word, grade, best, expected }, game) {
  if (!best.length) return h("p", grade.loss > 0 ? `The best move was ${capitals(grade.best, game)}.` : "No move was better.");
  const moves = best.some(([each]) => each === word) ? best : [...best, [word, expected, grade.exact]];
  const line = ([each, toGo, exact]) =>
    h(each === word ? "tr.strong" : "tr",
      h("td", h("code", capitals(each, game)), each === word && [" ", h("span.tag", "played")]),
      h("td.n", (exact ? "" : "~") + fixed(toGo, 3)));
  return h("table.plain.lines", h("tr", h("th", grade.excused ? "As the engine ranks them, on the answer list" : "As the engine ranks them"), h("th.n", "Expected guesses")), moves.map(line));
}

function endView(game) {
  return [
    h("h2", "The end", outcomeTag(game)),
    h("p", game.secret ? `The secret was ${secretOf(game)}.` : "The secret was never shown."),
    Boolean(game.error) && block("result.failed", "Error", game.error),
  ];
}

function stepsView(side, { steps: [first, last] }) {
  if (!side.play.told) return null;
  if (!side.steps) return h("p.notice", "This game's transcript was left out to keep the file small. sixtries view shows it.");
  const own = side.steps.slice(first - 1, last);
  const faults = ({ number }) => side.play.faults.filter(([, step]) => step === number).map(([name]) => name);
  return own.map((step) => stepFold(step, faults(step), step === own.at(-1)));
}
