// Carries an edit over from the indentation that a model wrote it in to the file's own.
import { findAll, type Span, TOLERANCES } from "./fold.ts";

/** How one line is indented in the edit, and in the file. */
interface Pair {
  sent: string;
  real: string;
}

/** One level is `sentWidth` columns in the edit, and `realUnit` in the file. */
interface Scale {
  sentWidth: number;
  realUnit: string;
}

type Translation = (sent: string) => string | undefined;

const INDENT = /^[ \t]*/;
const USUAL_WIDTHS = [4, 2, 8, 3];
/** How much of the file, on each side of a match, shows its style. */
const NEARBY_BYTES = 4000;

/** The places that match but for indentation. One that begins a line includes its indentation. */
export function findReindented(content: string, oldText: string): Span[] {
  const firstIndent = indentOf(oldText);
  const spans = findAll(content, oldText.slice(firstIndent.length), TOLERANCES.indentation);

  return spans.flatMap(({ start, end }) => {
    const indentStart = skipBlanksBack(content, start);
    const beginsLine = startsLine(content, indentStart);
    if (firstIndent && !beginsLine) return [];

    // The search takes a line end together with the next line's indentation.
    const realEnd = oldText.endsWith("\n") ? skipBlanksBack(content, end) : end;
    return { start: beginsLine ? indentStart : start, end: realEnd };
  });
}

/** `newText` as the file would indent it, or `undefined` when that is not certain. */
export function reindent(
  content: string,
  span: Span,
  oldText: string,
  newText: string,
): string | undefined {
  const oldLines = oldText.split("\n");
  const newLines = newText.split("\n");
  const realLines = content.slice(span.start, span.end).split("\n");
  if (changesStyle(oldText, newText)) return undefined;

  const nearby = content.slice(Math.max(0, span.start - NEARBY_BYTES), span.end + NEARBY_BYTES);
  const scales = likelyScales([...oldLines, ...newLines], realLines, nearby.split("\n"));

  if (startsLine(content, span.start)) {
    const whole = translateLines(newLines, pairsOf(oldLines, realLines), scales);
    if (whole) return whole.join("\n");
  }

  // The edit may start at its first line's first word, and so say nothing of that line's depth.
  if (indentOf(oldText)) return undefined;
  const [firstLine = "", ...laterLines] = newLines;
  const rest = translateLines(laterLines, pairsOf(oldLines.slice(1), realLines.slice(1)), scales);
  return rest && [indentOf(realLines[0] ?? "") + firstLine, ...rest].join("\n");
}

function indentOf(line: string): string {
  return INDENT.exec(line)?.[0] ?? "";
}

function isBlank(line: string): boolean {
  return /^[ \t\r]*$/.test(line);
}

/** An empty line has no depth. Blanks at the very end are the depth of the text that follows. */
function hasDepth(line: string, index: number, lines: string[]): boolean {
  return !isBlank(line) || (line !== "" && index === lines.length - 1);
}

function skipBlanksBack(content: string, position: number): number {
  let at = position;
  while (content[at - 1] === " " || content[at - 1] === "\t") at--;
  return at;
}

function startsLine(content: string, position: number): boolean {
  return position === 0 || content[position - 1] === "\n";
}

/** When one text has tabs and the other spaces, their depths cannot be compared. */
function changesStyle(oldText: string, newText: string): boolean {
  const [oldMark, newMark] = [oldText, newText].map((text) => /^([ \t])[ \t]*\S/m.exec(text)?.[1]);
  return oldMark !== undefined && newMark !== undefined && oldMark !== newMark;
}

function pairsOf(sentLines: string[], realLines: string[]): Pair[] {
  return sentLines.flatMap((line, index) => {
    if (!hasDepth(line, index, sentLines)) return [];
    return { sent: indentOf(line), real: indentOf(realLines[index] ?? "") };
  });
}

/** The likeliest first. */
function likelyScales(sentLines: string[], realLines: string[], nearbyLines: string[]): Scale[] {
  const styleLines = realLines.some(indentOf) ? realLines : nearbyLines;
  const usesTabs = styleLines.some((line) => line.startsWith("\t"));
  const realUnit = usesTabs ? "\t" : " ".repeat(widthsByUse(nearbyLines)[0] ?? 4);

  const scales = widthsByUse(sentLines).map((sentWidth) => ({ sentWidth, realUnit }));
  const plainShift = { sentWidth: 1, realUnit: " " };
  return usesTabs ? scales : scales.toSpliced(1, 0, plainShift);
}

/** The usual widths of a level, by how often one line is that far from the next. */
function widthsByUse(lines: string[]): number[] {
  const depths = lines.filter((line) => !isBlank(line)).map((line) => indentOf(line).length);
  const steps = depths.slice(1).map((depth, index) => Math.abs(depth - (depths[index] ?? 0)));
  const usesOf = (width: number): number => steps.filter((step) => step === width).length;
  return USUAL_WIDTHS.toSorted((a, b) => usesOf(b) - usesOf(a));
}

function translateLines(lines: string[], pairs: Pair[], scales: Scale[]): string[] | undefined {
  const translations = [...scales.map((scale) => byScale(pairs, scale)), byExample(pairs)];

  for (const translate of translations) {
    if (!pairs.every(({ sent, real }) => translate(sent) === real)) continue;

    const translated = lines.map((line, index) => {
      if (!hasDepth(line, index, lines)) return line;
      return translate(indentOf(line))?.concat(line.replace(INDENT, ""));
    });
    if (translated.every((line) => line !== undefined)) return translated;
  }
  return undefined;
}

/** Counts levels from the shallowest pair. Columns that are left over align text, and stay spaces. */
function byScale(pairs: Pair[], { sentWidth, realUnit }: Scale): Translation {
  const [base] = byDepth(pairs);
  const columnsOf = (indent: string): number =>
    indent.replaceAll("\t", " ".repeat(sentWidth)).length;

  return (sent) => {
    if (!base) return undefined;

    const columns = columnsOf(sent) - columnsOf(base.sent);
    const levels = Math.floor(columns / sentWidth);
    const alignment = " ".repeat(columns - levels * sentWidth);
    if (levels >= 0) return base.real + realUnit.repeat(levels) + alignment;

    const surplus = realUnit.repeat(-levels);
    if (alignment || !base.real.endsWith(surplus)) return undefined;
    return base.real.slice(0, -surplus.length);
  };
}

/** For a file that mixes tabs and spaces: only the depths that the match shows, if they nest alike. */
function byExample(pairs: Pair[]): Translation {
  const examples = new Map(byDepth(pairs).map(({ sent, real }) => [sent, real]));
  const reals = [...examples.values()];
  const nestsAlike = reals.slice(1).every((real, index) => {
    const shallower = reals[index] ?? "";
    return real !== shallower && real.startsWith(shallower);
  });
  return (sent) => (nestsAlike ? examples.get(sent) : undefined);
}

function byDepth(pairs: Pair[]): Pair[] {
  return pairs.toSorted((a, b) => a.sent.length - b.sent.length);
}
