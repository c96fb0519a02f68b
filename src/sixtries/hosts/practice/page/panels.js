// Help, settings and statistics.

import { assigned, copy, game, has, modal, over, send, slot, stored, won } from "./stage.js";
import { newTile, STATES } from "./tiles.js";

const MODES = {
  hard: "Hard mode is on: a green letter must stay in its place, and a yellow one must be used again.",
  strict: "Every guess must fit all the colours so far, so that it could be the word.",
};

export function preference(name) {
  if (name === "hard") return game.mode !== "normal";
  const usual = { dark: matchMedia("(prefers-color-scheme: dark)").matches, onScreen: has("no-keyboard") };
  return stored.get(name, usual[name] ?? false);
}

export function applyLooks() {
  for (const name of ["dark", "contrast"]) document.documentElement.dataset[name] = preference(name);
  document.documentElement.style.setProperty("--pace", game.pace);
}

export function help() {
  const rules = `Find the hidden word in ${game.guesses} tries. Each try must be a real word of ${game.length} letters.`;
  const content = copy("help", { rules, mode: MODES[game.mode] });
  for (const row of content.querySelectorAll(".example")) {
    const { word, at, mark } = row.dataset;
    row.append(...[...word].map((letter, i) => newTile(i, letter, i === Number(at) ? STATES[mark] : "tbd")));
  }
  modal(content);
}

export function settings() {
  const content = copy("settings");
  for (const button of content.querySelectorAll("[role=switch]")) {
    const name = button.dataset.setting;
    button.ariaChecked = preference(name);
    button.onclick = async () => {
      const on = !preference(name);
      if (name === "hard") {
        const reply = await send({ hard: on });
        if (reply.refused) return (button.parentElement.querySelector("small").textContent = reply.refused);
        game.mode = reply.mode;
      }
      stored.set(name, on);
      button.ariaChecked = on;
      applyLooks();
    };
  }
  modal(content);
}

export function countGame() {
  stored.set("results", [...stored.get("results", []), won()]);
}

export function statistics() {
  const results = stored.get("results", []);
  const ending = won() ? `Solved in ${game.rows.length} of ${game.guesses}.` : `The word was ${game.answer}.`;
  const slots = {
    result: over() ? ending : "",
    played: results.length,
    won: results.filter(Boolean).length,
    streak: results.length - 1 - results.lastIndexOf(false),
    notice: over() && has("robot") ? "We suspect that you are a robot, so this game was not saved." : "",
  };
  modal(copy("statistics", slots, over() ? { share, again: assigned ? null : again } : {}));
}

async function share({ target }) {
  const [c, p] = preference("contrast") ? ["🟧", "🟦"] : ["🟩", "🟨"];
  const squares = { c, p, a: preference("dark") ? "⬛" : "⬜" };
  const title = `sixtries ${won() ? game.rows.length : "X"}/${game.guesses}${preference("hard") ? "*" : ""}`;
  const rows = game.rows.map(([, feedback]) => [...feedback].map((mark) => squares[mark]).join(""));
  const copying = navigator.clipboard.writeText([title, "", ...rows].join("\n"));
  target.textContent = await copying.then(() => "Copied", () => "Not allowed to copy");
}

function again() {
  stored.set(slot, null);
  location.reload();
}
