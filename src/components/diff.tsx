import path from "node:path";
import { type Change, diffWordsWithSpace } from "diff";
import type { ReactNode } from "react";
import { displayable, restyle, visibleWidth, wrap } from "../terminal/text.ts";
import { Highlighter } from "./markdown/highlight.ts";
import { Rows } from "./render.tsx";
import { muted, type Paint, theme } from "./theme.ts";

interface Line {
  /** `+`, `-` or a space. */
  mark: string;
  /** Empty for a line that stands for those left out. */
  number: string;
  text: string;
  /** Where its words differ from those of the line that it replaces, or that replaces it. */
  changes: { start: number; end: number }[];
}

/** The theme's tokens for one side of a change. */
interface Side {
  ink: string;
  row: string;
  word: string;
}

const NUMBERED_LINE = /^([ +-])( *\d+) (.*)$/s;
/** In the lines' marks: some that were removed, and any that took their place. */
const REPLACEMENT = /(-+)(\+*)/g;
const SIDES = new Map<string, Side>([
  ["+", { ink: "toolDiffAdded", row: "addedRow", word: "addedWord" }],
  ["-", { ink: "toolDiffRemoved", row: "removedRow", word: "removedWord" }],
]);
const LONGEST_COMPARED = 400;

export function diffTotals(diff: string): string {
  const added = diff.match(/^\+/gm)?.length ?? 0;
  const removed = diff.match(/^-/gm)?.length ?? 0;
  return `${theme.fg("toolDiffAdded", `+${added}`)} ${theme.fg("toolDiffRemoved", `-${removed}`)}`;
}

/** Draws the numbered diff that edit and write report. The file's name tells its language. */
export function diffRows(diff: string, width: number, file = ""): string[] {
  const lines = displayable(diff).split("\n").map(parseLine);
  markReplacements(lines);

  const isTinted = theme.getBgAnsi("addedRow") !== "";
  const colour = isTinted ? syntaxColours(path.extname(file).slice(1)) : sideColours;
  return lines.flatMap((line) => lineRows(line, colour(line), width, isTinted));
}

export function Diff(props: { diff: string; width: number; file?: string }): ReactNode {
  return <Rows rows={diffRows(props.diff, props.width, props.file)} />;
}

function parseLine(source: string): Line {
  const [, mark = " ", number = "", text = source] = NUMBERED_LINE.exec(source) ?? [];
  return { mark, number, text, changes: [] };
}

/** Pairs each removed line with the one that was added in its place. */
function markReplacements(lines: Line[]): void {
  const marks = lines.map(({ mark }) => mark).join("");

  for (const match of marks.matchAll(REPLACEMENT)) {
    const [, removed = "", added = ""] = match;
    const end = match.index + Math.min(removed.length, added.length);
    for (let index = match.index; index < end; index++) {
      markWords(lines[index] as Line, lines[index + removed.length] as Line);
    }
  }
}

/** Marks the words that differ, unless so little is shared that the marks would be noise. */
function markWords(before: Line, after: Line): void {
  if (before.text.length + after.text.length > 2 * LONGEST_COMPARED) return;

  const parts = diffWordsWithSpace(before.text, after.text);
  const shared = parts.filter(isShared).reduce((sum, { value }) => sum + value.trim().length, 0);
  const longest = Math.max(before.text.trim().length, after.text.trim().length);
  if (shared < longest / 3) return;

  before.changes = changesIn(parts.filter(({ added }) => !added));
  after.changes = changesIn(parts.filter(({ removed }) => !removed));
}

function isShared({ added, removed }: Change): boolean {
  return !added && !removed;
}

function changesIn(parts: Change[]): Line["changes"] {
  let end = 0;
  return parts.flatMap((part) => {
    const start = end;
    end += part.value.length;
    return isShared(part) ? [] : { start, end };
  });
}

/** Without tints, the text's own colour has to tell the sides apart. */
function sideColours({ mark, text }: Line): string {
  return theme.fg(SIDES.get(mark)?.ink ?? "toolDiffContext", text);
}

/** The old and the new text are read apart, since either may open a comment or a string. */
function syntaxColours(language: string): (line: Line) => string {
  let before = new Highlighter(language);
  let after = new Highlighter(language);

  return ({ mark, number, text }) => {
    if (!number) {
      before = new Highlighter(language);
      after = new Highlighter(language);
      return text;
    }
    if (mark === "-") return before.line(text);
    if (mark === " ") before.line(text);
    return after.line(text);
  };
}

function lineRows(line: Line, coloured: string, width: number, isTinted: boolean): string[] {
  const { mark, number, text, changes } = line;
  if (!number) return wrap(muted(text.replace(/\.\.\.$/, "⋮").slice(1)), width);

  const side = SIDES.get(mark);
  const asChange: Paint = isTinted ? (part) => theme.bg(side?.word ?? "", part) : theme.inverse;
  const marked = changes.reduce(
    (row, { start, end }) => restyle(row, start, end, asChange),
    coloured,
  );

  const room = width - number.length - 3;
  return wrap(marked, room, false).map((row, index) => {
    const label = muted(index === 0 ? number : " ".repeat(number.length));
    const lead = `${label} ${theme.fg(side?.ink ?? "", mark)} `;
    if (!side || !isTinted) return lead + row;

    // A row may end by closing every style, so the rest of the tint is opened anew.
    const rest = Number.isFinite(room) ? " ".repeat(Math.max(0, room - visibleWidth(row))) : "";
    return theme.bg(side.row, lead + row) + theme.bg(side.row, rest);
  });
}
