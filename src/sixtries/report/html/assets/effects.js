// What each factor of a study does to the score, pooled over the others: `sixtries compare --by`.

const MOST_WITH_PARTS = 6; // effects, in a chart that has a row for each part as well

function effectsChart(board, played, width) {
  const factors = d3.group(board.effects, (effect) => effect.by);
  if (!factors.size) return null;
  const factor = factors.has(picked.factor) ? picked.factor : board.effects[0].by;
  const effects = factors.get(factor);
  const rows = effects.flatMap((effect) => [
    { name: `${effect.a} − ${effect.b}`, pooled: true, ...effect.measures[effect.measure] },
    ...(effects.length > MOST_WITH_PARTS ? [] : effect.parts.map((part) => ({ name: part.name, ...part.difference }))),
  ]);
  const most = Math.floor(Math.min(420, width * 0.46) / 7);
  const cut = (line) => (line.length > most ? `${line.slice(0, most - 1)}…` : line);
  const lines = rows.map(({ name }) => (name.length > most ? name.split(/ (?=− )/) : [name]).map(visible).map(cut));
  const y = (row) => rows.indexOf(row);
  const colour = (row) => (row.pooled ? "var(--link)" : "var(--quiet)");
  const told = (row) => `${visible(row.name)}\n${signed(row.difference)} (${row.ci ? gapRange(row.ci, { unit: "guesses" }) : "no interval"})\nHolm's p ${writtenP(row.p_corrected)}`;
  const label = (kept, options) => Plot.text(rows.filter(kept), { y, text: (row) => lines[y(row)].join("\n"), frameAnchor: "left", textAnchor: "end", dx: -8, ...options });
  const measures = new Set(effects.map((effect) => board.measures[effect.measure].label));
  const ranged = rows.filter((row) => row.ci);
  const chart = plot({
    width, height: 50 + 30 * rows.length, marginTop: 4, marginBottom: 44, marginRight: 50,
    marginLeft: 14 + 7 * d3.max(lines.flat(), (line) => line.length),
    x: { label: `Difference in ${[...measures].join(" or ")}`, labelAnchor: "center", labelArrow: false, labelOffset: 38, grid: true, ticks: width < 420 ? 3 : 7, tickSize: 0, inset: 8 },
    y: { type: "point", domain: d3.range(rows.length), axis: null },
    marks: [
      Plot.ruleX([0], { stroke: "var(--quiet)" }),
      label((row) => row.pooled, { fontWeight: 700 }),
      label((row) => !row.pooled, { fill: "var(--quiet)" }),
      Plot.ruleY(ranged, { y, x1: (row) => row.ci[0], x2: (row) => row.ci[1], stroke: colour, strokeWidth: (row) => (row.pooled ? 3 : 1.5) }),
      Plot.dot(rows, { y, x: "difference", r: 5, title: told, stroke: colour, strokeWidth: 2, fill: (row) => (row.p_corrected < 0.05 ? colour(row) : "var(--card)") }),
      Plot.text(rows, { y, text: (row) => signed(row.difference), frameAnchor: "right", textAnchor: "start", dx: 8, fill: colour, className: "figures" }),
    ],
  });
  return [
    pills(Object.fromEntries([...factors.keys()].map((name) => [name, inWords(name)])), factor, pick("factor")),
    h("ul.findings", (effects.length > MOST_WITH_PARTS ? [] : effects).map((effect) => h("li", effect.sentence))),
    chart,
    h("p.legend", h("span", "● differs from zero"), h("span", "○ cannot tell"), h("span", "Lines are 95% intervals")),
    [...new Set(effects.flatMap((effect) => effect.notes))].slice(0, MOST_WITH_PARTS).map((note) => h("small.warning", note)),
  ];
}
