// Charts with a row for each entry under named columns. They fit any width, and never cut a name short.
// A cell has its `standing`, `column`, `size` and `figure`, and perhaps a `note`, `colour`, `title` and `href`.

const MOST_WITH_BARS = 8; // entries; more get a line of shaded cells each
const NAME_ROOM = { least: 104, most: 280 }; // pixels; with less, a name stands over its row
const WIDEST_CELL = 170;
const FULL_SHADE = 0.3; // at the least, so that a chart of small figures stays pale

/** Few entries get a bar for each cell. Options are those of `shadedRows`. */
function barRows(standings, columns, cells, width, options = {}) {
  if (standings.length > MOST_WITH_BARS) return shadedRows(standings, columns, cells, width, options);
  const most = Math.max(0.1, d3.max(cells, (cell) => cell.size) ?? 0);
  const draw = (cell, { x, y, width, height }) => {
    const tall = ((height - 20) * cell.size) / most;
    return {
      mark: shape("rect", { x: x + 2, y: y + height - tall, width: width - 4, height: tall, rx: 2, fill: cell.colour ?? colourOf(cell.standing) }),
      figure: lettering([cell.figure], x + width / 2, y + height - tall - 8, { fill: cell.figure === "0.00" ? "var(--faint)" : null }),
    };
  };
  const ground = ({ x, y, width, height }) => shape("rect", { x, y: y + height, width, height: 1, fill: "var(--line)" });
  return rowChart(standings, columns, cells, width, { ...options, rowHeight: Math.max(58, 130 / standings.length), draw, ground });
}

/** Cells in a `tone` that is stronger for `more`. One whose size is null was not measured. */
function shadedRows(standings, columns, cells, width, { tone = "var(--link)", more = "more", most, notes = [], ...options } = {}) {
  const depth = d3.scalePow([0, most ?? Math.max(FULL_SHADE, d3.max(cells, (cell) => cell.size) ?? 0)], [0, 0.6]).exponent(most ? 1 : 0.7);
  const box = ({ x, y, width, height }, paint) => shape("rect", { x: x + 1, y: y + 1, width: width - 2, height: height - 2, rx: 4, ...paint });
  const draw = (cell, place) => {
    const [x, y] = [place.x + place.width / 2, place.y + place.height / 2];
    if (cell.size == null) return { mark: shape("g", { class: "unmeasured" }, lettering(["n/a"], x, y, { fill: "var(--quiet)" })) };
    const paint = box(place, { fill: cell.colour ?? tone, "fill-opacity": depth(cell.size) });
    if (!cell.note) return { mark: paint, figure: lettering([cell.figure], x, y) };
    return {
      mark: [paint, lettering([cell.note], x, y + 7, { "font-size": 10, class: "note" })],
      figure: lettering([cell.figure], x, y - 6, { "font-weight": 700 }),
    };
  };
  const rowHeight = cells.some((cell) => cell.note) ? 36 : 24;
  return [
    rowChart(standings, columns, cells, width, { ...options, rowHeight, draw, ground: (place) => box(place, { fill: "var(--sunk)" }) }),
    h("p.legend", h("span", `A stronger colour is ${more}.`), notes.map((note) => note && h("span", note))),
  ];
}

/** The columns' heads come again after each screenful, and columns that do not fit go on below. */
function rowChart(standings, columns, cells, width, { axis, rowHeight, draw, ground }) {
  const words = [...columns.flatMap((column) => column.split(/\s/)), ...cells.flatMap((cell) => [cell.figure ?? "", cell.note ?? ""])];
  const narrowest = 6 + d3.max(new Set(words), (word) => textWidth(word, 11));
  const longest = 10 + d3.max(standings, ({ name }) => textWidth(name));
  const spare = Math.min(longest, NAME_ROOM.most, width - narrowest * columns.length, 0.5 * width);
  const margin = spare >= Math.min(longest, NAME_ROOM.least) ? spare : 0;
  const across = Math.min(columns.length, Math.max(1, Math.floor((width - margin + 0.5) / narrowest)));
  const step = Math.min(WIDEST_CELL, (width - margin) / across);
  const found = d3.index(cells, (cell) => cell.standing, (cell) => cell.column);
  const [heads, names, marks, figures] = [[], [], [], []];
  const link = ({ href, title }, drawn) => (href ? shape("a", { href }, shape("title", {}, title), drawn) : drawn);
  let y = 0;

  function addHeads(block) {
    const lines = block.map((column) => column.split("\n").flatMap((line) => inLines(line, step - 4, 11)));
    if (axis) heads.push(lettering([axis], margin + (step * block.length) / 2, (y += 16) - 8));
    y += 6 + 11 * LEADING * d3.max(lines, (own) => own.length);
    heads.push(lines.map((own, n) => lettering(own, margin + step * (n + 0.5), y - 4 - (11 * LEADING * own.length) / 2, { "font-size": 11, "font-weight": 600 })));
  }

  function addRow(standing, block) {
    const lines = inLines(standing.name, (margin || width) - 9);
    const tall = 12 * LEADING * lines.length + 4;
    const height = margin ? Math.max(rowHeight, tall) : rowHeight;
    if (margin) names.push(lettering(lines, margin - 8, y + height / 2, { "text-anchor": "end" }));
    else names.push(lettering(lines, 1, (y += tall + 2) - tall / 2));
    block.forEach((column, n) => {
      const [place, cell] = [{ x: margin + step * n, y, width: step, height }, found.get(standing)?.get(column)];
      marks.push(ground(place));
      if (!cell) return;
      const { mark, figure } = draw(cell, place);
      marks.push(link(cell, mark));
      if (figure) figures.push(link(cell, figure));
    });
    y += height;
  }

  for (const start of d3.range(0, columns.length, across)) {
    const block = columns.slice(start, start + across);
    standings.forEach((standing, row) => {
      if (row % (onPhone() ? FOLD.phone : FOLD.desktop) === 0) (y += y ? 10 : 0), addHeads(block);
      addRow(standing, block);
    });
  }
  const centred = { "text-anchor": "middle", "font-size": 11 };
  return sheet(width, y + 2,
    shape("g", { ...centred, class: "heads", fill: "var(--quiet)" }, heads), shape("g", { class: "names" }, names),
    shape("g", centred, marks), shape("g", { ...centred, class: "figures" }, figures));
}
