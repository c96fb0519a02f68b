// Riddles: how high each entry climbs against what that takes, and how it fares on each rung.

const hasRungs = (board) => board.standings.some((standing) => standing.rungs);

/** The axis of a leaderboard that goes by the rung: the first is at 1, and the ladder ends half a step out. */
const rungAxis = (board) => board.ranked_by !== "rung" ? {} : {
  domain: [0.5, board.themes.length + 0.5], ticks: d3.range(1, board.themes.length + 1), tickFormat: (rung) => board.themes[rung - 1],
};

function rungCharts(board) {
  const caption = board.ranked_by === "rung" ? "The rung that it solves half the time, as letters x lies." : "The share that it solves.";
  const against = (id, units, better) => ({
    id, title: `${measureName(board)} against ${id}`, caption: `${caption} Upper left is stronger and ${better}.`, wide: board.crowded,
    draw: (board, played, width) => costChart(board, played, width, { units, up: rungAxis(board) }),
  });
  return [
    against("tokens", ["tokens"], "briefer"),
    against("cost", ["dollars"], "cheaper"),
    { id: "rungs", title: "Rung by rung", draw: rungChart, wide: true,
      caption: "The share solved, and under it the tokens a riddle; choose one to see its riddles." },
  ];
}

const briefly = (count) => (count < 1000 ? fixed(count, 0) : d3.format(count < 1e5 ? ".2~s" : ".3~s")(count));

function rungChart(board, played, width) {
  const cells = played.flatMap((standing) => Object.entries(standing.rungs).map(([column, own]) => {
    const told = [`${standing.entry} on ${column}: ${whole(own.solved)} of ${whole(own.riddles)} solved`];
    if (own.solved_ci) told.push(`95% interval ${own.solved_ci.map(percent).join(" to ")}`);
    if (own.cut_off_rate) told.push(`${percent(own.cut_off_rate)} cut off at the token limit`);
    const tokens = own.tokens_per_game;
    return {
      standing, column, size: own.solved_rate, figure: percent(own.solved_rate) + (own.cut_off_rate ? "*" : ""),
      note: !standing.model ? null : tokens == null ? "?" : width < 600 ? briefly(tokens) : SPENT.tokens(tokens),
      title: told.join("\n"), href: address("games", { entry: standing.entry, theme: column }),
    };
  }));
  const columns = board.themes.filter((rung) => cells.some(({ column }) => column === rung));
  const notes = [cells.some(({ figure }) => figure.endsWith("*")) && "* Some replies were cut off at the token limit.", cells.some(({ note }) => note === "?") && "? The tokens are unknown."];
  return shadedRows(played, columns, cells, width, { axis: "Rung: letters x lies", tone: "var(--green)", more: "more solved", most: 1, notes });
}
