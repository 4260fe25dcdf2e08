// Text objects, such as `iw` and `a(`.
import { runEdge } from "./motions.ts";
import { type Cells, isBlank, lineEnd, lineStart, type Sheet, type Span, skip } from "./sheet.ts";

/** Each pair, and then any other name for it. */
const BRACKETS = ["()b", "[]", "{}B", "<>"];
const QUOTES = ['"', "'", "`"];

/** With the blanks after it or, failing those, before it. */
function withBlanks(cells: Cells, { from, to }: Span): Span {
  const isBlankAt = (at: number): boolean => isBlank(cells[at]);
  if (isBlankAt(to)) return { from, to: skip(to, 1, isBlankAt) };
  return { from: skip(from - 1, -1, isBlankAt) + 1, to };
}

function word({ cells, at }: Sheet, isBig: boolean, isAround: boolean): Span | undefined {
  if (at === lineEnd(cells, at)) return { from: at, to: at };

  const from = runEdge(cells, at, -1, isBig);
  const to = runEdge(cells, at, 1, isBig) + 1;
  if (!isAround) return { from, to };
  if (!isBlank(cells[at])) return withBlanks(cells, { from, to });
  return to < lineEnd(cells, at) ? { from, to: runEdge(cells, to, 1, isBig) + 1 } : undefined;
}

/** The quotes around the cursor, or else the next ones on its line. */
function quoted({ cells, at }: Sheet, quote: string, isAround: boolean): Span | undefined {
  const start = lineStart(cells, at);
  const marks = cells
    .slice(start, lineEnd(cells, at))
    .flatMap((cell, index) => (cell === quote ? start + index : []))
    .filter((index) => cells[index - 1] !== "\\");

  const next = marks.findIndex((mark) => mark >= at);
  const opening = marks[next] === at ? next - (next % 2) : Math.max(0, next - 1);
  const [open, close] = marks.slice(opening);
  if (next < 0 || open === undefined || close === undefined) return undefined;
  if (!isAround) return { from: open + 1, to: close };
  return withBlanks(cells, { from: open, to: close + 1 });
}

/** The first `wanted` that no `partner` on the way has used up; -1 if there is none. */
function unmatched(cells: Cells, from: number, step: 1 | -1, wanted = "", partner = ""): number {
  let depth = 0;
  for (let at = from; at >= 0 && at < cells.length; at += step) {
    if (cells[at] === partner) depth++;
    if (cells[at] === wanted) depth--;
    if (depth < 0) return at;
  }
  return -1;
}

/** The brackets around the cursor, or else the next ones. */
function bracketed({ cells, at }: Sheet, pair: string, isAround: boolean): Span | undefined {
  const [left = "", right] = pair;
  const around = unmatched(cells, cells[at] === right ? at - 1 : at, -1, left, right);
  const open = around < 0 ? cells.indexOf(left, at) : around;
  const close = unmatched(cells, open + 1, 1, right, left);
  if (open < 0 || close < 0) return undefined;
  if (isAround) return { from: open, to: close + 1 };

  const lastLine = lineStart(cells, close);
  const isBlock = cells[open + 1] === "\n" && cells.slice(lastLine, close).every(isBlank);
  if (isBlock && lastLine > open + 2) return { from: open + 2, to: lastLine - 1, isLines: true };
  return { from: open + 1, to: close };
}

export function objectAt(sheet: Sheet, keys: string): Span | undefined {
  const isAround = keys.startsWith("a");
  const name = keys.slice(1);
  if (name === "w" || name === "W") return word(sheet, name === "W", isAround);
  if (QUOTES.includes(name)) return quoted(sheet, name, isAround);

  const pair = BRACKETS.find((names) => names.includes(name));
  return pair ? bracketed(sheet, pair, isAround) : undefined;
}
