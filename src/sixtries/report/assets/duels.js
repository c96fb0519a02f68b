// The paired tests behind a leaderboard's places.

const MEASURES = { win_rate: "Win rate", legal_rate: "Legal guesses", mean_score: "Score", adjusted_score: "Adjusted score" };
const VERDICTS = { better: "▲", worse: "▼", mixed: "±", cannot_tell: "≈" };

function duelTable(board, played) {
  if (!board.comparisons.length) return "it takes two entries that played the same secrets.";
  const duels = d3.index(board.comparisons, (duel) => duel.a, (duel) => duel.b);
  const detail = h("div.duel", { "aria-live": "polite" }, duelDetail(board.comparisons[0]));
  const cell = (row, column) => {
    const own = duels.get(row.entry)?.get(column.entry);
    const duel = own ?? duels.get(column.entry)?.get(row.entry);
    if (!duel) return h("td");
    const verdict = own ? duel.verdict : { better: "worse", worse: "better" }[duel.verdict] ?? duel.verdict;
    const gap = duel.measures[board.ranked_by].difference * (own ? 1 : -1);
    const choose = () => fill(detail, duelDetail(duel));
    return h("td", h(`button.${verdict}`, { title: duel.sentence, onclick: choose }, h("i", VERDICTS[verdict]), signed(gap)));
  };
  const head = (standing) => h("th", chip(standing.entry));
  const table = h("table.matrix",
    h("tr", h("td"), played.map(head)),
    played.map((row) => h("tr", head(row), played.map((column) => cell(row, column)))));
  return [h("div.scroll", table), detail];
}

function duelDetail(duel) {
  const rows = Object.entries(duel.measures).map(([name, each]) => {
    const rate = name.endsWith("_rate");
    const gap = (value) => (rate ? `${signed(value * 100, 1)}%` : signed(value));
    const p = each.p_corrected < 0.001 ? "<0.001" : fixed(each.p_corrected, 3);
    return h(each.p_corrected < 0.05 ? "tr.strong" : "tr",
      h("td", MEASURES[name]), h("td.n", gap(each.difference)), h("td.n", each.ci?.map(gap).join(" to ") ?? "-"), h("td.n", p));
  });
  return [
    h("p", duel.sentence),
    duel.notes.map((note) => h("p.warning", note)),
    h("table.plain",
      h("tr", h("th", counted(duel.secrets, "secret")), h("th.n", chip(duel.a), " − ", chip(duel.b)), h("th.n", "95% interval"), h("th.n", "Holm's p")),
      rows),
  ];
}
