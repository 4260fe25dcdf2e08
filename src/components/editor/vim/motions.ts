import { kindOf } from "../motions.ts";
import { type Cells, lineEnd, lineStart, type Sheet, skip, textStart } from "./sheet.ts";

export interface Destination {
  to: number;
  /** What an operator takes: the cells before it, its own cell too, or whole lines. */
  takes: "before" | "through" | "lines";
}

/** `count` is 0 when none was typed. `undefined` means that the motion fails. */
type Motion = (sheet: Sheet, count: number) => Destination | undefined;
type Step = (cells: Cells, at: number, isBig: boolean) => number;

const before = (to: number): Destination => ({ to, takes: "before" });
const through = (to: number): Destination => ({ to, takes: "through" });
const lines = (to: number): Destination => ({ to, takes: "lines" });

/** A big word is anything between spaces. `undefined` past either end. */
function classAt(cells: Cells, at: number, isBig: boolean): string | undefined {
  const cell = cells[at];
  if (cell === undefined) return undefined;

  const kind = kindOf(cell);
  return isBig && kind !== "space" ? "letter" : kind;
}

/** The last cell, either way, of the run of one class that `at` is in. */
export function runEdge(cells: Cells, at: number, step: 1 | -1, isBig: boolean): number {
  const run = classAt(cells, at, isBig);
  const goesOn = (index: number): boolean =>
    index < cells.length && cells[index] !== "\n" && classAt(cells, index, isBig) === run;
  return skip(at + step, step, goesOn) - step;
}

function isSpace(cells: Cells, at: number): boolean {
  return classAt(cells, at, false) === "space";
}

/** An empty line counts as a word. */
function isGap(cells: Cells, at: number): boolean {
  return isSpace(cells, at) && !(cells[at] === "\n" && at === lineStart(cells, at));
}

const nextWord: Step = (cells, at, isBig) => {
  const wordEnd = isSpace(cells, at) ? at : runEdge(cells, at, 1, isBig);
  const next = skip(wordEnd + 1, 1, (index) => isGap(cells, index));
  return Math.min(cells.length, next);
};

const previousWord: Step = (cells, at, isBig) => {
  const last = skip(at - 1, -1, (index) => isGap(cells, index));
  if (last < 0 || isSpace(cells, last)) return Math.max(0, last);
  return runEdge(cells, last, -1, isBig);
};

const wordEnd: Step = (cells, at, isBig) => {
  const first = skip(at + 1, 1, (index) => isSpace(cells, index));
  return first < cells.length ? runEdge(cells, first, 1, isBig) : Math.max(at, cells.length - 1);
};

function repeated(step: Step, { cells, at }: Sheet, count: number, isBig: boolean): number {
  let to = at;
  for (let done = 0; done < count; done++) to = step(cells, to, isBig);
  return to;
}

function byWords(step: Step, isBig: boolean, taking: (to: number) => Destination): Motion {
  return (sheet, count) => taking(repeated(step, sheet, count || 1, isBig));
}

/** As `w` after an operator: it stops at the end of its last word's line, or for `c`, word. */
export function overWords(sheet: Sheet, count: number, isBig: boolean, isChange: boolean) {
  const { cells } = sheet;
  const last = repeated(nextWord, sheet, count - 1, isBig);
  const isOnEmptyLine = cells[sheet.at] === "\n";
  if (isOnEmptyLine && !isChange && count === 1) return lines(sheet.at);
  if (isChange && !isSpace(cells, sheet.at)) return through(runEdge(cells, last, 1, isBig));
  return before(Math.min(nextWord(cells, last, isBig), lineEnd(cells, last)));
}

function lineStarts(cells: Cells): number[] {
  return [0, ...cells.flatMap((cell, index) => (cell === "\n" ? index + 1 : []))];
}

function byLines(direction: 1 | -1): Motion {
  return ({ cells, at }, count) => {
    const starts = lineStarts(cells);
    const here = lineStart(cells, at);
    const wanted = starts.indexOf(here) + direction * (count || 1);
    const start = starts[Math.max(0, Math.min(starts.length - 1, wanted))] ?? 0;
    if (start === here) return undefined;
    return lines(Math.min(start + at - here, lineEnd(cells, start)));
  };
}

function toLine({ cells }: Sheet, number: number): Destination {
  return lines(textStart(cells, lineStarts(cells).slice(0, number).at(-1) ?? 0));
}

/** The start of the last of `count` lines, of which the cursor's is the first. */
export function lastOfLines(sheet: Sheet, count: number): number {
  const below = count > 1 ? byLines(1)(sheet, count - 1)?.to : undefined;
  return lineStart(sheet.cells, below ?? sheet.at);
}

export const MOTIONS = new Map<string, Motion>([
  ["h", ({ cells, at }, count) => before(Math.max(lineStart(cells, at), at - (count || 1)))],
  ["l", ({ cells, at }, count) => before(Math.min(lineEnd(cells, at), at + (count || 1)))],
  ["j", byLines(1)],
  ["k", byLines(-1)],
  ["0", ({ cells, at }) => before(lineStart(cells, at))],
  ["^", ({ cells, at }) => before(textStart(cells, at))],
  ["$", (sheet, count) => before(lineEnd(sheet.cells, lastOfLines(sheet, count)))],
  ["w", byWords(nextWord, false, before)],
  ["W", byWords(nextWord, true, before)],
  ["b", byWords(previousWord, false, before)],
  ["B", byWords(previousWord, true, before)],
  ["e", byWords(wordEnd, false, through)],
  ["E", byWords(wordEnd, true, through)],
  ["gg", (sheet, count) => toLine(sheet, count || 1)],
  ["G", (sheet, count) => toLine(sheet, count || Infinity)],
]);

/** `search` is f, F, t or T and a character. A repeat passes a match that it stands beside. */
export function found(sheet: Sheet, search: string, count: number, isRepeat: boolean) {
  const { cells, at } = sheet;
  const step = /^[ft]/.test(search) ? 1 : -1;
  const shortBy = /^[tT]/.test(search) ? step : 0;

  let left = count || 1;
  const first = at + step + (isRepeat && left === 1 ? shortBy : 0);
  const line = { start: lineStart(cells, at), end: lineEnd(cells, at) };
  for (let index = first; index >= line.start && index < line.end; index += step) {
    if (cells[index] === search.slice(1)) left--;
    if (left === 0) return step === 1 ? through(index - shortBy) : before(index - shortBy);
  }
  return undefined;
}
