// The charts in which each entry is a lettered dot: its score against its level, and against its cost.

const LEVEL_NAMES = ["workflow", "router", "tools", "agent", "explorer"];
// The units of what play costs, in the order in which the chart offers them.
const SPENT = { dollars, tokens: (count) => whole(+fixed(count, 0)), seconds: fixed };
const DOT = 10; // pixels, the radius of a lettered dot with its rim

/** Places in pixels, each as near to its own as it can be without covering another. */
function spreadOut(places, [left, right], [bottom, top]) {
  const taken = [];
  const free = ([x, y]) => x >= left - DOT && x <= right + DOT && y >= top - DOT && y <= bottom + DOT &&
    taken.every(([u, v]) => Math.hypot(x - u, y - v) >= 2 * DOT + 1);
  const crowded = places.map(([x, y], n) => places.some(([u, v], m) => m !== n && Math.hypot(x - u, y - v) < 2 * DOT + 1));
  taken.push(...places); // a letter that has to move leaves a small dot there, which must stay in sight
  return places.map(([x, y], n) => {
    if (!crowded[n]) return [x, y];
    const rings = d3.cross(d3.range(2 * DOT + 2, 300, 6), d3.range(0, 2 * Math.PI, Math.PI / 8));
    const found = rings.map(([far, angle]) => [x + far * Math.cos(angle), y - far * Math.sin(angle)]).find(free) ?? [x, y];
    taken.push(found);
    return found;
  });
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
  const draw = (...more) => plot({
    height: 300, marginTop: 30, marginRight: lines.length ? 62 : 20, marginBottom: 46, ...options,
    y: { label: measureName(board), grid: true, ticks: 5, inset: 16, tickSize: 0 },
    marks: [
      Plot.ruleY(lines, { y: "at", stroke: "var(--quiet)", strokeDasharray: "3 4" }),
      Plot.text(labels, { y: "at", text: (label) => label.names.reverse().join("\n"), frameAnchor: "right", textAnchor: "start", dx: 6, fontSize: 11, fill: "var(--quiet)" }),
      ...marks,
      Plot.ruleX(dots, { x, y1: (s) => interval(s)[0], y2: (s) => interval(s)[1], stroke: colourOf, strokeWidth: 2 }),
      Plot.dot(dots, { x, y: score, r: 3, fill: colourOf, className: "places" }),
      ...more,
    ],
  });
  // It is drawn once to learn its scales. The letters are then placed in pixels, and change no scale.
  const bare = draw();
  const [across, up] = [bare.scale("x"), bare.scale("y")];
  const own = dots.map((s) => [across.apply(x(s)), up.apply(score(s))]);
  const spread = spreadOut(own, across.range, up.range);
  const pixels = (places, axis) => ({ value: places.map((place) => place[axis]), scale: null });
  const letter = { x: pixels(spread, 0), y: pixels(spread, 1), title };
  const chart = draw(
    Plot.link(dots, { x1: pixels(own, 0), y1: pixels(own, 1), x2: letter.x, y2: letter.y, stroke: colourOf, strokeWidth: 1 }),
    Plot.dot(dots, { ...letter, r: DOT - 1, className: "letters", stroke: colourOf, strokeWidth: 2, fill: (s) => (helped(s) ? "var(--card)" : colourOf(s)) }),
    Plot.text(dots, { ...letter, text: letterOf, fontWeight: 700, fontSize: 11, fill: (s) => (helped(s) ? "currentColor" : "var(--card)") }));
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

function costChart(board, played, width) {
  const models = played.filter((standing) => standing.model);
  const offered = Object.keys(SPENT).flatMap((unit) => Object.keys(board.measures).filter((name) => board.measures[name].unit === unit));
  if (!offered.length) return "no cost, tokens or time was recorded.";
  const field = offered.includes(picked.spending) ? picked.spending : offered[0];
  const { unit } = board.measures[field];
  const [axis, written] = [titleOf(board, field) + (unit === "dollars" ? ", in US dollars" : ""), SPENT[unit]];
  const spenders = unit === "seconds" ? played : models;
  // A game that was imported has no time, which is stored as none at all.
  const dots = spenders.filter((standing) => (unit === "seconds" ? standing[field] > 0 : standing[field] != null));
  return [
    pills(Object.fromEntries(offered.map((each) => [each, titleOf(board, each).replace(` a ${board.kind}`, "")])), field, pick("spending")),
    scoreChart(board, dots, played.filter((standing) => standing.baseline && !dots.includes(standing)), {
      width, x: (standing) => standing[field], told: (standing) => `${axis}: ${written(standing[field])}`,
      marks: [
        Plot.axisX({ label: axis, ticks: width < 420 ? 3 : 5, tickSize: 0, labelAnchor: "center", labelOffset: 40 }),
        Plot.ruleX([-0.04, 1.08].map((share) => share * d3.max(dots, (standing) => standing[field])), { stroke: "none" }),
      ],
    }),
    notDrawn(spenders.filter((standing) => !dots.includes(standing)), "this is unknown for them"),
  ];
}
