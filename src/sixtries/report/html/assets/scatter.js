// The charts in which each entry is a named dot: its skill against its level, and against its cost.

const LEVEL_NAMES = ["workflow", "router", "tools", "agent", "explorer"];
// The units of what play costs, in the order in which the chart offers them.
const SPENT = { dollars, tokens: (count) => whole(+fixed(count, 0)), seconds: fixed };
const DOT = 4.5; // pixels, of radius
const LABEL = { size: 11, height: 14, beside: DOT + 3, furthest: 90 };
const WIDE_RANGE = 10; // times the least; costs that are further apart get a logarithmic axis

const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const around = ([x, y], half) => ({ left: x - half, right: x + half, top: y - half, bottom: y + half });
const along = (from, to) => d3.range(DOT + 4, Math.hypot(to[0] - from[0], to[1] - from[1]) - 2, 4)
  .map((far) => around(d3.interpolate(from, to)(far / Math.hypot(to[0] - from[0], to[1] - from[1])), 1));

/** The nearest room for a label of this width, where it covers nothing, and its line no label unless it may. */
function roomFor(width, dot, taken, frame, { furthest, mayCross }) {
  const turns = [0, 8, 4, 12, 1, 15, 7, 9, 2, 14, 6, 10, 3, 13, 5, 11]; // sixteenths, the easiest to read first
  for (const [far, turn] of d3.cross(d3.range(LABEL.beside, furthest, 7), turns)) {
    const [east, north] = [Math.cos((turn * Math.PI) / 8), Math.sin((turn * Math.PI) / 8)];
    const end = [dot[0] + far * east, dot[1] - far * north];
    const upright = Math.abs(east) < 0.01;
    const left = end[0] - (upright ? width / 2 : east < 0 ? width : 0);
    const top = end[1] - LABEL.height * (upright ? (north + 1) / 2 : 0.5);
    const box = { left, right: left + width, top, bottom: top + LABEL.height };
    if (box.left < frame.left || box.right > frame.right || box.top < frame.top || box.bottom > frame.bottom) continue;
    if ([...taken.dots, ...taken.labels, ...taken.lines].some((other) => overlap(box, other))) continue;
    // A label with no line must be clearly nearer to its own dot than to any other.
    const reach = { left: box.left - 5, right: box.right + 5, top: box.top - 5, bottom: box.bottom + 5 };
    if (far === LABEL.beside && taken.dots.filter((other) => overlap(reach, other)).length > 1) continue;
    const line = along(dot, end);
    if (mayCross || !line.some((point) => taken.labels.some((label) => overlap(point, label)))) return { box, line, end: far > LABEL.beside ? end : null };
  }
  return null;
}

/** A label for each dot: its name where there is room, or else its letter, which the key then explains. */
function labelsFor(dots, places, frame) {
  const taken = { dots: places.map((place) => around(place, DOT + 1)), labels: [], lines: [] };
  const label = (n, text, limits) => {
    const found = roomFor(textWidth(text, LABEL.size) + 3, places[n], taken, frame, limits);
    if (found) taken.labels.push(found.box), taken.lines.push(...found.line);
    return found && { ...found, text, standing: dots[n], from: places[n] };
  };
  // Those that fit right beside their dots go first, so that no line takes their room.
  const close = dots.map(({ name }, n) => label(n, visible(name), { furthest: LABEL.beside + 1 }));
  const named = close.map((found, n) => found ?? label(n, visible(dots[n].name), { furthest: LABEL.furthest }));
  return named.map((found, n) => found ?? label(n, letterOf(dots[n]), { furthest: 4 * LABEL.furthest, mayCross: true }));
}

/** Entries as named dots with their intervals, over lines for par and for `references`. */
function scoreChart(board, dots, references, { x, told, marks = [], across = {}, up = {}, ...options }) {
  const [score, interval] = [(s) => s[board.ranked_by], (s) => s[`${board.ranked_by}_ci`] ?? [score(s), score(s)]];
  const lines = references.map((standing) => ({ name: visible(standing.name), at: score(standing) }));
  if (board.par != null) lines.unshift({ name: "par", at: board.par });
  const [low, high] = up.domain ?? d3.extent([...dots.flatMap(interval), ...lines.map((line) => line.at)]);
  const beside = []; // lines that lie close share a label
  for (const { name, at } of d3.sort(lines, (line) => line.at)) {
    if (at - beside.at(-1)?.at <= (high - low) / 9) beside.at(-1).names.push(name);
    else beside.push({ at, names: [name] });
  }
  const title = (s) => `${visible(s.entry)}\n${measureName(board)} ${s.figure}\n${told(s)}`;
  const chart = plot({
    height: Math.min(620, 290 + 10 * dots.length), marginTop: 30, marginBottom: 46, ...options,
    marginRight: 12 + (d3.max(lines, ({ name }) => textWidth(name, 11)) ?? 4),
    x: across, y: { label: measureName(board), grid: true, ticks: 5, inset: 16, tickSize: 0, ...up },
    marks: [
      Plot.ruleY(lines, { y: "at", stroke: "var(--quiet)", strokeDasharray: "3 4" }),
      Plot.text(beside, { y: "at", text: (label) => label.names.toReversed().join("\n"), frameAnchor: "right", textAnchor: "start", dx: 6, fontSize: 11, fill: "var(--quiet)" }),
      ...marks,
      Plot.ruleX(dots, { x, y1: (s) => interval(s)[0], y2: (s) => interval(s)[1], stroke: colourOf, strokeWidth: 2, strokeOpacity: dots.length > MOST_WITH_BARS ? 0.22 : 0.45 }),
      Plot.dot(dots, { x, y: score, r: DOT - 0.5, title, className: "places", stroke: colourOf, strokeWidth: 1.5, fill: (s) => (helped(s) || s.provisional ? "var(--card)" : colourOf(s)) }),
    ],
  });
  const places = dots.map((s) => [chart.scale("x").apply(x(s)), chart.scale("y").apply(score(s))]);
  const [[left, right], [bottom, top]] = [chart.scale("x").range, chart.scale("y").range];
  const room = { left: left - (across.inset ?? 0), right: right + (across.inset ?? 0), top: top - 20, bottom: bottom + 16 };
  const labels = labelsFor(dots, places, room).filter(Boolean);
  const halo = { stroke: "var(--card)", "stroke-width": 3, "stroke-linejoin": "round", "paint-order": "stroke" };
  chart.append(
    shape("g", {}, labels.map(({ from, end, standing }) => end && shape("line", { x1: from[0], y1: from[1], x2: end[0], y2: end[1], stroke: colourOf(standing), "stroke-width": 0.75 }))),
    shape("g", { class: "labels", "font-size": LABEL.size, ...halo }, labels.map(({ box, text, standing }) =>
      lettering([text], (box.left + box.right) / 2, (box.top + box.bottom) / 2, { fill: colourOf(standing) }))));
  const named = new Set(labels.filter(({ text, standing }) => text === visible(standing.name)).map(({ standing }) => standing));
  const hollow = [dots.some(helped) && "assisted", dots.some((s) => s.provisional) && "provisional"].filter(Boolean).join(" or ");
  return [chart, h("p.legend",
    dots.filter((s) => !named.has(s)).map((s) => h("span", chip(s.entry), s.name)),
    h("span", "Upright lines are 95% intervals"), hollow !== "" && h("span", `○ ${hollow}`))];
}

const withFigure = (board, standings) => standings.filter((standing) => standing[board.ranked_by] != null);

function levelChart(board, played, width) {
  const dots = withFigure(board, played).filter((standing) => standing.level != null);
  const levels = d3.group(dots, (standing) => standing.level);
  if (levels.size < 2) return "it takes entries at two levels.";
  const x = (standing) => {
    const peers = levels.get(standing.level);
    return standing.level + (peers.indexOf(standing) - (peers.length - 1) / 2) * Math.min(0.2, 0.6 / peers.length);
  };
  // A model's line joins its best unassisted entry at each level.
  const unassisted = dots.filter((s) => !helped(s));
  const ladder = d3.flatRollup(unassisted, (same) => same[0], (s) => s.model, (s) => s.level).map((group) => group[2]);
  const top = d3.max([3, ...levels.keys()]);
  return scoreChart(board, dots, withFigure(board, played).filter((standing) => standing.baseline), {
    width, x, told: (standing) => `Level ${standing.level}`, across: { domain: [-0.5, top + 0.5] }, up: rungAxis(board),
    marks: [
      Plot.axisX(d3.range(top + 1), { tickFormat: (level) => `${level}\n${LEVEL_NAMES[level]}`, tickSize: 0, label: null }),
      Plot.line(d3.sort(ladder, x), { x, y: board.ranked_by, z: "model", stroke: "var(--faint)" }),
    ],
  });
}

const spendingIn = (board, unit) => Object.keys(board.measures).filter((name) => board.measures[name].unit === unit);

/** Skill against the measure that the reader picks, of those that are in these units. */
function costChart(board, played, width, { units = Object.keys(SPENT), up } = {}) {
  const offered = units.flatMap((unit) => spendingIn(board, unit));
  if (!offered.length) return "that was not recorded.";
  const choice = `spending in ${units}`;
  const field = offered.includes(picked[choice]) ? picked[choice] : offered[0];
  const { unit } = board.measures[field];
  const [axis, written] = [titleOf(board, field) + (unit === "dollars" ? ", in US dollars" : ""), SPENT[unit]];
  const spenders = withFigure(board, played).filter((standing) => standing.model || unit === "seconds");
  // A game that was imported has no time, which is stored as none at all.
  const dots = spenders.filter((standing) => (unit === "seconds" ? standing[field] > 0 : standing[field] != null));
  const [least = 0, most = 1] = d3.extent(dots, (standing) => standing[field]);
  const log = least > 0 && most > WIDE_RANGE * least;
  const ticks = log ? roundSteps(least, most, width / 70) : Math.max(3, Math.floor(width / 130));
  const tickFormat = (value) => (unit === "dollars" ? "$" : "") + d3.format(",~r")(value);
  return [
    pills(Object.fromEntries(offered.map((each) => [each, titleOf(board, each).replace(` a ${board.kind}`, "")])), field, pick(choice)),
    scoreChart(board, dots, withFigure(board, played).filter((standing) => standing.baseline && !dots.includes(standing)), {
      width, up, x: (standing) => standing[field], told: (standing) => `${axis}: ${written(standing[field])}`,
      across: { inset: Math.min(60, width / 16), ...(log ? { type: "log", domain: [least, most] } : { domain: [0, most || 1], nice: ticks }) },
      marks: [Plot.axisX({ label: axis + (log ? " (log scale)" : ""), ticks, tickFormat, tickSize: 0, labelAnchor: "center", labelOffset: 40 })],
    }),
    notDrawn(spenders.filter((standing) => !dots.includes(standing)), "this is unknown for them"),
  ];
}

/** About so many round values for a logarithmic axis. */
function roundSteps(least, most, count) {
  const powers = d3.range(Math.floor(Math.log10(least)), Math.ceil(Math.log10(most)) + 1);
  const steps = (digits) => d3.cross(powers, digits, (power, digit) => +`${digit}e${power}`).filter((value) => least <= value && value <= most);
  return [steps([1, 2, 5]), steps([1, 3])].find((values) => values.length <= count) ?? steps([1]);
}
