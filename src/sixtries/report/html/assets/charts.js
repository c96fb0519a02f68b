// The charts of one leaderboard, drawn by Observable Plot. One with nothing to show returns the reason,
// or null if it is not meant for such a run.

const MOST_IN_HALF = 7; // entries, in a chart that has a column for each and half of the page
const colourOf = (standing) => `var(--k${summary.keys.get(standing.entry)[1]})`;
const letterOf = (standing) => summary.keys.get(standing.entry)[0];
const helped = (standing) => standing.assists.length > 0;
const titleOf = (board, measure) => capitalised(board.measures[measure].label);
const measureName = (board) => titleOf(board, board.ranked_by);
const hasScores = (board) => "mean_score" in board.measures;

const picked = {}; // what the reader chose in the charts, which outlasts their being drawn again
const pick = (choice) => (value) => {
  picked[choice] = value;
  redraw();
};
const notDrawn = (standings, why) => standings.length > 0 &&
  h("p.legend", h("span", `Not drawn, since ${why}: ${standings.map(letterOf).join(", ")}`));

function drawCharts(board) {
  const played = board.standings.filter((standing) => standing[board.ranked_by] != null);
  fill($("#charts"));
  if (!played.length) return;
  const charts = board.stages ? stageCharts(board) : [
    ["effects", "Effect of each factor", "In guesses, between entries that differ in nothing else. Left of zero, the first is better.", effectsChart],
    ["distribution", "Guesses used", "Games won in so many guesses. X is games not won.", distributionChart],
    ["turns", "Loss by turn", "Guesses lost in a mean game, by which of the player's guesses lost them, or by stopping early.", turnChart],
    ["levels", `${hasScores(board) ? "Score" : "Loss"} by autonomy level`, "Further right, the model controls more. Lower is better.", levelChart],
    ["cost", "Skill against cost", "Lower left is better and cheaper.", costChart],
    ["seeing", "Seeing apart from thinking", "How it read the pictures, and how often its guess then fitted what it had read.", seeingChart],
    ["faults", "Faults by player", "Faults a game; choose one to see its games. A probe breaks a clue on purpose, and is no fault.", faultChart],
    ["duels", "Head to head", "Each pair on its common secrets. The row is: ▲ better, ▼ worse, ≈ cannot tell.", duelTable],
  ];
  const missing = h("p.quiet.wide");
  for (const [id, title, caption, draw] of charts) {
    const frame = h("div.frame");
    const wide = id === "effects" || (played.length > MOST_IN_HALF && ["faults", "duels"].includes(id));
    const card = h(wide ? "figure.card.wide" : "figure.card", { id }, h("h2", title), h("figcaption", caption), frame);
    $("#charts").append(card); // first, so that the chart is drawn to the width that it has there
    const chart = draw(board, played, frame.clientWidth);
    if (typeof chart === "string") missing.append(`${title}: ${chart} `);
    if (typeof chart === "string" || !chart) card.remove();
    else if (fill(frame, chart).querySelector("svg")) card.prepend(saveButtons(card));
  }
  $("#charts").append(missing);
}

const plot = (options) => Plot.plot({ style: { fontSize: "12px", fontFamily: "inherit" }, ...options });

/** The room for entries' names down the left side, and the names as they fit in it. */
function nameColumn(standings, width) {
  const most = Math.floor(Math.min(170, width * 0.36) / 6.8);
  const cut = (line) => (line.length > most ? `${line.slice(0, most - 1)}…` : line);
  const lines = new Map(standings.map((standing) => {
    const name = `${letterOf(standing)} · ${visible(shortName(standing.entry))}`;
    const at = name.length > most ? name.indexOf(name.includes("@") ? "@" : ",") : -1;
    return [standing.entry, (at < 0 ? [name] : [name.slice(0, at), name.slice(at + 1)]).map(cut)];
  }));
  return {
    margin: 14 + 6.8 * d3.max([...lines.values()].flat(), (line) => line.length),
    scale: { domain: [...lines.keys()], tickFormat: (entry) => lines.get(entry).join("\n"), label: null },
  };
}

/** A row of bars for each entry. A bar has its `standing`, `column`, `size` and `figure`. */
function barRows(standings, columns, bars, width) {
  const names = nameColumn(standings, width);
  const place = { x: "column", y: "size", fy: (bar) => bar.standing.entry };
  return plot({
    width: Math.max(width, names.margin + 27 * columns.length),
    height: 38 + Math.max(62 * standings.length, 150),
    marginLeft: names.margin, marginRight: 0, marginTop: 4, marginBottom: 34,
    x: { type: "band", domain: columns, label: null, tickSize: 0, padding: 0.14 },
    y: { axis: null, insetTop: 17, domain: [0, Math.max(0.1, d3.max(bars, (bar) => bar.size) ?? 0)] },
    fy: { ...names.scale, axis: "left", padding: 0.08 },
    marks: [
      Plot.ruleY([0], { stroke: "var(--line)" }),
      Plot.barY(bars, { ...place, ry1: 3, fill: (bar) => (bar.column === "X" ? "var(--faint)" : colourOf(bar.standing)) }),
      Plot.text(bars, { ...place, text: "figure", dy: -8, fontSize: 11, className: "figures",
        fill: (bar) => (bar.figure === "0.00" ? "var(--faint)" : "currentColor") }),
    ],
  });
}

function distributionChart(board, played, width) {
  if (!hasScores(board)) return null;
  const used = played.flatMap((standing) => Object.keys(standing.distribution).map(Number));
  const columns = [...d3.range(1, Math.max(...used, 3) + 1).map(String), "X"];
  const bars = d3.cross(played, columns, (standing, column) => {
    const games = standing.won + standing.lost + standing.forfeited;
    const count = column === "X" ? games - standing.won : (standing.distribution[column] ?? 0);
    return { standing, column, size: count / games, figure: whole(count) };
  });
  return barRows(played, columns, bars.filter((bar) => bar.size), width);
}

function turnChart(board, played, width) {
  if (!hasScores(board)) return null;
  const graded = played.filter((standing) => standing.loss_per_game != null);
  if (!graded.length) return "these games are not graded.";
  const bars = graded.flatMap((standing) => [
    ...standing.loss_by_turn.map((loss, n) => ({ standing, column: String(n + 1), size: loss, figure: fixed(loss) })),
    // Stopping gets a figure and no bar, since its bar would flatten all the others.
    ...(standing.forfeited ? [{ standing, column: "stop", size: 0, figure: fixed(standing.stopping_loss) }] : []),
  ]);
  const columns = d3.sort(new Set(bars.map((bar) => bar.column)), (column) => +column || Infinity);
  return [barRows(graded, columns, bars, width), notDrawn(played.filter((each) => !graded.includes(each)), "they are not graded")];
}

/** A line for each series of games, over the stages. */
function stageCharts(board) {
  const chart = (field) => (board, played, width) => {
    const points = played.filter((standing) => standing[field] != null);
    if (!points.length) return "it was not measured.";
    const stages = [...new Set(played.map(({ stage }) => stage))];
    const kind = ({ series }) => series || "training";
    const kinds = [...new Set(points.map(kind))];
    const place = { x: ({ stage }) => stages.indexOf(stage), z: kind };
    const colour = (each) => `var(--k${kinds.indexOf(kind(each)) % 8})`;
    const ranged = points.filter((standing) => standing[`${field}_ci`]);
    const ticks = d3.range(0, stages.length, Math.ceil(stages.length / Math.floor(width / 130)));
    return [
      plot({
        width, height: 240, marginRight: 46,
        x: { ticks, tickFormat: (n) => visible(stages[n]), label: null, tickSize: 0, inset: 10 },
        y: { grid: true, zero: true, label: null, tickSize: 0, ticks: 5, tickFormat: board.measures[field]?.unit === "share" ? "%" : undefined },
        marks: [
          Plot.areaY(ranged, { ...place, y1: (s) => s[`${field}_ci`][0], y2: (s) => s[`${field}_ci`][1], fill: colour, fillOpacity: 0.15 }),
          Plot.line(points, { ...place, y: field, stroke: colour }),
          Plot.dot(points, { ...place, y: field, fill: colour, r: 2.5, title: (s) => `${visible(s.entry)}: ${fixed(s[field])}` }),
          Plot.text(points, Plot.selectLast({ ...place, y: field, text: (s) => visible(kind(s)), fill: colour, textAnchor: "start", dx: 7 })),
        ],
      }),
    ];
  };
  return [
    ["wins", `${titleOf(board, board.success)} over training`, "With 95% intervals.", chart(board.success)],
    ["legal", "Legal guesses over training", "Accepted guesses among all attempts.", chart("legal_rate")],
    ["scores", "Score over training", "Lower is better.", hasScores(board) ? chart("mean_score") : () => null],
    ["losses", "Loss over training", `Guesses lost in a ${board.kind}, against perfect play.`, chart("loss_per_game")],
  ];
}

function faultChart(board, played, width) {
  const cells = played.flatMap((standing) =>
    Object.entries(standing.faults_per_game).map(([fault, rate]) => ({ standing, fault, rate })));
  const ungraded = played.filter((standing) => standing.loss_per_game == null);
  if (!cells.length) return ungraded.length ? "no protocol fault was made, and only grading finds clue faults." : "there were none.";
  const faults = d3.groupSort(cells, (same) => -d3.sum(same, (cell) => cell.rate), (cell) => cell.fault);
  const unmeasured = d3.cross(ungraded.map(letterOf), faults.filter(isClueFault));
  const variant = board.variants.length === 1 ? board.variants[0] : null;
  const kind = summary.leaderboards.some((other) => other.kind !== board.kind) ? board.kind : null;
  const depth = d3.scaleSqrt([0, d3.max(cells, (cell) => cell.rate)], [0.06, 0.62]);
  const place = {
    x: (cell) => letterOf(cell.standing), y: "fault",
    href: ({ standing, fault }) => address("games", { entry: standing.entry, kind, variant, fault }),
    title: ({ standing, fault }) => `${visible(standing.entry)}: ${whole(standing.faults[fault])} ${inWords(fault)}`,
  };
  const margin = 12 + 6.2 * d3.max(faults, (fault) => fault.length);
  const chart = plot({
    width: Math.max(margin + 36 * played.length, Math.min(width, margin + 90 * played.length)),
    height: 26 + 26 * faults.length, marginLeft: margin, marginRight: 0, marginTop: 24, marginBottom: 2,
    x: { type: "band", domain: played.map(letterOf), axis: "top", label: null, tickSize: 0, padding: 0.06 },
    y: { domain: faults, tickFormat: inWords, label: null, tickSize: 0, padding: 0.1 },
    opacity: { type: "identity" },
    marks: [
      Plot.cell(d3.cross(played.map(letterOf), faults), { rx: 4, fill: "var(--sunk)" }),
      Plot.cell(unmeasured, { rx: 4, fill: "var(--card)", stroke: "var(--faint)", strokeDasharray: "2 3" }),
      Plot.text(unmeasured, { text: () => "n/a", fontSize: 11, fill: "var(--quiet)", className: "unmeasured" }),
      Plot.cell(cells, { ...place, rx: 4, fill: "var(--heat)", fillOpacity: (cell) => depth(cell.rate) }),
      Plot.text(cells, { ...place, text: (cell) => (cell.rate < 0.005 ? "<0.01" : fixed(cell.rate)), fontSize: 11, className: "figures" }),
    ],
  });
  const caveat = `Clue faults were not measured for ${ungraded.map(letterOf).join(", ")}: only grading finds them.`;
  const meanings = h("details", { open: picked.meanings, ontoggle: ({ target }) => (picked.meanings = target.open) }, h("summary", "What these faults mean"), explained(faults));
  return [chart, h("p.legend", played.map((s) => h("span", chip(s.entry), shortName(s.entry))), ungraded.length > 0 && h("span.warning", caveat)), meanings];
}
