// Saving a picture as a file that stands alone: with its title, its key and its colours written out.

const EDGE = 20; // pixels, around the file's contents
const NARROWEST_FILE = 420;

/** `contents` gives a `picture`, with its `title`, its `captions` and the lines of its `key`. */
function saveButtons(name, contents) {
  const button = (kind) =>
    h("button", { title: `Save this as ${kind.toUpperCase()}`, onclick: () => save(name, contents(), kind).catch(fail) }, kind.toUpperCase());
  return h("span.save", button("svg"), button("png"));
}

function chartFile(board, card) {
  const said = (selector) => [...card.querySelectorAll(selector)].map((each) => [...each.childNodes].map((part) => part.textContent).join(each.matches("span") ? ": " : ""));
  return {
    title: card.querySelector("h2").textContent,
    captions: [[board.title, board.shared].filter(Boolean).join(". "), ...said("figcaption").map((text) => text.replace(/; choose[^.]*/, "")), ...said(".findings li")],
    picture: card.querySelector(".frame svg").cloneNode(true),
    key: said(".legend > span, small.warning"),
  };
}

function standalone({ title, captions, picture, key }) {
  const [room, tall] = [Math.max(NARROWEST_FILE, +picture.getAttribute("width")), +picture.getAttribute("height")];
  let y = EDGE;
  const paragraph = (text, size, attributes) => {
    const lines = inLines(text, 0.97 * room, size, attributes["font-weight"]);
    const height = LEADING * size * lines.length + 4;
    return lettering(lines, EDGE, (y += height) - height / 2, { "font-size": size, ...attributes });
  };
  const quiet = (text) => paragraph(text, 12, { fill: "var(--quiet)" });
  const head = [paragraph(title, 18, { "font-weight": 700 }), captions.map(quiet)];
  for (const name of ["style", "class", "font-family"]) picture.removeAttribute(name);
  picture.querySelector("style")?.remove();
  for (const link of picture.querySelectorAll("a")) link.replaceWith(...link.childNodes);
  d3.select(picture).attr("x", EDGE).attr("y", y + 10).attr("font-size", 12).attr("overflow", "visible");
  y += tall + 18;
  const foot = [...key, `Made by ${$("meta[name=generator]").content}`].map(quiet);
  const size = [room + 2 * EDGE, Math.ceil(y + EDGE)];
  const made = sheet(...size, shape("rect", { width: size[0], height: size[1], fill: "var(--card)" }), head, picture, foot);
  // Its colours are the theme's, which only a part of the page has.
  const stage = document.body.appendChild(h("div", { hidden: true }, made));
  const painted = d3.cross([made, ...made.querySelectorAll("*")], ["fill", "stroke"]).filter(([part, paint]) => part.hasAttribute(paint));
  const colours = painted.map(([part, paint]) => getComputedStyle(part)[paint]);
  stage.remove();
  painted.forEach(([part, paint], n) => part.setAttribute(paint, colours[n]));
  d3.select(made).attr("style", null).attr("font-family", "Helvetica, Arial, sans-serif");
  return { markup: new XMLSerializer().serializeToString(made), size };
}

async function save(name, contents, kind) {
  const { markup, size } = standalone(contents);
  let href = `data:image/svg+xml,${encodeURIComponent(markup)}`;
  if (kind === "png") {
    const picture = h("img", { src: href });
    await picture.decode();
    const scale = Math.min(3, 16000 / d3.max(size)); // sharp enough to print, within what a canvas holds
    const canvas = h("canvas", { width: Math.round(scale * size[0]), height: Math.round(scale * size[1]) });
    canvas.getContext("2d").drawImage(picture, 0, 0, canvas.width, canvas.height);
    href = canvas.toDataURL();
  }
  h("a", { href, download: `${name}.${kind}` }).click();
}
