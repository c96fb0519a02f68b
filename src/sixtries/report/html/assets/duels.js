// The paired tests behind a leaderboard's places.

const MOST_WITH_FIGURES = 8; // entries, in a table whose cells have room for the difference
const MOST_IN_DUELS = 100;
const VERDICTS = { better: "▲", worse: "▼", cannot_tell: "≈" };
const gapIn = ({ unit }) => (value) => (unit === "share" ? `${signed(value * 100, 1)}%` : signed(value));
const gapRange = (ci, measure) => keptApart(ci, measure.unit === "share" ? 0.001 : 0.01).map(gapIn(measure)).join(" to ");
const writtenP = (p) => (p < 0.001 ? "<0.001" : fixed(p, 3));

/** The test of two entries as `a` less `b`, whichever of them stands higher. */
function duelOf(duels, a, b) {
  const duel = duels.get(a)?.get(b) ?? duels.get(b)?.get(a);
  if (!duel || duel.a === a) return duel;
  const turned = (each) => ({ ...each, difference: -each.difference, ci: each.ci && [-each.ci[1], -each.ci[0]] });
  return { ...duel, a, b, measures: Object.fromEntries(Object.entries(duel.measures).map(([name, each]) => [name, turned(each)])) };
}

/** A cell's figure and its mark are of one measure, which the reader picks. */
function duelTable(board, shown, width) {
  if (!board.comparisons.length) return "it takes two entries that played the same secrets.";
  const played = shown.slice(0, MOST_IN_DUELS);
  const duels = d3.index(board.comparisons, (duel) => duel.a, (duel) => duel.b);
  const dense = played.length > MOST_WITH_FIGURES || board.crowded || width < 130 + 62 * played.length;
  const offered = Object.keys(board.measures).filter((name) => board.comparisons.some((duel) => duel.measures[name]));
  const name = offered.includes(picked.measure) ? picked.measure : offered.includes(board.ranked_by) ? board.ranked_by : offered[0];
  const measure = board.measures[name];
  const open = (picked.duel && duelOf(duels, ...picked.duel)) ?? duelOf(duels, played[0].entry, played[1]?.entry) ?? board.comparisons[0];
  const detail = h("div.duel", { "aria-live": "polite" }, duelDetail(board, open));
  const cell = (row, column) => {
    const duel = duelOf(duels, row.entry, column.entry);
    if (!duel) return row === column ? h("td") : h("td.quiet", { title: "Not compared" }, "·");
    const found = duel?.measures[name];
    if (!found) return h("td.quiet", { title: "Not measured for both" }, dense ? "·" : "n/a");
    const verdict = found.p_corrected >= 0.05 ? "cannot_tell" : found.difference > 0 === measure.higher_is_better ? "better" : "worse";
    const choose = () => {
      picked.duel = [duel.a, duel.b];
      fill(detail, duelDetail(board, duel)).scrollIntoView({ block: "nearest" });
    };
    return h("td", h(`button.${verdict}`, { title: duel.sentence, onclick: choose }, h("i", VERDICTS[verdict]), !dense && gapIn(measure)(found.difference)));
  };
  const top = (standing) => h("th", { scope: "col" }, board.crowded ? h("span.upright", standing.name) : chip(standing.entry));
  const side = (standing) => h("th", { scope: "row" }, h("span.name", h("span", standing.name), !board.crowded && chip(standing.entry)));
  const table = h(dense ? "table.matrix.dense" : "table.matrix",
    h("tr", h("td"), played.map(top)),
    played.map((row) => h("tr", side(row), played.map((column) => cell(row, column)))));
  return [
    pills(Object.fromEntries(offered.map((each) => [each, titleOf(board, each)])), name, pick("measure")),
    h("p.quiet.reading", dense ? "Choose a cell to see its test." : `The row's ${measure.label} less the column's; ${measure.higher_is_better ? "higher" : "lower"} is better.`),
    h("div.scroll", table),
    shown.length > played.length && h("p.quiet.reading", `The first ${played.length} are shown. sixtries compare has every pair.`),
    detail,
  ];
}

function duelDetail(board, duel) {
  const name = (entry) => board.standings.find((standing) => standing.entry === entry).name;
  const rows = Object.entries(duel.measures).map(([name, each]) =>
    h(each.p_corrected < 0.05 ? "tr.strong" : "tr",
      h("td", titleOf(board, name)), h("td.n", gapIn(board.measures[name])(each.difference)),
      h("td.n", each.ci ? gapRange(each.ci, board.measures[name]) : "-"), h("td.n", writtenP(each.p_corrected))));
  return [
    board.crowded && h("p.strong", `${name(duel.a)} against ${name(duel.b)}`),
    h("p", duel.sentence),
    duel.notes.map((note) => h("p.warning", note)),
    h("table.plain",
      h("tr", h("th", counted(duel.secrets, "secret")), h("th.n", board.crowded ? "First less second" : [chip(duel.a), " − ", chip(duel.b)]), h("th.n", "95% interval"), h("th.n", "Holm's p")),
      rows),
  ];
}
