import { FILE_HEADERS_ONLY, formatPatch, type StructuredPatchHunk, structuredPatch } from "diff";

export interface FileDiff {
  /** Numbered lines, such as `-12 old` and `+12 new`, with `...` where lines are skipped. */
  diff: string;
  /** The same change as a unified patch. */
  patch: string;
  firstChangedLine?: number;
}

interface Row {
  /** `+`, `-` or a space. */
  mark: string;
  /** The line's number, in the new text for an added line and in the old for any other. */
  label: string;
  text: string;
}

const CONTEXT_LINES = 4;
const TIME_LIMIT_MS = 1000;
const SKIPPED_LINES: Row = { mark: " ", label: "", text: "..." };
/** Starts the remark that a text has no newline at its end. */
const REMARK_MARK = "\\";

export function diffTexts(name: string, before: string, after: string): FileDiff {
  const options = { context: CONTEXT_LINES, timeout: TIME_LIMIT_MS };
  const patch = structuredPatch(name, name, before, after, undefined, undefined, options);
  if (!patch) return { diff: " (The change is too large to show.)", patch: "" };

  return {
    diff: formatRows(patch.hunks.flatMap(rowsOf)),
    patch: formatPatch(patch, FILE_HEADERS_ONLY),
    firstChangedLine: firstChangedLine(patch.hunks),
  };
}

function rowsOf(hunk: StructuredPatchHunk): Row[] {
  const rows: Row[] = [];
  if (hunk.oldStart > 1) rows.push(SKIPPED_LINES);

  let oldLine = hunk.oldStart;
  let newLine = hunk.newStart;
  for (const line of hunk.lines) {
    const mark = line.charAt(0);
    if (mark === REMARK_MARK) continue;

    const label = String(mark === "+" ? newLine : oldLine);
    rows.push({ mark, label, text: line.slice(1).replace(/\r$/, "") });
    if (mark !== "+") oldLine++;
    if (mark !== "-") newLine++;
  }
  return rows;
}

function formatRows(rows: Row[]): string {
  const width = rows.reduce((widest, { label }) => Math.max(widest, label.length), 0);
  return rows.map(({ mark, label, text }) => `${mark}${label.padStart(width)} ${text}`).join("\n");
}

/** Counted in the new text. */
function firstChangedLine([firstHunk]: StructuredPatchHunk[]): number | undefined {
  if (!firstHunk) return undefined;
  const unchangedLines = firstHunk.lines.findIndex((line) => !line.startsWith(" "));
  return firstHunk.newStart + unchangedLines;
}
