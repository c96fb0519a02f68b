// A tile, and how it turns.

import { element, pause } from "./stage.js";

export const STATES = { c: "correct", p: "present", a: "absent" };
const SAID = { correct: "correct", present: "present in another position", absent: "absent" };
const HALF_TURN_MS = 250;

export function newTile(position, letter = "", state = undefined) {
  const tile = element("div", { class: "tile", role: "img", "data-testid": "tile", "data-animation": "idle" });
  paint(tile, position, letter, state);
  return tile;
}

export function paint(tile, position, letter, state = letter ? "tbd" : "empty") {
  const place = `${position + 1}${["st", "nd", "rd"][position] ?? "th"} letter`;
  tile.textContent = letter;
  tile.dataset.state = state;
  tile.ariaLabel = [place, letter.toUpperCase() || "empty", SAID[state]].filter(Boolean).join(", ");
}

export async function pop(tile) {
  tile.dataset.animation = "pop";
  await pause(100);
  if (tile.dataset.animation === "pop") tile.dataset.animation = "idle";
}

/** Tile i starts at i * `apart`, takes its colour half-way, and is idle at the end. */
export function turn(tiles, feedback, apart) {
  const one = async (tile, i) => {
    const [start, colour, end] = [0, 1, 2].map((halves) => pause(i * apart + halves * HALF_TURN_MS));
    await start;
    tile.dataset.animation = "flip-in";
    await colour;
    paint(tile, i, tile.textContent, STATES[feedback[i]]);
    tile.dataset.animation = "flip-out";
    await end;
    tile.dataset.animation = "idle";
  };
  return Promise.all(tiles.map(one));
}
