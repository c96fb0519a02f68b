// What every part of the page shares: the server, storage, time, chance, toasts and modals.

const TOAST_MS = 1300;
const CLOSE_MS = 300;

export const stored = {
  get: (name, otherwise) => JSON.parse(localStorage.getItem(name)) ?? otherwise,
  set: (name, value) => localStorage.setItem(name, JSON.stringify(value)),
};

async function call(path, body) {
  const headers = { "Content-Type": "application/json" };
  const reply = await fetch(path, body && { method: "POST", headers, body: JSON.stringify(body) });
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

// A task's game is named in the address. A visitor's is remembered, until the server forgets it.
export const assigned = location.pathname.match(/^\/play\/(\w+)/)?.[1];
export const slot = `game ${location.pathname}`;
let token = assigned ?? stored.get(slot);

export const send = (move) => call(`/api/games/${token}`, move);

async function newGame() {
  ({ token } = await call("/api/games", {}));
  stored.set(slot, token);
  if (stored.get("hard")) await send({ hard: true });
  return send();
}

export const game = await (assigned ? send() : token ? send().catch(newGame) : newGame());
export const has = (obstacle) => game.obstacles.includes(obstacle);
export const won = () => /^c+$/.test(game.rows.at(-1)?.[1]);
export const over = () => won() || game.rows.length === game.guesses;

export const pause = (ms) => new Promise((done) => setTimeout(done, ms * game.pace));

let drawn = game.seed;
/** A seeded number from 0 to `most`. */
export function chance(most = 1) {
  drawn = (drawn + 0x9e3779b9) | 0;
  let mixed = Math.imul(drawn ^ (drawn >>> 16), 0x85ebca6b);
  mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
  return (((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32) * most;
}

export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** A copy of a template, with text in its slots and handlers on its buttons. */
export function copy(name, slots = {}, actions = {}) {
  const made = document.getElementById(name).content.cloneNode(true);
  for (const each of made.querySelectorAll("[data-slot]")) each.textContent = slots[each.dataset.slot] ?? "";
  for (const each of made.querySelectorAll("[data-do]")) {
    if (actions[each.dataset.do]) each.onclick = actions[each.dataset.do];
    else each.remove();
  }
  return made;
}

export const show = (content) => document.getElementById("screen").replaceChildren(content);

const hash = Math.floor(chance(36 ** 5)).toString(36); // as a bundler's, which no driver may rely on
export function toast(text, ms = TOAST_MS) {
  const made = element("div", { class: `Toast-module_toast__${hash}` }, text);
  document.getElementById("toasts").prepend(made);
  setTimeout(() => made.remove(), ms);
}

/** Whether keys are lost: while anything lies over the game, and until a modal has faded. */
export const covered = () => document.querySelector("dialog, .cover") !== null;

export function modal(content) {
  if (document.querySelector("dialog")) return;
  const dialog = copy("modal").firstElementChild;
  dialog.firstElementChild.append(content);
  dialog.setAttribute("aria-label", dialog.querySelector("h2").textContent);
  const close = async (event) => {
    event.preventDefault();
    dialog.classList.add("closing");
    await pause(CLOSE_MS);
    dialog.remove();
  };
  dialog.querySelector(".close").onclick = dialog.oncancel = close;
  dialog.onclick = (event) => event.target === dialog && close(event);
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
}
