// The reader's place, which outlasts an update: what is open, scrolled, focused and selected.
// An update makes new elements, so each is found again by its path from <main>.

const CONTEXT = 80; // characters on either side of selected text, which tell it from its like

/** Draw again, and put the reader's place back unless the address has changed meanwhile. */
async function keepingPlace(draw) {
  const hash = document.body.dataset.shown;
  const [folds, ...others] = [keptFolds(), keptScrolling(), keptFocus(), keptSelection(), keptTop()];
  await draw();
  folds();
  if (hash === location.hash) others.forEach((restore) => restore?.());
}

/** What tells a node from its siblings, though rows come, go and change their order. */
function markOf(node) {
  if (!(node instanceof Element)) return node.nodeName;
  const link = node.matches("tr, li") ? node.querySelector("a") : node;
  return [node.nodeName, !node.matches("tr") && node.classList[0], node.id, node.dataset.key, link?.getAttribute("href")].join();
}

const childrenMarked = (parent, mark) => [...parent.childNodes].filter((child) => markOf(child) === mark);

/** A function that gives this node, or the one that has taken its place, or else undefined. */
function tracked(node) {
  const [main, path] = [$("main"), []];
  for (let each = node; each !== main; each = each.parentNode) {
    path.unshift([markOf(each), childrenMarked(each.parentNode, markOf(each)).indexOf(each)]);
  }
  return () => (node.isConnected ? node : path.reduce((parent, [mark, n]) => parent && childrenMarked(parent, mark)[n], main));
}

function keptFolds() {
  const folds = [...document.querySelectorAll("main details")].map((fold) => [tracked(fold), fold.open]);
  return () => {
    for (const [find, open] of folds) {
      const fold = find();
      if (!fold || fold.open === open) continue;
      fold.open = open;
      fold.dispatchEvent(new Event("toggle")); // at once, since that makes the folds within it
    }
  };
}

function keptScrolling() {
  const moved = [...document.querySelectorAll("main > :not([hidden]) :not(svg *)")].filter((box) => box.scrollLeft || box.scrollTop);
  const boxes = moved.map((box) => [tracked(box), box.scrollLeft, box.scrollTop]);
  return () => boxes.forEach(([find, left, top]) => find()?.scrollTo(left, top));
}

function keptFocus() {
  const focused = document.activeElement;
  if (!$("main").contains(focused)) return null;
  const find = tracked(focused);
  return () => find()?.focus({ preventScroll: true });
}

/** What the reader has selected or focused, or else the first line in sight, stays where it is. */
function keptTop() {
  if (!scrollY) return null;
  const held = [getSelection().anchorNode?.parentElement, document.activeElement].filter((each) => each?.matches("main *"));
  const lines = document.querySelectorAll("main > :not([hidden]) :is(h1, h2, h3, h4, p, tr, li, summary)");
  const inSight = ({ top }) => top > 0 && top < innerHeight;
  const line = [...held, ...lines].find((each) => !each.closest(".moves > .move, .moves > .between") && inSight(each.getBoundingClientRect())); // those stick to the window
  const [find, top, scroll] = [line && tracked(line), line?.getBoundingClientRect().top, scrollY];
  return () => {
    const found = find?.();
    scrollTo(scrollX, found ? scrollY + found.getBoundingClientRect().top - top : scroll);
  };
}

/** Selected text is looked for by its words. If those have changed, what stands in their place is selected. */
function keptSelection() {
  const selection = getSelection();
  const range = selection.rangeCount > 0 && !selection.isCollapsed && selection.getRangeAt(0);
  const view = $(`#${current.view}-view`);
  if (!range || !view?.contains(range.commonAncestorContainer)) return null;
  const before = new Range();
  before.setStart(view, 0);
  before.setEnd(range.startContainer, range.startOffset);
  const [words, start, text] = [String(range), String(before).length, view.textContent];
  const ends = [[range.startContainer, range.startOffset], [range.endContainer, range.endOffset]].map(([node, offset]) => [tracked(node), offset]);
  return () => {
    if (String(range) === words) return;
    const at = sameWords(text, start, words, view.textContent);
    const points = at == null
      ? ends.map(([find, offset]) => [find(), Math.min(offset, find()?.length ?? find()?.childNodes.length)])
      : [pointAt(view, at, 1), pointAt(view, at + words.length, 0)];
    if (points.every(([node]) => node)) selection.setBaseAndExtent(...points.flat());
  };
}

/** Where `words`, which stood at `start` in `old`, stand in `text` amid the most of the same; or undefined. */
function sameWords(old, start, words, text) {
  const places = [];
  for (let at = text.indexOf(words); words && at >= 0; at = text.indexOf(words, at + 1)) places.push(at);
  const agreed = (at, from, step) => d3.range(CONTEXT).find((n) => old[start + from + n * step] !== text[at + from + n * step]) ?? CONTEXT;
  const fit = (at) => agreed(at, -1, -1) + agreed(at, words.length, 1);
  const likely = places.map((at) => ({ at, fit: fit(at) })).filter((each) => each.fit + words.length >= CONTEXT / 4);
  return d3.least(likely, (a, b) => b.fit - a.fit || Math.abs(a.at - start) - Math.abs(b.at - start))?.at;
}

/** The text node and offset after so many characters. That node has at least `ahead` more. */
function pointAt(root, characters, ahead) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  let left = characters;
  while (walker.nextNode() && walker.currentNode.length < left + ahead) left -= walker.currentNode.length;
  return [walker.currentNode, left];
}

/** Draw in turn, but wait out a click, a drag or an open menu, which no new element could take over. */
async function whenAtRest(draw) {
  const busy = CSS.supports("selector(:open)") ? "main :active, main select:open" : "main :active";
  while ($(busy)) await new Promise((done) => setTimeout(done, 100));
  await inTurn(draw);
}
