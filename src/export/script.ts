// What runs in the page. It is the same for every session, and the page's policy names its hash. It
// reads the session from the document, and writes only numbers back.

const OUTLINE = `
const main = document.querySelector("main");
const outline = document.getElementById("outline");
/** The prompts and the branches' headings, in the page's order, each with its link. */
const stops = Array.from(outline.querySelectorAll("a:not(.leaves)"), (link) => {
  return { link, element: document.getElementById(link.hash.slice(1)) };
});

/** The last item that passes a test, in a list that has all such items first. */
function lastOf(items, passes) {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle])) low = middle + 1;
    else high = middle;
  }
  return items[low - 1];
}

function stopInView() {
  const readingLine = 80;
  return lastOf(stops, ({ element }) => element.getBoundingClientRect().top < readingLine);
}

function markPlace() {
  const link = (stopInView() ?? stops[0])?.link;
  outline.querySelector("[aria-current]")?.removeAttribute("aria-current");
  if (!link?.offsetHeight) return;

  link.setAttribute("aria-current", "location");
  reveal(link, outline);
}

/** Scrolls a box so that an element or a range is in its middle, unless it is in view already. */
function reveal(target, box) {
  const inner = target.getBoundingClientRect();
  const outer = box.getBoundingClientRect();
  if (inner.top < outer.top || inner.bottom > outer.bottom) {
    box.scrollTop += inner.top - outer.top - outer.height / 2;
  }
  if (inner.left < outer.left || inner.right > outer.right) {
    box.scrollLeft += inner.left - outer.left - outer.width / 3;
  }
}

addEventListener("scroll", markPlace);
outline.addEventListener("toggle", markPlace);
outline.addEventListener("click", () => outline.togglePopover?.(false));
markPlace();
`;

const SEARCH = String.raw`
const BLOCKS = "p, li, td, th, pre, summary, div, h1, h2, h3, h4, h5, h6, .fork, .label";
const MOST_MATCHES = 10000;
const TYPING_PAUSE_MS = 150;

const search = document.getElementById("search");
const field = search.querySelector("input");
const counter = search.querySelector("output");
let index;
let query = "";
let matches = [];
let current = 0;
let typing;

/** All the text as one string, so that a match may run across colours and styles. */
function buildIndex() {
  const stopsByElement = new Map(stops.map((stop) => [stop.element, stop]));
  const walker = document.createTreeWalker(main, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
  const pieces = [];
  let text = "";
  let stop;

  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (node instanceof Text) {
      pieces.push({ node, start: text.length, stop });
      text += node.data;
    } else if (node.matches(BLOCKS)) {
      stop = stopsByElement.get(node) ?? stop;
      text += "\0";
    }
  }
  return { text, pieces };
}

function findMatches() {
  index ??= buildIndex();
  const pattern = query.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&").replace(/\s+/g, "\\s+");
  const found = [];

  for (const { index: from, 0: text } of index.text.matchAll(new RegExp(pattern, "gi"))) {
    const to = from + text.length;
    const first = lastOf(index.pieces, ({ start }) => start <= from);
    const last = lastOf(index.pieces, ({ start }) => start < to);
    const range = new StaticRange({
      startContainer: first.node,
      startOffset: from - first.start,
      endContainer: last.node,
      endOffset: to - last.start,
    });
    found.push({ range, stop: first.stop });
    if (found.length === MOST_MATCHES) break;
  }
  return found;
}

/** Leaves in the list the prompts that have a match in or under them, each with its count. */
function filterOutline() {
  for (const { link } of stops) delete link.dataset.matches;
  for (const { stop } of matches) {
    if (stop) stop.link.dataset.matches = Number(stop.link.dataset.matches ?? 0) + 1;
  }
  outline.classList.toggle("filtered", query !== "");
}

function paint(name, some) {
  CSS.highlights?.set(name, new Highlight(...some.map(({ range }) => range)));
}

function runSearch() {
  clearTimeout(typing);
  query = field.value.trim();
  matches = query ? findMatches() : [];

  CSS.highlights?.clear();
  paint("match", matches);
  filterOutline();
  counter.value = query ? "No match" : "";
  goTo(0);
}

function goTo(number) {
  if (matches.length === 0) return;
  current = (number + matches.length) % matches.length;
  const more = matches.length === MOST_MATCHES ? "+" : "";
  counter.value = current + 1 + "/" + matches.length + more;
  paint("current", [matches[current]]);

  const { startContainer, startOffset, endContainer, endOffset } = matches[current].range;
  const range = new Range();
  range.setStart(startContainer, startOffset);
  range.setEnd(endContainer, endOffset);
  showRange(range);
}

function showRange(range) {
  const element = range.startContainer.parentElement;
  const fold = element.closest("details");
  if (fold) fold.open = true;

  // This first, as it has the browser lay out a section that was skipped.
  element.scrollIntoView({ block: "center" });
  const box = element.closest("pre, table");
  if (box) reveal(range, box);
  scrollBy(0, range.getBoundingClientRect().top - innerHeight / 3);
}

function step(direction) {
  if (field.value.trim() === query) goTo(current + direction);
  else runSearch();
}

field.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(runSearch, TYPING_PAUSE_MS);
});
field.addEventListener("keydown", ({ key, shiftKey, isComposing }) => {
  if (isComposing) return;
  if (key === "Enter") step(shiftKey ? -1 : 1);
  if (key === "Escape") {
    field.value = "";
    runSearch();
    field.blur();
  }
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === field) return;
  event.preventDefault();
  field.focus();
  field.select();
});
outline.addEventListener("click", ({ target }) => {
  const link = target.closest("a");
  const first = matches.findIndex(({ stop }) => stop?.link === link);
  // After the browser has followed the link.
  if (first >= 0) setTimeout(goTo, 0, first);
});
document.getElementById("previous").addEventListener("click", () => step(-1));
document.getElementById("next").addEventListener("click", () => step(1));
search.hidden = false;
`;

export const SCRIPT = OUTLINE + SEARCH;
