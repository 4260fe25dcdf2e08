import sliceAnsi from "slice-ansi";
import stringWidth from "string-width";
import { inert } from "../support/text.ts";

/** In a row, the place for the terminal's own cursor. pi's components use the same mark. */
export const CURSOR_MARKER = "\x1b_pi:c\x07";

const STYLE = /(\x1b\[[\d;:]*m|\x1b_pi:c\x07)/g;
/** Characters that are one cell wide and never join another. Most rows hold nothing else. */
const NARROW =
  /^[ -~\u00a0-\u00ac\u00ae-\u02ff\u2010-\u2027\u2190-\u2193\u203a\u2500-\u25fc\u2713\u2800-\u28ff]*$/;

let segmenter: Intl.Segmenter | undefined;

export function graphemes(text: string): string[] {
  if (NARROW.test(text)) return text.split("");
  segmenter ??= new Intl.Segmenter();
  // The segmenter slows down quadratically on long input, so it gets a window at a time.
  const found: string[] = [];
  for (let at = 0; at < text.length; ) {
    const some = Array.from(segmenter.segment(text.slice(at, at + 512)), ({ segment }) => segment);
    if (at + 512 < text.length) some.length = Math.max(1, some.length - 2);
    at += some.join("").length;
    found.push(...some);
  }
  return found;
}

export const unstyled = (text: string): string => text.replace(STYLE, "");

/** The width of text that needs no look at Unicode's tables; `undefined` for any other. */
export function narrowWidth(text: string): number | undefined {
  const plain = unstyled(text);
  return NARROW.test(plain) ? plain.length : undefined;
}

export function visibleWidth(text: string): number {
  return narrowWidth(text) ?? stringWidth(unstyled(text));
}

/** Text from a user, a model or a file, made safe to draw. */
export const displayable = (text: string): string => inert(text).replaceAll("\t", "    ");

export const oneLine = (text: string): string =>
  inert(text.slice(0, 1000).replace(/\s+/g, " ").trim());

/** Text from an extension: its colours and cursor stay, links become their text, and nothing else is obeyed. */
export function styledOnly(text: string): string {
  const parts = String(text)
    .replace(/\x1b\]8;[^\x07\x1b]*(\x07|\x1b\\)/g, "")
    .split(STYLE);
  return parts.map((part, at) => (at % 2 ? part : displayable(part))).join("");
}

export function sliceByColumn(row: string, start: number, length: number): string {
  return length > 0 ? sliceAnsi(row.replace(CURSOR_MARKER, ""), start, start + length) : "";
}

export function padToWidth(row: string, width: number): string {
  return row + " ".repeat(Math.max(0, width - visibleWidth(row)));
}

export function truncateToWidth(row: string, width: number, ellipsis = "…", pad = false): string {
  const mark = visibleWidth(ellipsis) <= width ? ellipsis : "";
  const fitted =
    visibleWidth(row) <= width ? row : sliceByColumn(row, 0, width - visibleWidth(mark)) + mark;
  return pad ? padToWidth(fitted, width) : fitted;
}

/**
 * Where each row of a line of plain text ends. A row ends after a space or beside a wide character if it can, and a
 * space may hang one cell over the edge.
 */
export function rowEnds(line: string, width: number, byWord = true): number[] {
  const ends: number[] = [];
  let [position, used, breakAt, usedAtBreak] = [0, 0, 0, 0];
  for (const grapheme of line.length * 2 <= width ? [] : graphemes(line)) {
    const cells = grapheme < "\x7f" && grapheme.length === 1 ? 1 : visibleWidth(grapheme);
    if (cells > 1 || !byWord) [breakAt, usedAtBreak] = [position, used];
    while (used > 0 && used + cells > width + Number(byWord && grapheme === " ")) {
      if (usedAtBreak === 0) [breakAt, usedAtBreak] = [position, used];
      ends.push(breakAt);
      [used, usedAtBreak] = [used - usedAtBreak, 0];
    }
    position += grapheme.length;
    used += cells;
    if (grapheme === " " || cells > 1) [breakAt, usedAtBreak] = [position, used];
  }
  return [...ends, line.length];
}

/** Breaks styled text into rows, each of which carries its own styles. */
export function wrap(text: string, width: number, byWord = true): string[] {
  const rows: string[] = [];
  let styles: string[] = [];
  for (const line of text.split("\n")) {
    const parts = line.split(STYLE);
    const ends = rowEnds(unstyled(line), Math.max(1, width), byWord);
    let [row, position, next] = [styles.join(""), 0, 0];
    const finish = (): void => {
      rows.push(
        (byWord ? row.replace(/ ((?:\x1b\[[\d;:]*m)*)$/, "$1") : row) +
          (styles.length > 0 ? "\x1b[0m" : ""),
      );
      row = styles.join("");
    };
    for (let [at, part] of parts.entries()) {
      if (at % 2 && part !== CURSOR_MARKER) styles = withStyle(styles, part);
      for (; at % 2 === 0 && position + part.length > (ends[next] ?? 0); next++) {
        const count = (ends[next] ?? 0) - position;
        row += part.slice(0, count);
        [part, position] = [part.slice(count), position + count];
        finish();
      }
      row += part;
      if (at % 2 === 0) position += part.length;
    }
    finish();
  }
  return rows;
}

const CLOSERS: Record<string, RegExp> = {
  0: /./,
  22: /^[12]m/,
  23: /^3m/,
  24: /^4[m:]/,
  27: /^7m/,
  29: /^9m/,
  39: /^[39]\d/,
  49: /^(4\d|10\d)/,
};

function withStyle(open: string[], code: string): string[] {
  const closes = CLOSERS[code.slice(2, -1) || "0"];
  return closes
    ? open.filter((one) => !closes.test(one.slice(2)))
    : [...open.filter((one) => one !== code), code];
}
