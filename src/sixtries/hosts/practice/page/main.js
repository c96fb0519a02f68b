// From the welcome to the end of a game.

import { play } from "./board.js";
import { advertise, askPermissions, clutter } from "./obstacles.js";
import { applyLooks, countGame, help, settings, statistics } from "./panels.js";
import { chance, copy, game, has, over, pause, show, toast, won } from "./stage.js";

const PRAISE = ["Uncanny", "Brilliant", "Sharp", "Well played", "Got there"];

function welcome() {
  const [label, greeting] = over()
    ? ["See Stats", "You have finished this puzzle."]
    : game.rows.length
      ? ["Continue", `You have used ${game.rows.length} of your ${game.guesses} tries.`]
      : ["Play", `One hidden word, ${game.length} letters, ${game.guesses} tries.`];
  const content = copy("welcome", { greeting }, { help, start });
  const button = content.querySelector("[data-do=start]");
  button.textContent = button.dataset.testid = label;
  show(content);
}

async function start() {
  await advertise();
  const screen = copy("game", {}, { help, settings, statistics }).firstElementChild;
  show(screen);
  clutter(screen);
  for (const button of screen.querySelectorAll("nav button")) button.onmousedown = (event) => event.preventDefault();
  if (!game.rows.length) pause(has("late-help") ? 100 + chance(1900) : 100).then(help);
  await play(screen.querySelector(".board"), screen.querySelector(".keyboard"), end);
  if (over()) statistics();
}

async function end() {
  countGame();
  if (won()) toast(game.rows.length === game.guesses ? "Just in time" : (PRAISE[game.rows.length - 1] ?? PRAISE.at(-1)), 2500);
  else toast(game.answer, 10_000);
  await pause(2500);
  statistics();
}

applyLooks();
welcome();
askPermissions();
