// The rows and the keys.

import { interrupt } from "./obstacles.js";
import { chance, covered, element, game, has, over, pause, send, toast } from "./stage.js";
import { preference } from "./panels.js";
import { newTile, paint, pop, STATES, turn } from "./tiles.js";

const ENTER = "↵";
const BACKSPACE = "←";
const NAMES = { [ENTER]: "enter", [BACKSPACE]: "backspace" };

const range = (count) => [...Array(count).keys()];
const rows = range(game.guesses).map(() => range(game.length).map((i) => newTile(i)));
const keys = new Map();
let typed = [];
let busy = true; // keys are lost while tiles turn
let ended;

/** Draw the game, turn the rows that were played before, and call `onEnd` after the last guess. */
export async function play(board, keyboard, onEnd) {
  ended = onEnd;
  board.style.setProperty("--length", game.length);
  board.style.setProperty("--guesses", game.guesses);
  const layout = game.keys.with(-1, [ENTER, ...game.keys.at(-1), BACKSPACE]);
  keyboard.append(...layout.map((row) => element("div", {}, ...row.map(newKey))));
  addEventListener("keydown", onKeyDown);
  for (const [n, tiles] of rows.entries()) {
    if (has("slow")) await pause(chance(2000 / game.guesses));
    [...(game.rows[n]?.[0] ?? "")].forEach((letter, i) => paint(tiles[i], i, letter));
    board.append(element("div", { class: "row", role: "group", "aria-label": `Row ${n + 1}` }, ...tiles));
  }
  if (game.rows.length) await pause(800);
  await Promise.all(game.rows.map(([, feedback], n) => turn(rows[n], feedback, 100)));
  busy = false;
  updateKeys();
}

function newKey(key) {
  const label = NAMES[key] ?? `add ${key}`;
  const button = element("button", { class: NAMES[key] ? "key wide" : "key", "data-key": key, "aria-label": label }, key);
  button.onmousedown = (event) => event.preventDefault(); // with the focus, Enter would repeat it
  button.onclick = () => press(key);
  keys.set(key, button);
  return button;
}

function onKeyDown(event) {
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  const own = event.target.matches("input") || (event.key === "Enter" && event.target.matches("button"));
  if (modified || own || preference("onScreen")) return;
  const key = { Enter: ENTER, Backspace: BACKSPACE }[event.key] ?? event.key.toLowerCase();
  if (keys.has(key)) press(key);
}

function press(key) {
  if (busy || covered() || over()) return;
  const tiles = rows[game.rows.length];
  if (key === ENTER) {
    submit(tiles);
  } else if (key === BACKSPACE) {
    if (typed.pop()) paint(tiles[typed.length], typed.length, "");
  } else if (typed.length < game.length) {
    paint(tiles[typed.length], typed.length, key);
    pop(tiles[typed.length]);
    typed.push(key);
    interrupt();
  }
  updateKeys();
}

async function submit(tiles) {
  if (typed.length < game.length) return refuse(tiles, "Not enough letters");
  busy = true;
  const word = typed.join("");
  const reply = await send({ word }).catch(() => ({ refused: "The server cannot be reached" }));
  if (reply.refused) {
    busy = false;
    return refuse(tiles, reply.refused);
  }
  if (has("slow")) await pause(chance(2000));
  await turn(tiles, reply.feedback, 300);
  game.rows.push([word, reply.feedback]);
  game.answer = reply.answer;
  [typed, busy] = [[], false];
  updateKeys();
  if (over()) ended();
}

function refuse(tiles, reason) {
  toast(reason);
  if (matchMedia("(prefers-reduced-motion)").matches) return;
  tiles[0].parentElement.animate({ translate: ["0", "-6px", "6px", "-4px", "4px", "0"] }, 400 * game.pace);
}

function updateKeys() {
  const full = typed.length === game.length;
  for (const [key, button] of keys) {
    button.ariaDisabled = over() || (key === ENTER ? !full : key === BACKSPACE ? !typed.length : full);
  }
  for (const mark of "apc") {
    for (const [word, feedback] of game.rows) {
      [...word].forEach((letter, i) => feedback[i] === mark && (keys.get(letter).dataset.state = STATES[mark]));
    }
  }
}
