// Seeing apart from thinking: the picture that a model was shown, beside what it said it read there.

const looksAt = ({ play }, { steps: [first, last] }) => play.looks.filter(({ step }) => step >= first && step <= last);
const picture = ({ png }) => h("img.picture", { src: `data:image/png;base64,${png}`, alt: "The picture that the model was shown" });

function misread({ letters, colours }) {
  return [letters.length > 0 && counted(letters.length, "letter"), colours.length > 0 && counted(colours.length, "colour")].filter(Boolean).join(" and ");
}

const misreadTag = (look) => misread(look) !== "" && h("span.tag.lost", `misread ${misread(look)}`);

function lookView(look, side) {
  const shown = side.steps?.[look.step - 1].asked.messages.at(-1).pictures.at(-1);
  const at = (wrong, row, why) => marking(wrong.filter(([number]) => number === row).map(([, place]) => place), why);
  const rows = look.read.map(([word, feedback], n) => {
    const length = [...look.shown[n][0]].length;
    const letters = [...word, ...Array(length).fill(" ")].slice(0, length).join("");
    return tiles(letters, feedback, "medium", side.game, { ...at(look.colours, n, "misread colour"), ...at(look.letters, n, "misread letter") });
  });
  const unread = look.shown.length - look.read.length - look.unparsed;
  const unparsed = look.unparsed > 0 && `What it wrote of ${counted(look.unparsed, "row")} could not be parsed.`;
  const fit = { "true true": "Its guess fits what it read, and the board.", "true false": "Its guess fits what it read but not the board: a fault of seeing.",
    "false true": "Its guess fits the board, though not what it read.", "false false": "Its guess fits neither what it read nor the board." };
  const told = !rows.length ? [unparsed || "It did not say what it read."] : [
    misread(look) ? `It misread ${misread(look)}.` : "It misread nothing.",
    unparsed,
    unread > 0 && `It left out ${counted(unread, "row")}.`,
    fit[`${look.fits_read} ${look.fits_shown}`],
  ];
  return h("div.look",
    shown && h("div", h("h3", "What it saw"), picture(shown)),
    rows.length > 0 && h("div", h("h3", "What it read"), h("div.rows", rows)),
    h("p", told.filter(Boolean).join(" ")));
}

function seeingChart(board, played, width) {
  const readers = played.filter((standing) => standing.seeing);
  if (!readers.length) return null;
  const shares = (seen) => ({
    "rows\nread": [seen.rows_read, seen.rows], "letters\nmisread": [seen.misread_letters, seen.tiles], "colours\nmisread": [seen.misread_colours, seen.tiles],
    "guess\nfits": [seen.fit_what_it_read, seen.guesses],
  });
  const bars = readers.flatMap((standing) => Object.entries(shares(standing.seeing)).map(([column, [part, all]]) =>
    ({ standing, column, size: all ? part / all : 0, figure: all ? `${fixed((100 * part) / all, 0)}%` : "n/a" })));
  return barRows(readers, [...new Set(bars.map((bar) => bar.column))], bars, width);
}
