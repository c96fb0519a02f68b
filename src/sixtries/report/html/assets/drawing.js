// What the charts that are laid out in pixels need: shapes, and text that is measured and wrapped.

const LEADING = 1.2; // of a line, in font sizes

/** An SVG element, as `h` makes one of HTML. */
function shape(tag, attributes = {}, ...children) {
  const made = document.createElementNS(d3.namespaces.svg, tag);
  for (const [key, value] of Object.entries(attributes)) if (value != null) made.setAttribute(key, value);
  return fill(made, ...children);
}

const sheet = (width, height, ...children) =>
  shape("svg", { width, height, viewBox: `0 0 ${width} ${height}`, "font-size": 12, fill: "currentColor", style: "display: block" }, ...children);

const ruler = h("canvas").getContext("2d");

function textWidth(text, size = 12, weight = 400) {
  ruler.font = `${weight} ${size}px ${getComputedStyle(document.body).fontFamily}`;
  return ruler.measureText(text).width;
}

/** Text as lines that fit in `room`, broken between its parts where it can be. Nothing is cut off. */
function inLines(text, room, size = 12, weight = 400) {
  const fits = (line) => textWidth(line.trimEnd(), size, weight) <= room;
  const parts = visible(text).split(/(?<=[\s\-_:/,])|(?=@)/).flatMap((part) => (fits(part) ? [part] : [...part]));
  const lines = [""];
  for (const part of parts) {
    if (lines.at(-1) && !fits(lines.at(-1) + part)) lines.push(part);
    else lines[lines.length - 1] += part;
  }
  return lines;
}

/** Lines of text whose middle is at `y`. */
function lettering(lines, x, y, attributes = {}) {
  const step = LEADING * (attributes["font-size"] ?? 12);
  const at = (n) => ({ x, y: y + step * (n - (lines.length - 1) / 2), dy: "0.35em" });
  if (lines.length === 1) return shape("text", { ...at(0), ...attributes }, lines[0]);
  return shape("text", attributes, lines.map((line, n) => shape("tspan", at(n), line)));
}
