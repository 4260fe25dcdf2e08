import type { Token, Tokens } from "marked";
import { inert } from "../../support/text.ts";
import { unstyled, visibleWidth, wrap } from "../../terminal/text.ts";
import { theme } from "../theme.ts";
import { marked, styleInline } from "./inline.ts";
import type { ProsePiece } from "./split.ts";
import { tableRows } from "./table.ts";

/** The parser is quadratic on some input, so text longer than any real paragraph is not parsed. */
const LONGEST_PARSED = 10_000;
const LONGEST_RULE = 40;
const TASK_BOX = /^\[[ xX]\] /;

/** A paragraph, a heading or a list's item, behind its quotation bars and its bullet. */
export function proseRows(piece: ProsePiece, width: number): string[] {
  const { bullet, text } = splitBullet(piece);
  const barCount = Math.min(piece.quotes, Math.floor(width / 8));
  const bars = theme.fg("mdQuoteBorder", "│ ".repeat(barCount));

  const room = width - visibleWidth(bars + bullet);
  const rows = text.length > LONGEST_PARSED ? wrap(text, room) : parsedRows(text, room);
  if (rows.length === 0) rows.push("");

  return rows.map((row, index) => {
    const lead = index === 0 ? bullet : " ".repeat(visibleWidth(bullet));
    if (piece.quotes > 0) return bars + lead + theme.fg("mdQuote", row);
    return lead + row;
  });
}

/** The styled bullet of a list's item, and the text that follows it. A task's box is its bullet. */
function splitBullet(piece: ProsePiece): { bullet: string; text: string } {
  const source = inert(piece.lines.join("\n"));
  if (!piece.marker) return { bullet: "", text: source };

  const box = TASK_BOX.exec(source)?.[0] ?? "";
  const bullet = `${theme.fg("mdListBullet", signOf(piece, box))} `;
  return { bullet, text: source.slice(box.length) };
}

function signOf({ marker, indent }: ProsePiece, box: string): string {
  if (box) return box.trimEnd().toLowerCase();

  const isNumbered = /\d/.test(marker);
  if (isNumbered) return marker;
  return indent > 0 ? "◦" : "•";
}

export function parsedRows(source: string, width: number): string[] {
  return marked()
    .lexer(source)
    .flatMap((token) => tokenRows(token, width));
}

function tokenRows(token: Token, width: number): string[] {
  switch (token.type) {
    case "table":
      return tableRows(token as Tokens.Table, width);
    case "hr": {
      const length = Math.max(0, Math.min(width, LONGEST_RULE));
      return [theme.fg("mdHr", "─".repeat(length))];
    }
    case "paragraph":
      return wrap(styleInline(token.tokens ?? []), width);
    case "heading":
      return wrap(styleHeading(token as Tokens.Heading), width);
    default:
      if (!token.raw.trim()) return [];
      return wrap(token.raw.trimEnd(), width);
  }
}

function styleHeading({ tokens, depth }: Tokens.Heading): string {
  const title = theme.bold(unstyled(styleInline(tokens)));
  if (depth === 1) return theme.fg("mdHeading", theme.underline(title));
  if (depth === 2) return theme.fg("mdHeading", title);
  return title;
}
