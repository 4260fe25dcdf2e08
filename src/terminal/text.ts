import sliceAnsi from "slice-ansi";
import stringWidth from "string-width";
import { inert } from "../support/text.ts";
import { isSimple, simpleWidth } from "./simple-text.ts";

/** In a row, the place for the terminal's own cursor. pi's components use the same mark. */
export const CURSOR_MARKER = "\x1b_pi:c\x07";

/** A style, a link's edge or a mark. Splitting at it gives text and codes in turn. */
const CODE = /(\x1b\[[\d;:]*m|\x1b\]8;;[!-~]*\x07|\x1b_pi(?::c|nk:\w+)\x07)/g;
const LINK_START = "\x1b]8;;";
const LINK_END = `${LINK_START}\x07`;
const LINK_CODE = /\x1b\]8;[^\x07\x1b]*(\x07|\x1b\\)/g;
const LAST_SPACE = / ((?:\x1b\[[\d;:]*m)*)$/;
const RESET = "\x1b[0m";

/** The segmenter slows down quadratically on long input, so it gets this much at a time. */
const SEGMENTED_AT_ONCE = 512;

let segmenter: Intl.Segmenter | undefined;

export function graphemes(text: string): string[] {
  if (isSimple(text)) return text.split("");

  segmenter ??= new Intl.Segmenter();
  const found: string[] = [];
  let start = 0;
  while (start < text.length) {
    const end = start + SEGMENTED_AT_ONCE;
    const some = Array.from(segmenter.segment(text.slice(start, end)), ({ segment }) => segment);
    // The cut may have fallen inside a grapheme, so the last two are read again.
    if (end < text.length) some.length = Math.max(1, some.length - 2);

    found.push(...some);
    start += some.join("").length;
  }
  return found;
}

export function unstyled(text: string): string {
  return text.replace(CODE, "");
}

export function visibleWidth(text: string): number {
  const plain = unstyled(text);
  return simpleWidth(plain) ?? stringWidth(plain);
}

/** Text from a user, a model or a file, made safe to draw. */
export function displayable(text: string): string {
  return inert(text).replaceAll("\t", "    ");
}

export function oneLine(text: string): string {
  return inert(text.slice(0, 1000).replace(/\s+/g, " ").trim());
}

/** Whether the part at this index, of text that was split at `CODE`, is a code. */
function isCodeAt(index: number): boolean {
  return index % 2 === 1;
}

/**
 * Text from an extension: its colours and cursor stay, links become their text, and nothing else is
 * obeyed.
 */
export function styledOnly(text: string): string {
  const parts = String(text).replace(LINK_CODE, "").split(CODE);
  return parts.map((part, index) => (isCodeAt(index) ? part : displayable(part))).join("");
}

export function sliceByColumn(row: string, start: number, length: number): string {
  return length > 0 ? sliceAnsi(row.replace(CURSOR_MARKER, ""), start, start + length) : "";
}

/** Makes text a link. Only a web address is taken, in the form that has no control characters. */
export function hyperlink(text: string, address: string): string {
  const href = URL.parse(address)?.href ?? "";
  if (!/^https?:[!-~]+$/.test(href)) return text;
  return `${LINK_START}${href}\x07${text}${LINK_END}`;
}

/** Paints the characters from `start` up to `end` of a styled row, which keeps its own styles. */
export function restyle(
  row: string,
  start: number,
  end: number,
  paint: (text: string) => string,
): string {
  let position = 0;
  const parts = row.split(CODE).map((part, index) => {
    if (isCodeAt(index)) return part;

    const from = Math.max(0, start - position);
    const to = Math.max(from, end - position);
    position += part.length;
    return part.slice(0, from) + paint(part.slice(from, to)) + part.slice(to);
  });
  return parts.join("");
}

export function padToWidth(row: string, width: number): string {
  return row + " ".repeat(Math.max(0, width - visibleWidth(row)));
}

export function truncateToWidth(row: string, width: number, ellipsis = "…", pad = false): string {
  const fits = visibleWidth(row) <= width;
  const shown = fits ? row : cutShort(row, width, ellipsis);
  return pad ? padToWidth(shown, width) : shown;
}

function cutShort(row: string, width: number, ellipsis: string): string {
  const room = width - visibleWidth(ellipsis);
  if (room < 0) return sliceByColumn(row, 0, width);
  return sliceByColumn(row, 0, room) + ellipsis;
}

function graphemeWidth(grapheme: string): number {
  if (grapheme.length === 1 && grapheme < "\x7f") return 1;
  return visibleWidth(grapheme);
}

/**
 * Where each row of a line of plain text ends. A row ends after a space or beside a wide character
 * if it can, and a space may hang one cell over the edge.
 */
export function rowEnds(line: string, width: number, byWord = true): number[] {
  const fitsEvenIfWide = line.length * 2 <= width;
  if (fitsEvenIfWide) return [line.length];

  const ends: number[] = [];
  let position = 0;
  let cellsUsed = 0;
  const lastBreak = { position: 0, cellsUsed: 0 };
  const allowBreakHere = (): void => {
    lastBreak.position = position;
    lastBreak.cellsUsed = cellsUsed;
  };

  for (const grapheme of graphemes(line)) {
    const cells = graphemeWidth(grapheme);
    const isWide = cells > 1;
    const isSpace = grapheme === " ";
    const limit = byWord && isSpace ? width + 1 : width;
    if (isWide || !byWord) allowBreakHere();

    while (cellsUsed > 0 && cellsUsed + cells > limit) {
      const wordFillsRow = lastBreak.cellsUsed === 0;
      if (wordFillsRow) allowBreakHere();
      ends.push(lastBreak.position);
      cellsUsed -= lastBreak.cellsUsed;
      lastBreak.cellsUsed = 0;
    }

    position += grapheme.length;
    cellsUsed += cells;
    if (isSpace || isWide) allowBreakHere();
  }

  ends.push(line.length);
  return ends;
}

/** Breaks styled text into rows, each of which carries its own styles. */
export function wrap(text: string, width: number, byWord = true): string[] {
  const builder = new RowBuilder(byWord);
  for (const line of text.split("\n")) {
    builder.addLine(line, rowEnds(unstyled(line), Math.max(1, width), byWord));
  }
  return builder.rows;
}

/** A row as the terminal would wrap it. */
export function fitted(row: string, width: number): string[] {
  if (visibleWidth(row) <= width) return [row];
  return wrap(row, width, false);
}

/** Closes the open styles at the end of each row, and opens them again on the next. */
class RowBuilder {
  readonly rows: string[] = [];
  private row = "";
  private styles: string[] = [];
  private link = "";

  constructor(private readonly dropsLastSpace: boolean) {}

  /** `ends` are positions in the line without its codes. */
  addLine(line: string, ends: number[]): void {
    let position = 0;
    let rowIndex = 0;

    for (const [index, part] of line.split(CODE).entries()) {
      if (isCodeAt(index)) {
        this.addCode(part);
        continue;
      }

      let rest = part;
      let room = (ends[rowIndex] ?? 0) - position;
      while (rest.length > room) {
        this.row += rest.slice(0, room);
        this.endRow();
        rest = rest.slice(room);
        position += room;
        rowIndex++;
        room = (ends[rowIndex] ?? 0) - position;
      }
      this.row += rest;
      position += rest.length;
    }

    this.endRow();
  }

  private addCode(code: string): void {
    if (code.startsWith(LINK_START)) this.link = code === LINK_END ? "" : code;
    else if (code.endsWith("m")) this.styles = withStyle(this.styles, code);
    this.row += code;
  }

  private endRow(): void {
    let { row } = this;
    if (this.dropsLastSpace) row = row.replace(LAST_SPACE, "$1");
    if (this.link) row += LINK_END;
    if (this.styles.length > 0) row += RESET;

    this.rows.push(row);
    this.row = this.styles.join("") + this.link;
  }
}

/** For each code that ends styles, what those styles start with after `ESC [`. */
const CLOSERS = new Map([
  ["0", /./], // Every style
  ["22", /^[12]m/], // Bold and faint
  ["23", /^3m/], // Italic
  ["24", /^4[m:]/], // Underline
  ["27", /^7m/], // Inverse
  ["29", /^9m/], // Strikethrough
  ["39", /^[39]\d/], // The text's colour
  ["49", /^(4\d|10\d)/], // The background
]);

/** The styles that are open once `code` has been obeyed. */
function withStyle(open: string[], code: string): string[] {
  const closed = CLOSERS.get(code.slice(2, -1) || "0");
  if (closed) return open.filter((style) => !closed.test(style.slice(2)));
  return [...open.filter((style) => style !== code), code];
}
