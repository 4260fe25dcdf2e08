/** A part of a Markdown text that can be drawn by itself, and that no later text can change. */
export type Piece =
  | { kind: "blank" }
  | { kind: "fence"; indent: number; language: string; isOpening: boolean }
  | { kind: "code"; indent: number; text: string }
  | { kind: "table"; indent: number; lines: string[] }
  /** `marker` is a list item's; `quotes` counts the `>` before it. */
  | { kind: "prose"; indent: number; quotes: number; marker: string; lines: string[] };

const FENCE = /^( *)(`{3,}(?=[^`]*$)|~{3,}) *([\w+#.-]*)/;
const RULE = /^ *([-*_])( *\1){2,} *$/;
const DELIMITER_ROW = /^(?=.*\|)(?=.*-)[ |:-]+$/;
const LINE = /^((?: {0,3}> ?)*)( *)((?:[-*+]|\d{1,9}[.)]) +(?=\S))?(.*)$/s;
/** A paragraph is let go after this many lines, so that a long one reaches the scrollback as it streams. */
const HELD_LINES = 6;

/** Cuts Markdown into pieces as it arrives. The pieces are the same however the text was chunked. */
export class MarkdownSplitter {
  private offset = 0;
  private held: Extract<Piece, { lines: string[] }> | undefined;
  private fence: { indent: number; mark: string } | undefined;
  private gap: "start" | "none" | "due" = "start";
  private isInList = false;
  private ready: Piece[] = [];

  /** The pieces that have settled since the last call. `text` is the whole text so far. */
  advance(text: string, isWhole: boolean): Piece[] {
    for (
      let end = text.indexOf("\n", this.offset);
      end >= 0;
      end = text.indexOf("\n", this.offset)
    ) {
      this.read(text.slice(this.offset, end));
      this.offset = end + 1;
    }
    if (isWhole && this.offset < text.length) this.read(text.slice(this.offset));
    if (isWhole) this.offset = text.length;
    if (isWhole) this.release();
    return this.ready.splice(0);
  }

  /** How the rest would look if the text ended here. */
  preview(text: string): Piece[] {
    const held = this.held && { ...this.held, lines: [...this.held.lines] };
    const copy = new MarkdownSplitter();
    Object.assign(copy, this, { held, ready: [] });
    return copy.advance(text, true);
  }

  private read(raw: string): void {
    const line = raw.replace(/\r$/, "").replaceAll("\t", "    ");
    const [, spaces = "", mark, language = ""] = FENCE.exec(line) ?? [];
    if (this.fence) {
      const { indent } = this.fence;
      const isClosing =
        mark?.startsWith(this.fence.mark) && line.trim() === mark && spaces.length < indent + 4;
      this.add(
        isClosing
          ? { kind: "fence", indent, language: "", isOpening: false }
          : { kind: "code", indent, text: line.replace(new RegExp(`^ {0,${indent}}`), "") },
      );
      if (isClosing) this.fence = undefined;
    } else if (mark) {
      this.fence = { indent: spaces.length, mark };
      this.add({ kind: "fence", indent: spaces.length, language, isOpening: true });
    } else if (line.trim()) this.readText(line);
    else {
      this.release();
      if (this.gap === "none") this.gap = "due";
    }
  }

  private readText(line: string): void {
    const { held } = this;
    const [, quoting = "", spaces = "", bullet = "", rest = ""] = LINE.exec(line) ?? [];
    const [marker, text] = RULE.test(line) ? ["", line.trim()] : [bullet.trim(), rest];
    const quotes = quoting.split(">").length - 1;
    const header =
      held?.kind === "prose" &&
      !held.marker &&
      held.lines.at(-1)?.includes("|") &&
      DELIMITER_ROW.test(line);
    if (held?.kind === "table" && line.includes("|")) held.lines.push(text);
    else if (header) {
      const lines = [...held.lines.splice(-1), line.trim()];
      this.add(undefined);
      this.held = { kind: "table", indent: held.indent, lines };
    } else if (!held && !this.isInList && !marker && spaces.length >= 4)
      this.add({ kind: "code", indent: 0, text: line.slice(4) });
    else if (held?.kind === "prose" && !marker && held.quotes === quotes && continues(held, text))
      held.lines.push(text);
    else {
      this.isInList = Boolean(marker) || (this.isInList && spaces.length > 0);
      this.add(undefined);
      this.held = {
        kind: "prose",
        indent: this.isInList ? spaces.length : 0,
        quotes,
        marker,
        lines: [text],
      };
    }
  }

  /** Lets go of what is held, then adds any blank row that is due, then the piece. */
  private add(piece: Piece | undefined): void {
    this.release();
    if (this.gap === "due") this.ready.push({ kind: "blank" });
    this.gap = "none";
    if (piece) this.ready.push(piece);
  }

  private release(): void {
    if (this.held?.lines.length) this.ready.push(this.held);
    this.held = undefined;
  }
}

function continues({ lines, marker }: { lines: string[]; marker: string }, text: string): boolean {
  const standsAlone = (line = ""): boolean => !line || /^#{1,6} /.test(line) || RULE.test(line);
  const isUnderline = !marker && /^(=+|-+) *$/.test(text);
  return (
    lines.length < HELD_LINES && !standsAlone(lines.at(-1)) && (isUnderline || !standsAlone(text))
  );
}
