export interface ProsePiece {
  kind: "prose";
  indent: number;
  /** How many `>` stand before it. */
  quotes: number;
  /** A list item's bullet or number; otherwise empty. */
  marker: string;
  lines: string[];
}

interface TablePiece {
  kind: "table";
  indent: number;
  lines: string[];
}

/** A part of a Markdown text that can be drawn by itself, and that no later text can change. */
export type Piece =
  | ProsePiece
  | TablePiece
  | { kind: "blank" }
  | { kind: "fence"; indent: number; language: string; isOpening: boolean }
  /** `source` keeps the tabs that `text` has as spaces. */
  | { kind: "code"; indent: number; text: string; source: string };

interface Fence {
  indent: number;
  /** Its backticks or tildes; for a formula, what ends it. */
  mark: string;
  language: string;
}

/** A line outside a fence, taken apart. */
interface TextLine extends Pick<ProsePiece, "indent" | "quotes" | "marker"> {
  text: string;
}

const FENCE = /^( *)(`{3,}(?=[^`]*$)|~{3,}) *([\w+#.-]*)/;
/** A formula that goes on past its first line. Captures the indentation, the mark and the rest. */
const FORMULA_START = /^( *)(\$\$(?!.*\$\$)|\\\[(?!.*\\\]))(\s*|\s*\\.*)$/;
const FORMULA_ENDS = new Map([
  ["$$", "$$"],
  ["\\[", "\\]"],
]);
const RULE = /^ *([-*_])( *\1){2,} *$/;
const HEADING = /^#{1,6} /;
const UNDERLINE = /^(=+|-+) *$/;
const DELIMITER_ROW = /^(?=.*\|)(?=.*-)[ |:-]+$/;
/** Quotation marks, indentation, a list item's marker, and the rest. */
const LINE = /^((?: {0,3}> ?)*)( *)((?:[-*+]|\d{1,9}[.)]) +(?=\S))?(.*)$/s;
/** This much indentation makes a line code. */
const CODE_INDENT = 4;
/**
 * A paragraph is let go after this many lines, so that a long one reaches the scrollback as it
 * streams.
 */
const HELD_LINES = 6;

/** Cuts Markdown into pieces as it arrives. They are the same however the text was chunked. */
export class MarkdownSplitter {
  /** How much of the text has been read. */
  private offset = 0;
  /** The piece that the next line may still add to. */
  private held: ProsePiece | TablePiece | undefined;
  private fence: Fence | undefined;
  /** Blank lines make one blank row before the next piece, except at the start. */
  private gap: "start" | "none" | "due" = "start";
  private isInList = false;
  private ready: Piece[] = [];

  /** The pieces that have settled since the last call. `text` is the whole text so far. */
  advance(text: string, isWhole: boolean): Piece[] {
    let lineEnd = text.indexOf("\n", this.offset);
    while (lineEnd >= 0) {
      this.read(text.slice(this.offset, lineEnd));
      this.offset = lineEnd + 1;
      lineEnd = text.indexOf("\n", this.offset);
    }

    if (isWhole) {
      if (this.offset < text.length) this.read(text.slice(this.offset));
      this.offset = text.length;
      this.release();
    }
    return this.ready.splice(0);
  }

  /** How the rest would look if the text ended here. */
  preview(text: string): Piece[] {
    return this.copy().advance(text, true);
  }

  private copy(): MarkdownSplitter {
    const copy = new MarkdownSplitter();
    Object.assign(copy, this);
    copy.ready = [];
    if (this.held) copy.held = { ...this.held, lines: [...this.held.lines] };
    return copy;
  }

  private read(raw: string): void {
    const written = raw.replace(/\r$/, "");
    const line = written.replaceAll("\t", "    ");
    if (this.fence && isFormula(this.fence)) return this.readFormula(line, this.fence);
    if (this.fence) return this.readFenced(line, written, this.fence);

    const fence = parseFence(line);
    const formula = FORMULA_START.exec(line);
    if (fence) this.openFence(fence);
    else if (formula) this.openFormula(formula);
    else if (line.trim()) this.readText(line);
    else this.readBlank();
  }

  private openFence(fence: Fence): void {
    this.fence = fence;
    this.add({ kind: "fence", indent: fence.indent, language: fence.language, isOpening: true });
  }

  private openFormula([, spaces = "", start = "", rest = ""]: string[]): void {
    const fence = { indent: spaces.length, mark: FORMULA_ENDS.get(start) ?? "", language: "math" };
    this.openFence(fence);
    if (rest.trim()) this.readFormula(rest, fence);
  }

  /** A blank line ends a formula too, so that a stray mark does not take the rest of the text. */
  private readFormula(line: string, { indent, mark }: Fence): void {
    const [before = "", ...after] = line.split(mark);
    const tex = before.trim();
    if (tex) this.add({ kind: "code", indent, text: tex, source: tex });
    if (tex && after.length === 0) return;

    this.add({ kind: "fence", indent, language: "", isOpening: false });
    this.fence = undefined;

    const rest = after.join(mark).trim();
    if (rest) this.readText(rest);
    if (after.length === 0) this.readBlank();
  }

  private readFenced(line: string, written: string, fence: Fence): void {
    const { indent } = fence;
    if (closes(line, fence)) {
      this.add({ kind: "fence", indent, language: "", isOpening: false });
      this.fence = undefined;
      return;
    }

    const margin = new RegExp(`^ {0,${indent}}`);
    const source = written.replace(margin, "");
    this.add({ kind: "code", indent, text: line.replace(margin, ""), source });
  }

  private readBlank(): void {
    this.release();
    if (this.gap === "none") this.gap = "due";
  }

  private readText(line: string): void {
    const { held } = this;
    const parsed = parseLine(line);
    const isIndentedCode =
      !held && !this.isInList && !parsed.marker && parsed.indent >= CODE_INDENT;

    const code = line.slice(CODE_INDENT);
    if (isIndentedCode) this.add({ kind: "code", indent: 0, text: code, source: code });
    else if (held?.kind === "table" && line.includes("|")) held.lines.push(parsed.text);
    else if (held?.kind === "prose" && startsTable(held, line)) this.holdTable(held, line);
    else if (held?.kind === "prose" && continues(held, parsed)) held.lines.push(parsed.text);
    else this.holdProse(parsed);
  }

  /** The last line of the prose has turned out to be a table's header. */
  private holdTable(prose: ProsePiece, delimiterRow: string): void {
    const header = prose.lines.splice(-1);
    this.startPiece();
    this.held = { kind: "table", indent: prose.indent, lines: [...header, delimiterRow.trim()] };
  }

  private holdProse({ indent, quotes, marker, text }: TextLine): void {
    this.isInList = marker !== "" || (this.isInList && indent > 0);
    const listIndent = this.isInList ? indent : 0;

    this.startPiece();
    this.held = { kind: "prose", indent: listIndent, quotes, marker, lines: [text] };
  }

  private add(piece: Piece): void {
    this.startPiece();
    this.ready.push(piece);
  }

  /** Lets go of what is held, then adds any blank row that is due. */
  private startPiece(): void {
    this.release();
    if (this.gap === "due") this.ready.push({ kind: "blank" });
    this.gap = "none";
  }

  private release(): void {
    if (this.held?.lines.length) this.ready.push(this.held);
    this.held = undefined;
  }
}

function parseFence(line: string): Fence | undefined {
  const match = FENCE.exec(line);
  if (!match) return undefined;

  const [, spaces = "", mark = "", language = ""] = match;
  return { indent: spaces.length, mark, language };
}

function isFormula({ mark }: Fence): boolean {
  return !/^[`~]/.test(mark);
}

function closes(line: string, opening: Fence): boolean {
  const fence = parseFence(line);
  if (!fence || line.trim() !== fence.mark) return false;
  return fence.mark.startsWith(opening.mark) && fence.indent < opening.indent + CODE_INDENT;
}

function parseLine(line: string): TextLine {
  const [, quoting = "", spaces = "", marker = "", text = ""] = LINE.exec(line) ?? [];
  const indent = spaces.length;
  const quotes = quoting.split(">").length - 1;

  // A rule such as `- - -` only looks like a list's item.
  if (RULE.test(line)) return { indent, quotes, marker: "", text: line.trim() };
  return { indent, quotes, marker: marker.trim(), text };
}

function startsTable({ marker, lines }: ProsePiece, line: string): boolean {
  const header = lines.at(-1) ?? "";
  return !marker && header.includes("|") && DELIMITER_ROW.test(line);
}

function continues(prose: ProsePiece, line: TextLine): boolean {
  if (line.marker || line.quotes !== prose.quotes) return false;
  if (prose.lines.length >= HELD_LINES || standsAlone(prose.lines.at(-1))) return false;

  const isUnderline = !prose.marker && UNDERLINE.test(line.text);
  return isUnderline || !standsAlone(line.text);
}

function standsAlone(line = ""): boolean {
  return !line || HEADING.test(line) || RULE.test(line);
}

/** The fenced blocks of a whole text, each as it was written. */
export function codeBlocksOf(text: string): { language: string; lines: string[] }[] {
  const blocks: { language: string; lines: string[] }[] = [];
  let open: string[] | undefined;

  for (const piece of new MarkdownSplitter().advance(text, true)) {
    if (piece.kind === "code") open?.push(piece.source);
    if (piece.kind !== "fence") continue;

    open = piece.isOpening ? [] : undefined;
    if (open) blocks.push({ language: piece.language, lines: open });
  }
  return blocks;
}
