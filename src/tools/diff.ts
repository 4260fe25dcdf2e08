import { FILE_HEADERS_ONLY, formatPatch, structuredPatch } from "diff";

export interface FileDiff {
  /** Numbered lines, such as `-12 old` and `+12 new`, with `...` where lines are skipped. */
  diff: string;
  /** The same change as a unified patch. */
  patch: string;
  firstChangedLine?: number;
}

const CONTEXT_LINES = 4;
const TIME_LIMIT_MS = 1000;

export function diffTexts(name: string, before: string, after: string): FileDiff {
  const options = { context: CONTEXT_LINES, timeout: TIME_LIMIT_MS };
  const patch = structuredPatch(name, name, before, after, undefined, undefined, options);
  if (!patch) return { diff: " (The change is too large to show.)", patch: "" };
  const rows: [mark: string, line: number | "", text: string][] = [];
  let firstChangedLine: number | undefined;
  for (const hunk of patch.hunks) {
    let { oldStart: old, newStart: now } = hunk;
    if (old > 1) rows.push([" ", "", "..."]);
    for (const line of hunk.lines) {
      const mark = line.charAt(0);
      if (mark === "\\") continue;
      if (mark !== " ") firstChangedLine ??= now;
      rows.push([mark, mark === "+" ? now : old, line.slice(1).replace(/\r$/, "")]);
      if (mark !== "+") old++;
      if (mark !== "-") now++;
    }
  }
  const width = rows.reduce((widest, [, line]) => Math.max(widest, String(line).length), 0);
  const diff = rows
    .map(([mark, line, text]) => `${mark}${String(line).padStart(width)} ${text}`)
    .join("\n");
  return { diff, patch: formatPatch(patch, FILE_HEADERS_ONLY), firstChangedLine };
}
