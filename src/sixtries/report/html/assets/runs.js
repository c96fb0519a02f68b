// The list of the runs that a served page can show. Those that are ticked are shown together.

const ticked = new Set(chosenRuns);
let runsListed = null;

const runsAddress = (names, view) => `?${new URLSearchParams(names.map((name) => ["run", name]))}#${view}`;

async function showRuns(settings, entering) {
  if (!entering) return;
  runsListed = await ask("runs");
  drawRuns(runsListed);
}

async function takeRuns(found) {
  if (JSON.stringify(found) === JSON.stringify(runsListed)) return;
  runsListed = found;
  await whenAtRest(() => keepingPlace(() => drawRuns(found)));
}

function drawRuns(found) {
  const runs = d3.sort(found.runs, (a, b) => d3.descending(a.created ?? "", b.created ?? ""));
  const own = runs.find((run) => run.name === "." && !run.error);
  if (own && !chosenRuns.length && !location.hash) return location.replace(runsAddress(["."], own.state ? "live" : "overview"));
  // A run that has gone or cannot be read has no box, and so could never be unticked.
  const chosen = () => [...ticked].filter((name) => runs.some((run) => run.name === name && !run.error));
  const together = h("button", { id: "together", onclick: () => location.assign(runsAddress(chosen(), "overview")) }, "Compare the ticked runs");
  const tick = ({ target }) => {
    if (target) ticked[target.checked ? "add" : "delete"](target.value);
    together.disabled = chosen().length < 2;
  };
  tick({});
  const head = h("tr", ["", "Run", "Entries", "Games", "Started"].map((name) => h("th", name)));
  fill($("#runs-view"),
    h("div.between", h("h1", counted(runs.length, "run"), h("span.quiet", ` in the folder ${found.folder}`)), runs.length > 1 && together),
    h("div.card.flush", runs.length
      ? h("table.ranking.runs", { onchange: tick }, h("thead", head), h("tbody", runs.map((run) => runLine(run, found.folder))))
      : nothing("No run is here yet. One that sixtries eval starts in this folder will appear by itself.")));
}

function runLine(run, folder) {
  const name = run.name === "." ? folder : run.name;
  if (run.error) return h("tr", h("td.place"), h("th.who", { colspan: 4 }, name, h("small.warning", `⚠ ${run.error}`)));
  const more = run.entries.length - 3;
  return h("tr.k0",
    h("td.place", h("input", { type: "checkbox", value: run.name, checked: ticked.has(run.name), "aria-label": `Compare ${name}` })),
    h("th.who", { scope: "row" },
      h("a", { href: runsAddress([run.name], run.state ? "live" : "overview") }, name), " ",
      stateTag(stateOf(run, run.left > 0)),
      h("small", run.variants.length > 1 ? counted(run.variants.length, "variant") : run.variants[0])),
    h("td.entries", run.entries.slice(0, 3).map((entry) => h("small", entry)), more > 0 && h("small", `and ${more} more`)),
    h("td.ranged.wide", h("strong", whole(run.played)), h("small", ` of ${whole(run.planned)}${run.errored ? `, ${whole(run.errored)} errored` : ""}`),
      progressBar(run.played, run.errored, run.planned)),
    h("td.started", h("small", new Date(run.created).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }))));
}
