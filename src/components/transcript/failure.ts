// Which lines of a failed command's output are shown. The cause is seldom at the very end.
import { displayable, truncateToWidth, wrap } from "../../terminal/text.ts";
import { type Paint, theme } from "../theme.ts";
import { moreLines } from "./call.tsx";

/** A compiler's, a runtime's or an assertion's own words. */
const ERROR_MESSAGE =
  /(?:Error|Exception)(?: \[\w+\])?:|\b(?:error|fatal|ERROR)\b(?: \w+\d+)?[:[](?! test\w* \()|panic(?:ked at|:)|^E {2,}\S|^\s*\d+:\d+ +error /;
/** Where a test runner names a test that failed. */
const FAILED_TEST = /^[\s-]*(?:FAIL(?:ED)?\b|not ok\b|[✗✖✕×] |ERROR: test\w* \()/;
/** A test that passed may have an error in its name. */
const PASSED_TEST = /^\s*(?:[✓✔√]|ok\b|PASS\b)/;
/** What an assertion got or wanted, but not the legend of its diff. */
const VALUE =
  /^\s*(?:[+-] (?!actual|expected|received)|(?:expected|received|actual|left|right): )/i;

const LINES_AFTER_ERROR = 3;
const VALUES = { within: 20, most: 4 };
const ROWS_FOR_A_LINE = 6;
/** Only this much of a line is searched. */
const LONGEST_SEARCHED = 500;

const asCause: Paint = (text) => theme.fg("error", text);

function tells(line: string, pattern: RegExp): boolean {
  const start = line.slice(0, LONGEST_SEARCHED);
  return pattern.test(start) && !PASSED_TEST.test(start);
}

function findLine(lines: string[], pattern: RegExp): number {
  return lines.findIndex((line) => tells(line, pattern));
}

/** For the whole of an output: every failed test and every error stands out. */
export function withCauses(paint: Paint): Paint {
  return (line) => {
    const isCause = tells(line, FAILED_TEST) || tells(line, ERROR_MESSAGE);
    return isCause ? asCause(line) : paint(line);
  };
}

/** A line in full, unless it is far longer than any message. */
function wholeRows(line: string, paint: Paint, width: number): string[] {
  const start = displayable(line.slice(0, 2 * ROWS_FOR_A_LINE * width));
  const rows = wrap(paint(start), width);
  if (rows.length <= ROWS_FOR_A_LINE) return rows;

  const last = truncateToWidth(`${rows[ROWS_FOR_A_LINE - 1]}…`, width);
  return [...rows.slice(0, ROWS_FOR_A_LINE - 1), last];
}

function range(from: number, to: number): number[] {
  return Array.from({ length: Math.max(0, to - from) }, (_, step) => from + step);
}

function valuesAfter(lines: string[], error: number): number[] {
  const near = range(error + 1, Math.min(lines.length, error + VALUES.within));
  return near.filter((index) => tells(lines[index] ?? "", VALUE)).slice(0, VALUES.most);
}

/** The first failed test, the first error and what explains it, and the last `tail` lines. */
export function failureRows(lines: string[], tail: number, paint: Paint, width: number): string[] {
  const error = findLine(lines, ERROR_MESSAGE);
  const causes = [findLine(lines, FAILED_TEST), error].filter((index) => index >= 0);
  const explained = causes.at(-1) ?? lines.length;

  const shown = new Set([
    ...causes,
    ...range(explained, Math.min(lines.length, explained + 1 + LINES_AFTER_ERROR)),
    ...valuesAfter(lines, explained),
    ...range(Math.max(0, lines.length - tail), lines.length),
  ]);

  const rowsOf = (index: number): string[] =>
    wholeRows(lines[index] ?? "", causes.includes(index) ? asCause : paint, width);

  const rows: string[] = [];
  let next = 0;
  for (const index of [...shown].sort((a, b) => a - b)) {
    const hidden = index - next;
    // One line is not hidden, as saying so would take its place.
    if (hidden === 1) rows.push(...rowsOf(next));
    if (hidden > 1) {
      rows.push(truncateToWidth(moreLines(hidden, next === 0 ? "earlier" : "more"), width));
    }
    rows.push(...rowsOf(index));
    next = index + 1;
  }
  return rows;
}
