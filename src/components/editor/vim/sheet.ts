// The draft as vim sees it: a row of cells, each a grapheme or a folded paste.
import { graphemes } from "../../../terminal/text.ts";
import { type Draft, PLACEHOLDER } from "../state.ts";

export type Cells = readonly string[];

export interface Sheet {
  cells: Cells;
  /** The cursor's cell. */
  at: number;
}

/** `to` is the first cell past it. Whole lines leave out their last line break. */
export interface Span {
  from: number;
  to: number;
  isLines?: boolean;
}

const AROUND_PLACEHOLDERS = new RegExp(`(${PLACEHOLDER.source})`);

function cellsOf(text: string): string[] {
  const parts = text.split(AROUND_PLACEHOLDERS);
  return parts.flatMap((part, index) => (index % 2 === 1 ? part : graphemes(part)));
}

export function sheetOf({ text, cursor }: Draft): Sheet {
  return { cells: cellsOf(text), at: cellsOf(text.slice(0, cursor)).length };
}

export function draftOf({ cells, at }: Sheet): Draft {
  return { text: cells.join(""), cursor: cells.slice(0, at).join("").length };
}

export function lineStart(cells: Cells, at: number): number {
  return at === 0 ? 0 : cells.lastIndexOf("\n", at - 1) + 1;
}

export function lineEnd(cells: Cells, at: number): number {
  const end = cells.indexOf("\n", at);
  return end < 0 ? cells.length : end;
}

export function isBlank(cell: string | undefined): boolean {
  return cell === " " || cell === "\t";
}

/** The first place from `from` on, either way, at which `goesOn` fails. */
export function skip(from: number, step: 1 | -1, goesOn: (at: number) => boolean): number {
  let at = from;
  while (at >= 0 && goesOn(at)) at += step;
  return at;
}

/** Where a line's text starts, after its indentation. */
export function textStart(cells: Cells, at: number): number {
  return skip(lineStart(cells, at), 1, (index) => isBlank(cells[index]));
}

export function linesAround(cells: Cells, one: number, other: number): Span {
  const from = lineStart(cells, Math.min(one, other));
  return { from, to: lineEnd(cells, Math.max(one, other)), isLines: true };
}

/** Outside insert mode, the cursor is on a character unless its line has none. */
export function onCharacter({ cells, at }: Sheet): Sheet {
  const isPastLine = at === lineEnd(cells, at) && at > lineStart(cells, at);
  return { cells, at: isPastLine ? at - 1 : at };
}
