import { graphemes, rowEnds, visibleWidth } from "../../terminal/text.ts";
import { markCursor } from "../render.tsx";

export interface Row {
  /** Where it starts in the whole text. */
  start: number;
  text: string;
}

const LONGEST_GRAPHEME = 64;

/** A tab is drawn as one cell, so that a position in a row is a position in the text. */
export function layOut(text: string, width: number): Row[] {
  const rows: Row[] = [];
  let lineStart = 0;

  for (const line of text.replaceAll("\t", " ").split("\n")) {
    let from = 0;
    for (const end of rowEnds(line, Math.max(1, width))) {
      rows.push({ start: lineStart + from, text: line.slice(from, end) });
      from = end;
    }
    lineStart += line.length + 1;
  }
  return rows;
}

export function rowOf(rows: Row[], cursor: number): number {
  return rows.findLastIndex(({ start }) => start <= cursor);
}

export function columnOf(rows: Row[], cursor: number): number {
  const { start = 0, text = "" } = rows[rowOf(rows, cursor)] ?? {};
  return visibleWidth(text.slice(0, cursor - start));
}

/** The position in a row that is nearest to a column. */
export function positionAt(rows: Row[], index: number, column: number): number {
  const { start = 0, text = "" } = rows[index] ?? {};
  const passable = graphemes(text);
  // The end of a wrapped row is the start of the next one.
  const isWrapped = rows[index + 1]?.start === start + text.length;
  if (isWrapped) passable.pop();

  let position = start;
  let cellsUsed = 0;
  for (const grapheme of passable) {
    cellsUsed += visibleWidth(grapheme);
    if (cellsUsed > column) break;
    position += grapheme.length;
  }
  return position;
}

export function withCursor(text: string, position: number): string {
  const [cell = ""] = graphemes(text.slice(position, position + LONGEST_GRAPHEME));
  const before = text.slice(0, position);
  const after = text.slice(position + cell.length);
  return before + markCursor(cell || " ") + after;
}
