// The charts of one leaderboard, drawn by Observable Plot. One with nothing to show returns the reason.

const MOST_IN_HALF = 7; // entries, in a chart that has a column for each and half of the page
const LEVEL_NAMES = ["workflow", "router", "tools", "agent", "explorer"];
const SPENDING = {
  cost_per_game: { name: "Dollars", axis: "US dollars a game", written: dollars },
  tokens_per_game: { name: "Tokens", axis: "Tokens a game", written: (n) => whole(+fixed(n, 0)) },
  seconds_per_game: { name: "Seconds", axis: "Seconds a game", written: fixed },
};
const colourOf = (standing) => `var(--k${summary.keys.get(standing.entry)[1]})`;
const letterOf = (standing) => summary.keys.get(standing.entry)[0];
const helped = (standing) => standing.assists.length > 0;
const measureName = (board) => (board.ranked_by === "adjusted_score" ? "Adjusted score" : "Score");

function drawCharts(board) {
  const played = board.standings.filter((standing) => standing.places);
  const charts = [
    ["distribution", "Guesses used", "Games won in so many guesses. X is games not won.", distributionChart],
    ["turns", "Loss by turn", "Guesses lost in a mean game, by the turn that lost them, or by stopping early.", turnChart],
    ["levels", "Score by autonomy level", "Further right, the model controls more. Lower is better.", levelChart],
    ["cost", "Skill against cost", "Lower left is better and cheaper.", costChart],
    ["faults", "Faults by player", "Faults a game; choose one to see its games. A good probe can break a clue on purpose.", faultChart],
    ["duels", "Head to head", "The row's score less the column's, on common secrets. ▲ better, ▼ worse, ≈ cannot tell.", duelTable],
  ];
  const missing = h("p.quiet.wide");
  fill($("#charts"));
  for (const [id, title, caption, draw] of played.length ? charts : []) {
    const frame = h("div.frame");
    const wide = played.length > MOST_IN_HALF && ["faults", "duels"].includes(id);
    const card = h(wide ? "figure.card.wide" : "figure.card", { id }, h("h2", title), h("figcaption", caption), frame);
    $("#charts").append(card); // first, so that the chart is drawn to the width that it has there
    const chart = draw(board, played, frame.clientWidth);
    if (typeof chart === "string") {
      card.remove();
      missing.append(`${title}: ${chart} `);
    } else fill(frame, chart);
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
    height: 34 + Math.max(62 * standings.length, 150),
    marginLeft: names.margin, marginRight: 0, marginTop: 4,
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
  const graded = played.filter((standing) => standing.loss_per_game != null);
  if (!graded.length) return "these games are not graded.";
  const bars = graded.flatMap((standing) => [
    ...standing.loss_by_turn.map((loss, n) => ({ standing, column: String(n + 1), size: loss, figure: fixed(loss) })),
    // Stopping gets a figure and no bar, since its bar would flatten all the others.
    ...(standing.forfeited ? [{ standing, column: "stop", size: 0, figure: fixed(standing.forfeit_loss) }] : []),
  ]);
  const columns = d3.sort(new Set(bars.map((bar) => bar.column)), (column) => +column || Infinity);
  return barRows(graded, columns, bars, width);
}

/** Entries as lettered dots with their intervals, over lines for par and for `references`. */
function scoreChart(board, dots, references, { x, told, marks = [], ...options }) {
  const [score, interval] = [(s) => s[board.ranked_by], (s) => s[`${board.ranked_by}_ci`] ?? [score(s), score(s)]];
  const lines = references.map((standing) => ({ name: shortName(standing.entry), at: score(standing) }));
  if (board.par != null) lines.unshift({ name: "par", at: board.par });
  const [low, high] = d3.extent([...dots.flatMap(interval), ...lines.map((line) => line.at)]);
  const labels = []; // lines that lie close share one
  for (const { name, at } of d3.sort(lines, (line) => line.at)) {
    if (at - labels.at(-1)?.at <= (high - low) / 9) labels.at(-1).names.push(name);
    else labels.push({ at, names: [name] });
  }
  const title = (s) => `${visible(s.entry)}\n${measureName(board)} ${fixed(score(s))}\n${told(s)}`;
  const chart = plot({
    height: 300, marginTop: 30, marginRight: lines.length ? 62 : 20, marginBottom: 46, ...options,
    y: { label: measureName(board), grid: true, ticks: 5, inset: 16, tickSize: 0 },
    marks: [
      Plot.ruleY(lines, { y: "at", stroke: "var(--quiet)", strokeDasharray: "3 4" }),
      Plot.text(labels, { y: "at", text: (label) => label.names.reverse().join("\n"), frameAnchor: "right", textAnchor: "start", dx: 6, fontSize: 11, fill: "var(--quiet)" }),
      ...marks,
      Plot.ruleX(dots, { x, y1: (s) => interval(s)[0], y2: (s) => interval(s)[1], stroke: colourOf, strokeWidth: 2 }),
      Plot.dot(dots, { x, y: score, r: 9, title, stroke: colourOf, strokeWidth: 2, fill: (s) => (helped(s) ? "var(--card)" : colourOf(s)) }),
      Plot.text(dots, { x, y: score, text: letterOf, title, fontWeight: 700, fontSize: 11, fill: (s) => (helped(s) ? "currentColor" : "var(--card)") }),
    ],
  });
  const key = dots.map((s) => h("span", chip(s.entry), shortName(s.entry)));
  return [chart, h("p.legend", key, dots.some(helped) && h("span", "○ assisted"))];
}

function levelChart(board, played, width) {
  const dots = played.filter((standing) => standing.level != null);
  if (!dots.length) return "no entry here plays at one of the levels.";
  const levels = d3.group(dots, (standing) => standing.level);
  const x = (standing) => {
    const peers = levels.get(standing.level);
    return standing.level + (peers.indexOf(standing) - (peers.length - 1) / 2) * Math.min(0.28, 0.8 / peers.length);
  };
  // A model's line joins its best unassisted entry at each level.
  const unassisted = dots.filter((s) => !helped(s));
  const ladder = d3.flatRollup(unassisted, (same) => same[0], (s) => s.model, (s) => s.level).map((group) => group[2]);
  const top = d3.max([3, ...levels.keys()]);
  return scoreChart(board, dots, played.filter((standing) => standing.baseline), {
    width, x, told: (standing) => `Level ${standing.level}`,
    marks: [
      Plot.axisX(d3.range(top + 1), { tickFormat: (level) => `${level}\n${LEVEL_NAMES[level]}`, tickSize: 0, label: null }),
      Plot.ruleX([-0.5, top + 0.5], { stroke: "none" }),
      Plot.line(d3.sort(ladder, x), { x, y: board.ranked_by, z: "model", stroke: "var(--faint)" }),
    ],
  });
}

function costChart(board, played, width, chosen) {
  const models = played.filter((standing) => standing.model);
  const offered = Object.keys(SPENDING).filter((field) => played.some((standing) => standing[field] > 0));
  const field = chosen ?? offered[0] ?? "seconds_per_game";
  const { axis, written } = SPENDING[field];
  const spenders = field === "seconds_per_game" ? played : models;
  const dots = spenders.filter((standing) => standing[field] != null);
  const redraw = (other) => fill($("#cost .frame"), costChart(board, played, width, other));
  return [
    offered.length > 1 && h("div.pills.compact", offered.map((other) =>
      h("button", { "aria-pressed": String(other === field), onclick: () => redraw(other) }, SPENDING[other].name))),
    scoreChart(board, dots, played.filter((standing) => standing.baseline && !dots.includes(standing)), {
      width, x: (standing) => standing[field], told: (standing) => `${axis}: ${written(standing[field])}`,
      marks: [
        Plot.axisX({ label: axis, ticks: width < 420 ? 3 : 5, tickSize: 0, labelAnchor: "center", labelOffset: 40 }),
        Plot.ruleX([-0.04, 1.08].map((share) => share * d3.max(dots, (standing) => standing[field])), { stroke: "none" }),
      ],
    }),
    dots.length < spenders.length && h("p.quiet", "Entries whose price is unknown are not drawn."),
  ];
}

function faultChart(board, played, width) {
  const cells = played.flatMap((standing) =>
    Object.entries(standing.faults_per_game).map(([fault, rate]) => ({ standing, fault, rate })));
  if (!cells.length) return "there were none.";
  const faults = d3.groupSort(cells, (same) => -d3.sum(same, (cell) => cell.rate), (cell) => cell.fault);
  const variant = board.variants.length === 1 ? board.variants[0] : null;
  const depth = d3.scaleSqrt([0, d3.max(cells, (cell) => cell.rate)], [0.06, 0.62]);
  const place = {
    x: (cell) => letterOf(cell.standing), y: "fault",
    href: ({ standing, fault }) => address("games", { entry: standing.entry, variant, fault }),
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
      Plot.cell(cells, { ...place, rx: 4, fill: "var(--heat)", fillOpacity: (cell) => depth(cell.rate) }),
      Plot.text(cells, { ...place, text: (cell) => (cell.rate < 0.005 ? "<0.01" : fixed(cell.rate)), fontSize: 11, className: "figures" }),
    ],
  });
  return [chart, h("p.legend", played.map((s) => h("span", chip(s.entry), shortName(s.entry))))];
}
