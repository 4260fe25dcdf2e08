import type { Token, Tokens } from "marked";
import { inert } from "../../support/text.ts";
import { unstyled, visibleWidth, wrap } from "../../terminal/text.ts";
import { theme } from "../theme.ts";
import { Highlighter } from "./highlight.ts";
import { marked, styleInline } from "./inline.ts";
import { MarkdownSplitter, type Piece } from "./split.ts";
import { tableRows } from "./table.ts";

/** The parser is quadratic on some input, so text longer than any real paragraph is shown as it is. */
const LONGEST_PARSED = 10_000;
/** Only this much of an unfinished piece is drawn again with each frame. */
const PREVIEW = { characters: 2000, tableRows: 12 };

/** Turns Markdown into rows as it arrives: those that have settled once, and the unfinished rest on request. */
export class MarkdownStream {
  private readonly splitter = new MarkdownSplitter();
  private highlighter = new Highlighter("");

  advance(text: string, isWhole: boolean, width: number): string[] {
    return this.splitter.advance(text, isWhole).flatMap((piece) => this.rowsOf(piece, width, true));
  }

  preview(text: string, width: number): string[] {
    return this.splitter
      .preview(text)
      .flatMap((piece) => this.rowsOf(shortened(piece), width, false));
  }

  private rowsOf(piece: Piece, fullWidth: number, isSettled: boolean): string[] {
    if (piece.kind === "blank") return [""];
    const margin = " ".repeat(Math.min(piece.indent, fullWidth >> 2));
    const width = fullWidth - margin.length;
    if (piece.kind === "fence") {
      if (isSettled) this.highlighter = new Highlighter(piece.language);
      return [
        margin +
          theme.fg("mdCodeBlockBorder", `\`\`\`${piece.language.slice(0, Math.max(0, width - 3))}`),
      ];
    }
    if (piece.kind === "code") {
      const hanging = " ".repeat(Math.min(piece.text.search(/\S|$/), width >> 2));
      const code = this.highlighter.line(inert(piece.text.slice(hanging.length)), isSettled);
      return wrap(code, width - hanging.length, false).map((row) => margin + hanging + row);
    }
    const source = inert(piece.lines.join("\n"));
    return (
      piece.kind === "table" ? blockRows(source, width, true) : proseRows(source, piece, width)
    ).map((row) => margin + row);
  }
}

export function markdownRows(text: string, width: number): string[] {
  return new MarkdownStream().advance(text, true, width);
}

function shortened(piece: Piece): Piece {
  if (piece.kind === "table")
    return {
      ...piece,
      lines: [...piece.lines.slice(0, 2), ...piece.lines.slice(2).slice(-PREVIEW.tableRows)],
    };
  if (piece.kind === "prose")
    return { ...piece, lines: piece.lines.map((line) => line.slice(-PREVIEW.characters)) };
  return piece.kind === "code" ? { ...piece, text: piece.text.slice(-PREVIEW.characters) } : piece;
}

function proseRows(
  source: string,
  { marker, quotes, indent }: Extract<Piece, { kind: "prose" }>,
  width: number,
): string[] {
  const [box = "", tick] = (marker && /^\[([ xX])\] /.exec(source)) || [];
  const sign = tick
    ? tick === " "
      ? "[ ]"
      : "[x]"
    : /\d/.test(marker)
      ? marker
      : indent > 0
        ? "◦"
        : "•";
  const bullet = marker && `${theme.fg("mdListBullet", sign)} `;
  const bars = theme.fg("mdQuoteBorder", "│ ".repeat(Math.min(quotes, width >> 3)));
  const rows = blockRows(source.slice(box.length), width - visibleWidth(bars + bullet));
  return (rows.length > 0 ? rows : [""]).map((row, at) => {
    return (
      bars +
      (at === 0 ? bullet : " ".repeat(visibleWidth(bullet))) +
      (quotes ? theme.fg("mdQuote", row) : row)
    );
  });
}

function blockRows(source: string, width: number, isTable = false): string[] {
  if (source.length > LONGEST_PARSED && !isTable) return wrap(source, width);
  return marked.lexer(source).flatMap((token: Token) => {
    if (token.type === "table") return tableRows(token as Tokens.Table, width);
    if (token.type === "hr")
      return [theme.fg("mdHr", "─".repeat(Math.max(0, Math.min(width, 40))))];
    if (token.type === "paragraph") return wrap(styleInline(token.tokens ?? []), width);
    if (token.type !== "heading") return token.raw.trim() ? wrap(token.raw.trimEnd(), width) : [];
    const title = theme.bold(unstyled(styleInline(token.tokens ?? [])));
    return wrap(
      token.depth > 2
        ? title
        : theme.fg("mdHeading", token.depth === 1 ? theme.underline(title) : title),
      width,
    );
  });
}
