import { graphemes, rowEnds, visibleWidth } from "../../terminal/text.ts";
import { markCursor } from "../render.tsx";

export interface Row {
  start: number;
  text: string;
}

/** A tab is drawn as one cell, so that a position in a row is a position in the text. */
export function layOut(text: string, width: number): Row[] {
  let start = 0;
  return text
    .replaceAll("\t", " ")
    .split("\n")
    .flatMap((line) => {
      const ends = rowEnds(line, Math.max(1, width));
      const rows = ends.map((end, at) => ({
        start: start + (ends[at - 1] ?? 0),
        text: line.slice(ends[at - 1] ?? 0, end),
      }));
      start += line.length + 1;
      return rows;
    });
}

export const rowOf = (rows: Row[], cursor: number): number =>
  rows.findLastIndex(({ start }) => start <= cursor);

export function columnOf(rows: Row[], cursor: number): number {
  const { start = 0, text = "" } = rows[rowOf(rows, cursor)] ?? {};
  return visibleWidth(text.slice(0, cursor - start));
}

/** The position in a row that is nearest to a column. */
export function positionAt(rows: Row[], index: number, column: number): number {
  const { start = 0, text = "" } = rows[index] ?? {};
  const isWrapped = rows[index + 1]?.start === start + text.length;
  let [position, used] = [start, 0];
  for (const grapheme of graphemes(text).slice(0, isWrapped ? -1 : undefined)) {
    used += visibleWidth(grapheme);
    if (used > column) break;
    position += grapheme.length;
  }
  return position;
}

export function withCursor(text: string, at: number): string {
  const [cell = ""] = graphemes(text.slice(at, at + 64));
  return text.slice(0, at) + markCursor(cell || " ") + text.slice(at + cell.length);
}
