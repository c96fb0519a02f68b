// Where the data comes from: a report's file has it packed inside, and a served page asks for it.

const served = document.body.classList.contains("served");
const chosenRuns = new URLSearchParams(location.search).getAll("run");
let summary = null; // what `sixtries report --json` prints
let allGames = null; // a function that gives the rows of `sixtries games --json`

const unpackRows = async (lines) => (await Promise.all(lines.map(unpack))).flat();

/** `games` are the rows, if they are unpacked already. */
function takeFigures(found, rows, games = null) {
  summary = { ...found, keys: new Map(found.keys) };
  allGames = remembered(async () => games ?? unpackRows(rows()));
}

/** A game's attempts and faults as `play`, and its events as `transcript`: null if left out. */
async function loadGame({ game, run, entry, task, repeat }) {
  if (served) return ask("game", { of: run, entry, task, repeat });
  const plays = await playChunk(Math.floor((game - 1) / summary.chunk));
  const line = packedLines("transcripts").find((each) => each.startsWith(`${game}:`));
  return { play: plays[(game - 1) % summary.chunk], transcript: line ? await unpack(line.split(":")[1]) : null };
}

class ServerError extends Error {}
class DamagedRun extends ServerError {} // the server is there, and cannot read a run

const STOPPED = "The server has stopped, so this page shows what it last knew. If it was killed, the page picks up when its command is given again.";
const REPLACED = "Another view has this port now, so this page shows what it last knew. Open the address that sixtries printed last.";
let nextView = {}; // the key of the view that will follow this one, and the mark by which it is known

/** `seconds` is how long the answer may take, since a server that is suspended refuses nothing. */
async function ask(what, settings = {}, seconds = null) {
  const query = new URLSearchParams([...chosenRuns.map((run) => ["run", run]), ...Object.entries(settings)]);
  const signal = seconds && AbortSignal.timeout(1000 * seconds);
  const [response, answer] = await fetch(`${what}?${query}`, { signal }).then(async (got) => [got, await got.json()]).catch(() => {
    throw new ServerError(STOPPED);
  });
  const [mark, next] = ["Sixtries-Mark", "Sixtries-Next"].map((name) => response.headers.get(name));
  if (next) nextView = { key: next.split(" ")[0], mark: next.split(" ")[1] };
  if (response.ok) return answer;
  if (mark && mark === nextView.mark) {
    history.replaceState(null, "", `/${nextView.key}/${location.search}${location.hash}`);
    return ask(what, settings, seconds);
  }
  if (mark) throw new ServerError(REPLACED);
  if (response.status !== 404) throw new DamagedRun(`This cannot be shown: ${answer.error}.`);
  throw new ServerError(summary ? "The run was moved or deleted, so this page shows what it last knew." : `Waiting, since ${answer.error} yet.`);
}

async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (char) => char.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

/** A function that works out each answer once. */
function remembered(compute) {
  const known = new Map();
  return (key) => (known.has(key) ? known : known.set(key, compute(key))).get(key);
}

const packedLines = remembered((name) => $(`#data-${name}`).textContent.trim().split("\n"));
const playChunk = remembered((number) => unpack(packedLines("plays")[number]));
