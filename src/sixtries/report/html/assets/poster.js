// The leaderboard as one picture to post: all its rows, at the same size on any screen.

const POSTER = { width: 900, name: 56, figure: 400, bar: [494, 730], success: 826, row: 25, head: 42 }; // pixels

function poster(board, markup) {
  const rows = board.standings.filter(({ places }) => places);
  const [score, interval] = [(s) => s[board.ranked_by], (s) => s[`${board.ranked_by}_ci`]];
  const ends = [board.par, ...rows.flatMap((s) => [score(s), ...(interval(s) ?? [])])].filter((end) => end != null);
  const x = d3.scaleLinear([d3.min(ends) - 0.1, d3.max(ends) + 0.1], POSTER.bar);
  const [quiet, right] = [{ fill: "var(--quiet)" }, { "text-anchor": "end" }];
  const room = POSTER.figure - POSTER.name - 12 - d3.max(rows, ({ figure }) => textWidth(figure, 13, 700));
  let y = POSTER.head;
  const drawn = rows.map((standing) => {
    const name = inLines(standing.name, room, 13, 700);
    const tags = standing.tags.length ? inLines(standing.tags.join("; "), room, 11) : [];
    const [upper, lower] = [13 * LEADING * name.length, 11 * LEADING * tags.length];
    const [top, height] = [y, Math.max(POSTER.row, upper + lower + 9)];
    const [middle, colour] = [top + height / 2, colourOf(standing)];
    y += height;
    return [
      shape("rect", { y: top, width: POSTER.width, height: 1, fill: "var(--line)" }),
      lettering([standing.place], 0, middle, { ...quiet, "font-weight": 700 }),
      lettering(name, POSTER.name, middle - lower / 2, { "font-size": 13, "font-weight": 700 }),
      tags.length > 0 && lettering(tags, POSTER.name, middle + upper / 2, { ...quiet, "font-size": 11 }),
      lettering([standing.figure], POSTER.figure, middle, { ...right, "font-size": 13, "font-weight": 700 }),
      lettering([standing.range], POSTER.figure + 8, middle, quiet),
      interval(standing) && shape("rect", { x: x(interval(standing)[0]), width: x(interval(standing)[1]) - x(interval(standing)[0]), y: middle - 3, height: 6, rx: 3, fill: colour, "fill-opacity": 0.35 }),
      score(standing) != null && shape("circle", { cx: x(score(standing)), cy: middle, r: 4.5, stroke: colour, "stroke-width": 1.5, fill: standing.provisional ? "var(--card)" : colour }),
      lettering([standing.success], POSTER.success, middle, right),
      lettering([whole(standing.played)], POSTER.width, middle, { ...right, ...quiet }),
    ];
  });
  const upright = (at, paint) => shape("line", { x1: x(at), x2: x(at), y1: POSTER.head, y2: y, ...paint });
  const head = (text, at, anchor, line = 0) => lettering([text], at, POSTER.head - 12 - 16 * line, { ...quiet, "font-size": 11, "text-anchor": anchor });
  const { ticks = x.ticks(5), tickFormat = x.tickFormat(5, board.measures[board.ranked_by]?.unit === "share" ? "%" : undefined) } = rungAxis(board);
  const picture = sheet(POSTER.width, y,
    head("Place", 0), head("Player", POSTER.name), head(measureName(board), POSTER.figure, "end"), head("95% interval", POSTER.figure + 8),
    head(titleOf(board, board.success), POSTER.success, "end"), head(`${capitalised(board.kind)}s`, POSTER.width, "end"),
    ticks.filter((tick) => x(tick) >= POSTER.bar[0] && x(tick) <= POSTER.bar[1]).map((tick) => [head(tickFormat(tick), x(tick), "middle"), upright(tick, { stroke: "var(--line)" })]),
    board.par != null && [head(`par ${fixed(board.par)}`, x(board.par), "middle", 1), upright(board.par, { stroke: "var(--quiet)", "stroke-dasharray": "3 4" })],
    drawn);
  const captions = [`${board.title}, ${board.order}`, board.shared].filter(Boolean).join(". ");
  return { title: markup.querySelector("h1").textContent, captions: [captions], picture, key: board.footnotes };
}
