import { grammarOf, type Span, spansOf } from "../support/syntax.ts";
import { inert } from "../support/text.ts";
import { escapeHtml } from "./escape.ts";

/** Past either of these, code is left plain: some grammars slow down quadratically. */
const LONGEST_BLOCK = 100_000;
const LONGEST_LINE = 1000;

/** A diff's row starts with its mark and its line's number. */
const GUTTER = /^[-+ ]? *\d* ?/;
const ROW_CLASSES = new Map([
  ["+", "added"],
  ["-", "removed"],
]);

/** `language` is a name or a file's extension. Code in an unknown one stays plain. */
export function preformattedHtml(text: string, language = ""): string {
  if (!text.trim()) return "";
  return `<pre>${colouredLines(inert(text).trimEnd().split("\n"), language).join("\n")}</pre>`;
}

export function diffHtml(diff: string, language: string): string {
  const rows = inert(diff)
    .split("\n")
    .map((row) => {
      const [gutter = ""] = GUTTER.exec(row) ?? [];
      return { mark: row.charAt(0), gutter, code: row.slice(gutter.length) };
    });

  // Each side is read by itself, as an old line may open a string that the new one opens too.
  const sideWithout = (left: string): string[] => {
    const lines = rows.map(({ mark, code }) => (mark === left ? "" : code));
    return colouredLines(lines, language);
  };
  const before = sideWithout("+");
  const after = sideWithout("-");

  const rowsHtml = rows.map(({ mark, gutter }, index) => {
    const code = mark === "-" ? before[index] : after[index];
    const className = ROW_CLASSES.get(mark) ?? "kept";
    return `<div class="${className}"><span class="gutter">${gutter}</span>${code}</div>`;
  });
  return `<pre class="diff">${rowsHtml.join("")}</pre>`;
}

/** One string of HTML for each line. */
function colouredLines(lines: string[], language: string): string[] {
  const code = lines.join("\n");
  const isSmall =
    code.length <= LONGEST_BLOCK && lines.every((line) => line.length <= LONGEST_LINE);
  const grammar = isSmall && grammarOf(language);
  if (!grammar) return lines.map(escapeHtml);

  return spansOf(code, grammar).map(spanHtml).join("").split("\n");
}

/** Closed at each line's end. The class is the theme's token, less the start that most share. */
function spanHtml({ text, token }: Span): string {
  const html = escapeHtml(text);
  if (!token) return html;

  const className = token.replace(/^(syntax|toolDiff)/, "").toLowerCase();
  return html.replace(/[^\n]+/g, (line) => `<i class=${className}>${line}</i>`);
}
