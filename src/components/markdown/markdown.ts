import { inert } from "../../support/text.ts";
import { fitted, truncateToWidth } from "../../terminal/text.ts";
import { look } from "../look.ts";
import { theme } from "../theme.ts";
import { type Figure, figureRows, gather } from "./figures.ts";
import { Highlighter } from "./highlight.ts";
import { parsedRows, proseRows } from "./prose.ts";
import { MarkdownSplitter, type Piece } from "./split.ts";

/** Only this much of an unfinished piece is drawn again with each frame. */
const PREVIEW = { characters: 2000, tableRows: 12 };

/**
 * Turns Markdown into rows as it arrives: those that have settled once, and the unfinished rest on
 * request. A line of code is one row however long it is. Only if the terminal wraps it itself does
 * it copy as one line.
 */
export class MarkdownStream {
  private readonly splitter = new MarkdownSplitter();
  private highlighter = new Highlighter("");
  private figure: Figure | undefined;

  advance(text: string, isWhole: boolean, width: number): string[] {
    const { ready, open } = gather(this.splitter.advance(text, isWhole), this.figure);
    if (open && isWhole) ready.push(open);
    this.figure = isWhole ? undefined : open;
    return ready.flatMap((piece) => this.rowsOf(piece, width, true));
  }

  preview(text: string, width: number): string[] {
    const { ready, open } = gather(this.splitter.preview(text), this.figure);
    if (open) ready.push(open);
    return ready.flatMap((piece) => this.rowsOf(shortened(piece), width, false));
  }

  private rowsOf(piece: Piece | Figure, width: number, isSettled: boolean): string[] {
    if (piece.kind === "blank") return [""];

    const margin = marginOf(piece.indent, width);
    const room = width - margin.length;
    if (piece.kind !== "figure") {
      return this.contentOf(piece, room, isSettled).map((row) => margin + row);
    }

    const drawn = figureRows(piece, room, isSettled)?.map((row) => margin + row);
    return drawn ?? piece.pieces.flatMap((part) => this.rowsOf(part, width, isSettled));
  }

  private contentOf(
    piece: Exclude<Piece, { kind: "blank" }>,
    width: number,
    isSettled: boolean,
  ): string[] {
    switch (piece.kind) {
      case "fence":
        if (isSettled) this.highlighter = new Highlighter(piece.language);
        return labelRows(piece.language, width);
      case "code":
        return [look.codeIndent + this.highlighter.line(inert(piece.text), isSettled)];
      case "table":
        return parsedRows(inert(piece.lines.join("\n")), width);
      case "prose":
        return proseRows(piece, width);
    }
  }
}

/** Every row fits. */
export function markdownRows(text: string, width: number): string[] {
  return new MarkdownStream().advance(text, true, width).flatMap((row) => fitted(row, width));
}

/** A margin takes at most a quarter of the width. */
function marginOf(indent: number, width: number): string {
  return " ".repeat(Math.min(indent, Math.floor(width / 4)));
}

/** A code block is set off by its indentation, under the name of its language. */
function labelRows(language: string, width: number): string[] {
  if (!language) return [];
  return [theme.fg("muted", truncateToWidth(language, width))];
}

function shortened(piece: Piece | Figure): Piece | Figure {
  switch (piece.kind) {
    case "table": {
      const header = piece.lines.slice(0, 2);
      const latest = piece.lines.slice(2).slice(-PREVIEW.tableRows);
      return { ...piece, lines: [...header, ...latest] };
    }
    case "prose":
      return { ...piece, lines: piece.lines.map((line) => line.slice(-PREVIEW.characters)) };
    case "code":
      return { ...piece, text: piece.text.slice(-PREVIEW.characters) };
    default:
      return piece;
  }
}
