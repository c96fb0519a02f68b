// The paired tests behind a leaderboard's places.

const VERDICTS = { better: "▲", worse: "▼", cannot_tell: "≈" };
const gapIn = ({ unit }) => (value) => (unit === "share" ? `${signed(value * 100, 1)}%` : signed(value));
const gapRange = (ci, measure) => keptApart(ci, measure.unit === "share" ? 0.001 : 0.01).map(gapIn(measure)).join(" to ");
const writtenP = (p) => (p < 0.001 ? "<0.001" : fixed(p, 3));

/** The test of two entries as `a` less `b`, whichever of them stands higher. */
function duelOf(board, a, b) {
  const duel = board.comparisons.find((each) => (each.a === a && each.b === b) || (each.a === b && each.b === a));
  if (!duel || duel.a === a) return duel;
  const turned = (each) => ({ ...each, difference: -each.difference, ci: each.ci && [-each.ci[1], -each.ci[0]] });
  return { ...duel, a, b, measures: Object.fromEntries(Object.entries(duel.measures).map(([name, each]) => [name, turned(each)])) };
}

/** A cell's figure and its mark are of one measure, which the reader picks. */
function duelTable(board, played) {
  if (!board.comparisons.length) return "it takes two entries that played the same secrets.";
  const offered = Object.keys(board.measures).filter((name) => board.comparisons.some((duel) => duel.measures[name]));
  const name = offered.includes(picked.measure) ? picked.measure : board.ranked_by;
  const measure = board.measures[name];
  const open = (picked.duel && duelOf(board, ...picked.duel)) ?? board.comparisons[0];
  const detail = h("div.duel", { "aria-live": "polite" }, duelDetail(board, open));
  const cell = (row, column) => {
    const duel = duelOf(board, row.entry, column.entry);
    const found = duel?.measures[name];
    if (!found) return h("td.quiet", duel && { title: "Not measured for both" }, duel && "n/a");
    const verdict = found.p_corrected >= 0.05 ? "cannot_tell" : found.difference > 0 === measure.higher_is_better ? "better" : "worse";
    const choose = () => {
      picked.duel = [duel.a, duel.b];
      fill(detail, duelDetail(board, duel));
    };
    return h("td", h(`button.${verdict}`, { title: duel.sentence, onclick: choose }, h("i", VERDICTS[verdict]), gapIn(measure)(found.difference)));
  };
  const head = (standing) => h("th", chip(standing.entry));
  const table = h("table.matrix",
    h("tr", h("td"), played.map(head)),
    played.map((row) => h("tr", head(row), played.map((column) => cell(row, column)))));
  return [
    pills(Object.fromEntries(offered.map((each) => [each, titleOf(board, each)])), name, pick("measure")),
    h("p.quiet.reading", `The row's ${measure.label} less the column's; ${measure.higher_is_better ? "higher" : "lower"} is better.`),
    h("div.scroll", table),
    detail,
  ];
}

function duelDetail(board, duel) {
  const rows = Object.entries(duel.measures).map(([name, each]) =>
    h(each.p_corrected < 0.05 ? "tr.strong" : "tr",
      h("td", titleOf(board, name)), h("td.n", gapIn(board.measures[name])(each.difference)),
      h("td.n", each.ci ? gapRange(each.ci, board.measures[name]) : "-"), h("td.n", writtenP(each.p_corrected))));
  return [
    h("p", duel.sentence),
    duel.notes.map((note) => h("p.warning", note)),
    h("table.plain",
      h("tr", h("th", counted(duel.secrets, "secret")), h("th.n", chip(duel.a), " − ", chip(duel.b)), h("th.n", "95% interval"), h("th.n", "Holm's p")),
      rows),
  ];
}
