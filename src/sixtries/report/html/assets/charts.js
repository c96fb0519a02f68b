// The charts of one leaderboard. One with nothing to show returns the reason, or null if it is not meant
// for such a run.

const FOLD = { phone: 10, desktop: 40 }; // rows of a long leaderboard that are shown at first
const NARROWEST_CHART = 240; // pixels
const onPhone = () => matchMedia("(max-width: 820px)").matches;
const standingsShown = (board) => (picked.all || !board.crowded ? Infinity : onPhone() ? FOLD.phone : FOLD.desktop);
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
const listed = (standings) => (standings.length > 6 ? counted(standings.length, "entry", "entries") : standings.map(({ name }) => name).join(", "));
const notDrawn = (standings, why) => standings.length > 0 &&
  h("p.legend", h("span", `Not drawn, since ${why}: ${listed(standings)}`));

function drawCharts(board) {
  const rated = board.standings.filter((standing) => standing[board.success] != null);
  const played = rated.filter(({ row }) => row < standingsShown(board));
  fill($("#charts"));
  if (!played.length) return;
  const part = played.length < rated.length ? ` The first ${played.length} of ${whole(rated.length)} are drawn.` : "";
  const missing = h("p.quiet.wide");
  let alone = null; // draws again, at the full width, a half card that has no neighbour yet
  for (const { id, title, caption, draw, wide } of board.stages ? stageCharts(board) : boardCharts(board)) {
    const frame = h("div.frame");
    const card = h(wide ? "figure.card.wide" : "figure.card", { id }, h("h2", title), h("figcaption", caption, id !== "effects" && part), frame);
    $("#charts").append(card); // first, so that the chart is drawn to the width that it has there
    const drawn = () => draw(board, played, Math.max(NARROWEST_CHART, frame.clientWidth));
    const chart = drawn();
    if (typeof chart === "string") missing.append(`${title}: ${chart} `);
    if (typeof chart === "string" || !chart) {
      card.remove();
      continue;
    }
    if (fill(frame, chart).querySelector("svg")) card.prepend(saveButtons(id, () => chartFile(board, card)));
    if (wide) alone?.();
    alone = wide || alone ? null : () => (card.classList.add("wide"), fill(frame, drawn()));
  }
  alone?.();
  $("#charts").append(missing);
}

function boardCharts(board) {
  const wide = board.crowded;
  const better = board.measures[board.ranked_by]?.higher_is_better ? "Higher" : "Lower";
  const effects = { id: "effects", title: "Effect of each factor", draw: effectsChart, wide: true,
    caption: "Between entries that differ in nothing else, on the secrets that both played." };
  const cost = { id: "cost", title: "Skill against cost", caption: "Lower left is better and cheaper.", draw: costChart, wide };
  const play = [
    { id: "distribution", title: "Guesses used", caption: "Games won in so many guesses. X is games not won.", draw: distributionChart },
    { id: "turns", title: "Loss by turn", draw: turnChart,
      caption: "Guesses lost in a mean game at each guess, or by stopping early." },
    { id: "levels", title: `${hasScores(board) ? "Score" : measureName(board)} by autonomy level`, draw: levelChart, wide,
      caption: `Further right, the model controls more. ${better} is better.` },
  ];
  const first = hasRungs(board) ? [...rungCharts(board), ...play] : wide ? [cost, ...play] : [...play, cost];
  return [
    ...(board.effects.some((effect) => effect.leads) ? [effects, ...first] : [...first, effects]),
    { id: "seeing", title: "Seeing apart from thinking", draw: seeingChart,
      caption: "How it read the pictures, and how often its guess then fitted what it had read." },
    { id: "faults", title: "Faults by player", draw: faultChart, wide: true,
      caption: `Faults a ${board.kind}; choose one to see its ${board.kind}s.${canBeGraded(board) ? " A probe breaks a clue on purpose, and is no fault." : ""}` },
    { id: "duels", title: "Head to head", draw: duelTable, wide: true,
      caption: "Each pair on its common secrets. The row is: ▲\u00a0better, ▼\u00a0worse, ≈\u00a0not set apart, ·\u00a0not compared." },
  ];
}

const plot = (options) => Plot.plot({ style: { fontSize: "12px", fontFamily: "inherit" }, ...options });

/** The address of an entry's games on this leaderboard. */
function gamesOf(board, standing, filters) {
  const variant = board.variants.length === 1 ? board.variants[0] : null;
  const kind = summary.leaderboards.some((other) => other.kind !== board.kind) ? board.kind : null;
  return address("games", { entry: standing.entry, kind, variant, ...filters });
}

function distributionChart(board, played, width) {
  if (!hasScores(board)) return null;
  const used = played.flatMap((standing) => Object.keys(standing.distribution).map(Number));
  const columns = [...d3.range(1, Math.max(...used, 3) + 1).map(String), "X"];
  const bars = d3.cross(played, columns, (standing, column) => {
    const games = standing.won + standing.lost + standing.forfeited;
    const count = column === "X" ? games - standing.won : (standing.distribution[column] ?? 0);
    return { standing, column, size: count / games, figure: whole(count), colour: column === "X" ? "var(--faint)" : null };
  });
  return barRows(played, columns, bars.filter((bar) => bar.size), width, { axis: "Guesses", more: "a greater share of its games" });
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
  return [barRows(graded, columns, bars, width, { axis: "Guess", more: "a greater loss", tone: "var(--heat)" }), notDrawn(played.filter((each) => !graded.includes(each)), "they are not graded")];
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
    { id: "wins", title: `${titleOf(board, board.success)} over training`, caption: "With 95% intervals.", draw: chart(board.success) },
    { id: "legal", title: "Legal guesses over training", caption: "Accepted guesses among all attempts.", draw: chart("legal_rate") },
    { id: "scores", title: "Score over training", caption: "Lower is better.", draw: hasScores(board) ? chart("mean_score") : () => null },
    { id: "losses", title: "Loss over training", draw: canBeGraded(board) ? chart("loss_per_game") : () => null,
      caption: `Guesses lost in a ${board.kind}, against perfect play.` },
  ];
}

function faultChart(board, played, width) {
  const cells = played.flatMap((standing) => Object.entries(standing.faults_per_game).map(([fault, size]) => ({
    standing, size, fault, column: inWords(fault), figure: size < 0.005 ? "<0.01" : fixed(size),
    href: gamesOf(board, standing, { fault }), title: `${standing.entry}: ${whole(standing.faults[fault])} ${inWords(fault)}`,
  })));
  const ungraded = played.filter((standing) => canBeGraded(board) && standing.loss_per_game == null);
  if (!cells.length) return ungraded.length ? "no protocol fault was made, and only grading finds clue faults." : "there were none.";
  const faults = d3.groupSort(cells, (same) => -d3.sum(same, (cell) => cell.size), (cell) => cell.fault);
  const unmeasured = d3.cross(ungraded, faults.filter(isClueFault), (standing, fault) => ({ standing, column: inWords(fault), size: null }));
  const meanings = h("details", { open: picked.meanings, ontoggle: ({ target }) => (picked.meanings = target.open) }, h("summary", "What these faults mean"), explained(faults));
  return [
    shadedRows(played, faults.map(inWords), [...cells, ...unmeasured], width, { more: "more faults", tone: "var(--heat)" }),
    ungraded.length > 0 && h("p.legend", h("span.warning", `Clue faults were not measured for ${listed(ungraded)}: only grading finds them.`)),
    meanings,
  ];
}
