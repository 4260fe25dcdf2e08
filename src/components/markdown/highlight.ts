import { type Grammar, grammarOf, type Span, spansOf } from "../../support/syntax.ts";
import { theme } from "../theme.ts";

/** What starts a comment or a string that can run over several lines. */
const OPENER = /\/\*|"""|'''|`|<!--/g;
/** Stands in for the next line, so that its colour tells what this line leaves open. */
const PROBE = "\0";
const LONGEST_LINE = 1000;

/** Leaves out the first `skipped` characters, and the probe. */
function paintSpans(spans: Span[], skipped: number): string {
  let painted = "";
  let leftToSkip = skipped;

  for (const { text, token = "mdCodeBlock" } of spans) {
    painted += theme.fg(token, text.slice(leftToSkip).replace(/[\n\0]/g, ""));
    leftToSkip = Math.max(0, leftToSkip - text.length);
  }
  return painted;
}

/**
 * Colours code a line at a time, so that a long block costs no more for each line than a short one.
 */
export class Highlighter {
  private readonly grammar: Grammar | undefined;
  /**
   * What opened the comment or string that the last line ended in. The next line is read with it in
   * front.
   */
  private carried = "";

  constructor(language: string) {
    this.grammar = grammarOf(language);
  }

  /** `isFinished` is false for a line that is still arriving, and will be given again. */
  line(text: string, isFinished = true): string {
    if (!this.grammar || text.length > LONGEST_LINE) return theme.fg("mdCodeBlock", text);

    const spans = spansOf(`${this.carried}${text}\n${PROBE}`, this.grammar);
    const painted = paintSpans(spans, this.carried.length);
    if (isFinished) this.carried = this.leftOpen(text, spans);
    return painted;
  }

  private leftOpen(line: string, spans: Span[]): string {
    const token = spans.findLast(({ text }) => text.includes(PROBE))?.token;
    const isOpen = token === "syntaxComment" || token === "syntaxString";
    if (!isOpen) return "";
    if (this.carried) return this.carried;
    return line.match(OPENER)?.at(-1) ?? "";
  }
}
