// Text that is selected with the mouse. It is held by its place in the transcript, so it stays put
// through scrolling and streaming.
import { graphemes, restyle, unstyled, visibleWidth } from "../../terminal/text.ts";
import { theme } from "../theme.ts";
import { isBefore, type Place, WRAPPED } from "./viewport.ts";

export interface Cell extends Place {
  column: number;
}

export interface Selection {
  /** Where the button went down. */
  anchor: Cell;
  head: Cell;
  /** What each end grows to. */
  unit: "cell" | "word" | "row";
}

/** A row, and the indexes in its plain text between which it is selected. */
export interface SelectedRow {
  text: string;
  start: number;
  end: number;
}

/** A path or an address counts as one word, without the punctuation that follows it. */
const WORD = /[^\s"'`()[\]{}<>,;│]*[^\s"'`()[\]{}<>,;│.:]/g;
/** The bars beside a prompt and a failure, and the cells of a picture. */
const DECORATION = /^[▌▎]|\u{10eeee}\p{M}?/gu;

export function endsOf({ anchor, head }: Selection): [first: Cell, last: Cell] {
  const isBackward = isSameRow(anchor, head) ? head.column < anchor.column : isBefore(head, anchor);
  return isBackward ? [head, anchor] : [anchor, head];
}

export function isSameRow(place: Place, other: Place): boolean {
  return place.block === other.block && place.row === other.row;
}

/** `undefined` for a row outside the selection. */
export function selectedIn(
  text: string,
  place: Place,
  selection: Selection,
): SelectedRow | undefined {
  const [first, last] = endsOf(selection);
  if (isBefore(place, first) || isBefore(last, place)) return undefined;

  const plain = unstyled(text);
  const around = ({ column }: Cell) => unitAt(plain, column, selection.unit);
  return {
    text,
    start: isSameRow(place, first) ? around(first).start : 0,
    end: isSameRow(place, last) ? around(last).end : plain.length,
  };
}

export function highlighted({ text, start, end }: SelectedRow): string {
  return restyle(text, start, end, theme.inverse);
}

/** Without the margin that the rows share. A line of code that was wrapped is one line again. */
export function copiedText(rows: SelectedRow[]): string {
  const lines: Omit<SelectedRow, "end">[] = [];
  for (const { text, start, end } of rows) {
    const plain = unstyled(text).slice(0, end);
    const above = lines.at(-1);
    if (above && text.startsWith(WRAPPED)) above.text += plain;
    else lines.push({ start, text: plain.replace(DECORATION, (art) => " ".repeat(art.length)) });
  }

  const indents = lines.map(({ text }) => text.search(/\S/)).filter((indent) => indent >= 0);
  const margin = indents.reduce((least, indent) => Math.min(least, indent), Infinity);
  const kept = lines.map(({ text, start }) => text.slice(Math.max(margin, start)).trimEnd());
  return kept.join("\n").replace(/^\n+/, "").trimEnd();
}

function unitAt(plain: string, column: number, unit: Selection["unit"]) {
  if (unit === "row") return { start: 0, end: plain.length };

  const cell = graphemeAt(plain, column);
  if (unit === "cell") return cell;

  const words = [...plain.matchAll(WORD)].map(({ index, 0: word }) => ({
    start: index,
    end: index + word.length,
  }));
  return words.find(({ start, end }) => start <= cell.start && cell.start < end) ?? cell;
}

function graphemeAt(plain: string, column: number): { start: number; end: number } {
  let start = 0;
  let cellsUsed = 0;
  for (const grapheme of graphemes(plain)) {
    cellsUsed += visibleWidth(grapheme);
    if (cellsUsed > column) return { start, end: start + grapheme.length };
    start += grapheme.length;
  }
  return { start, end: start };
}
