// The review of a game that is over: what each guess cost against perfect play.

import { askForReview } from "./connection.js";
import { copy, counted, element, game } from "./stage.js";
import { formAt, newTile, STATES } from "./tiles.js";

const FAULTS = {
  reused_absent: "It uses a letter that was ruled out.",
  dropped_correct: "It leaves out a letter whose place was known.",
  dropped_present: "It leaves out a letter that was known to be in the word.",
  repeated_position: "It puts a letter where it was known not to be.",
  no_longer_possible: "It could no longer be the word.",
  repeated_guess: "It was played before.",
  missed_sure_win: "Only one word was left, and this is not it.",
  hopeless_last_guess: "It was the last try, and could not be the word.",
};

const capitals = (word) => [...word].map((letter, i) => formAt(i, letter)).map((form) => game.capitals[form] ?? form).join("");
const figure = (value, exact) => (exact ? "" : "≈") + Math.abs(value).toFixed(2);
const unlucky = (luck) => luck <= -0.005; // anything less is shown as 0.00, with no minus

function reasons(move) {
  if (move.probe) return ["A probe: it cannot win, but tests more letters."];
  if (move.cause === "off_list") return move.off_list ? ["It fits every clue, but is not on the answer list."] : [];
  if (move.cause !== "weak") return move.faults.map((fault) => FAULTS[fault] ?? fault.replaceAll("_", " "));
  if (move.label === "good") return [];
  if (move.won) return ["It won, but needed luck."];
  return [move.rare ? "It fits every clue, but so does a commoner word." : "It is sound, but tells too little."];
}

const excuse = (move) =>
  move.excused ? `The grade goes by everyday words, among which it loses ${figure(move.fair_loss, move.fair_exact)}.` : "";

function better(move) {
  const word = move.excused ? move.fair_best : move.best;
  if (word === move.guess) return "";
  return move.won ? `On average ${capitals(word)} does better.` : `${capitals(word)} was better.`;
}

function everyday({ everyday: word }) {
  if (!word) return "";
  const cost = word.loss < 0.005 ? "next to nothing" : figure(word.loss, word.exact);
  return `The best everyday word, ${capitals(word.guess)}, loses ${cost}.`;
}

function drawTiles([word, feedback], lied) {
  const tiles = [...word].map((letter, i) => newTile(i, letter, STATES[feedback[i]]));
  for (const i of lied) {
    tiles[i].classList.add("lied");
    tiles[i].ariaLabel += ", a lie";
  }
  return tiles;
}

function drawMove(move) {
  const mark = move.exact ? "" : "≈";
  const made = copy("move", {
    label: mark + move.label,
    left: counted(move.candidates, "word") + (move.remaining ? ` → ${move.remaining.toLocaleString("en")}` : ""),
    loss: `loss ${figure(move.loss, move.exact)}`,
    luck: `luck ${mark}${unlucky(move.luck) ? "−" : "+"}${figure(move.luck, true)}`,
    why: [...reasons(move), better(move), everyday(move), excuse(move)].filter(Boolean).join(" "),
    words: move.words.length > 1 || move.loss ? move.words.map(capitals).join(", ").replace(/^./, "Possible: $&") : "",
  });
  made.querySelector(".grade").dataset.label = move.label;
  return made;
}

function drawGame(review) {
  const [par, loss, luck] = [review.par, review.loss, review.luck].map((value) => figure(value, review.exact));
  const notes = [
    game.mode !== "normal" && `Graded in ${game.mode} mode.`,
    game.lies && "A dot marks a tile that lied.",
    Math.abs(review.correction) >= 0.005 && `Of the loss, ${review.correction.toFixed(2)} corrects earlier estimates.`,
    !game.won && `A lost game scores ${review.score}.`,
    review.off_list && "The word is not on the answer list, and that surprise counts as luck.",
    !review.exact && "≈ marks an estimate: the search ended before it had a proof.",
  ];
  const made = copy("review", {
    sum: `par ${par} ${review.loss <= -0.005 ? "−" : "+"} loss ${loss} ${unlucky(review.luck) ? "+ bad luck" : "− luck"} ${luck} = score ${review.score}`,
    notes: notes.filter(Boolean).join(" "),
    ...review.label_from,
  });
  for (const [n, row] of game.rows.entries()) {
    const item = n < game.given ? copy("move", { label: "given" }) : drawMove(review.moves[n - game.given]);
    const tiles = item.querySelector(".example");
    tiles.dir = game.direction;
    tiles.append(...drawTiles(row, review.lied[n]));
    made.querySelector("ol").append(item);
  }
  return made;
}

/** A section that says it is at work, and fills itself in when the grades come. */
export function reviewSection() {
  const status = element("p", { role: "status" }, "Grading your guesses…");
  const section = element("section", { class: "review", "aria-label": "Review" }, element("h3", {}, "Review"), status);
  askForReview().then((review) => {
    if (review.failure) status.textContent = `There is no review. ${review.failure}.`;
    else status.replaceWith(drawGame(review));
  });
  return section;
}
