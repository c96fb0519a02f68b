// What each factor of a study does to the score, pooled over the others: `sixtries compare --by`.

const MOST_WITH_PARTS = 6; // effects, in a chart that has a row for each part as well
const MOST_EFFECTS = 15; // in one chart, which are those of six values; of more, it shows those against one value

const pooledGap = (effect) => effect.measures[effect.measure];

/** The effects to draw, and a menu of the value that they are against if they are too many. */
function effectsShown(effects) {
  if (effects.length <= MOST_EFFECTS) return [effects, null];
  const values = [...new Set(effects.flatMap((effect) => [effect.b, effect.a]))];
  const against = values.includes(picked.against) ? picked.against : values[0];
  const turned = (gap) => ({ ...gap, difference: -gap.difference, ci: gap.ci && [-gap.ci[1], -gap.ci[0]] });
  const facing = (effect) => (effect.b === against ? effect : { ...effect, a: effect.b, b: effect.a, measures: { [effect.measure]: turned(pooledGap(effect)) }, parts: [] });
  const menu = h("label", "Against ", h("select", { id: "against", onchange: ({ target }) => pick("against")(target.value) },
    values.map((value) => h("option", { value, selected: value === against }, value))));
  return [effects.filter((effect) => [effect.a, effect.b].includes(against)).map(facing), h("p", menu)];
}

function effectsChart(board, played, width) {
  const factors = d3.group(board.effects, (effect) => effect.by);
  if (!factors.size) return null;
  const factor = factors.has(picked.factor) ? picked.factor : (board.effects.find((effect) => effect.leads) ?? board.effects[0]).by;
  const [effects, menu] = effectsShown(factors.get(factor));
  const few = effects.length <= MOST_WITH_PARTS;
  const measure = board.measures[effects[0].measure]; // those of one kind of task agree in unit and direction
  const rows = effects.flatMap((effect) => [
    { name: `${effect.a} − ${effect.b}`, pooled: true, ...pooledGap(effect) },
    ...(few && effect.parts.length > 1 ? effect.parts.map((part) => ({ name: part.name, ...part.difference })) : []),
  ]);
  const lines = rows.map(({ name }) => inLines(name, Math.min(420, width * 0.42), 12, 700).map((line) => line.trim()));
  const pitch = Math.max(30, 6 + 12 * d3.max(lines, (own) => own.length));
  const y = (row) => rows.indexOf(row);
  const colour = (row) => (row.pooled ? "var(--link)" : "var(--quiet)");
  const told = (row) => `${visible(row.name)}\n${gapIn(measure)(row.difference)} (${row.ci ? gapRange(row.ci, measure) : "no interval"})\nHolm's p ${writtenP(row.p_corrected)}`;
  const label = (kept, options) => Plot.text(rows.filter(kept), { y, text: (row) => lines[y(row)].join("\n"), frameAnchor: "left", textAnchor: "end", dx: -8, ...options });
  const measures = new Set(effects.map((effect) => board.measures[effect.measure].label));
  const ranged = rows.filter((row) => row.ci);
  const axis = `Difference in ${[...measures].join(" or ")}`;
  const chart = plot({
    width, height: 50 + pitch * rows.length, marginTop: 4, marginBottom: 44, marginRight: 56,
    marginLeft: 14 + d3.max(lines.flat(), (line) => textWidth(line, 12, 700)),
    x: { label: axis, labelAnchor: "center", labelArrow: false, labelOffset: 38, grid: true, ticks: width < 420 ? 3 : 7, tickSize: 0, inset: 8, tickFormat: (gap) => (gap ? d3.format(measure.unit === "share" ? "+~%" : "+~f")(gap) : "0") },
    y: { type: "point", domain: d3.range(rows.length), axis: null },
    marks: [
      Plot.ruleX([0], { stroke: "var(--quiet)" }),
      label((row) => row.pooled, { fontWeight: 700 }),
      label((row) => !row.pooled, { fill: "var(--quiet)" }),
      Plot.ruleY(ranged, { y, x1: (row) => row.ci[0], x2: (row) => row.ci[1], stroke: colour, strokeWidth: (row) => (row.pooled ? 3 : 1.5) }),
      Plot.dot(rows, { y, x: "difference", r: 5, title: told, stroke: colour, strokeWidth: 2, fill: (row) => (row.p_corrected < 0.05 ? colour(row) : "var(--card)") }),
      Plot.text(rows, { y, text: (row) => gapIn(measure)(row.difference), frameAnchor: "right", textAnchor: "start", dx: 8, fill: colour, className: "figures" }),
    ],
  });
  return [
    pills(Object.fromEntries([...factors.keys()].map((name) => [name, inWords(name)])), factor, pick("factor")),
    menu,
    h("ul.findings", (few && !menu ? effects : []).map((effect) => h("li", effect.sentence))),
    chart,
    h("p.legend", h("span", "● differs from zero"), h("span", "○ cannot tell"), h("span", "Lines are 95% intervals"),
      h("span", `${measure.higher_is_better ? "Right" : "Left"} of zero, the first is better`)),
    [...new Set(effects.flatMap((effect) => effect.notes))].slice(0, MOST_WITH_PARTS).map((note) => h("small.warning", note)),
  ];
}
