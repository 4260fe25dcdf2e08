import { stripVTControlCharacters } from "node:util";
import { Box } from "ink";
import type { ReactNode } from "react";
import { isRecord } from "../../support/schema.ts";
import { plural } from "../../support/text.ts";
import { keyText } from "../../terminal/keybindings.ts";
import { displayable, oneLine, truncateToWidth, wrap } from "../../terminal/text.ts";
import { formatSize } from "../../tools/truncate.ts";
import { Gutter, Output, Rows } from "../render.tsx";
import { accent, muted, type Paint, theme } from "../theme.ts";
import type { ToolBlock } from "./blocks.ts";

export interface Layout {
  /** Of the whole row, gutter included. */
  width: number;
  isExpanded: boolean;
  cwd: string;
  /** How long a running call has taken so far. */
  elapsedMs?: number;
}

/** How many lines of each a folded call shows. */
export const SHOWN = { output: 5, content: 10, draft: 6, diff: 40, userOutput: 40, command: 3 };

/** Details by which a tool says that it left something out. */
const CUT_MARKS = [
  "fullOutputPath",
  "matchLimitReached",
  "resultLimitReached",
  "entryLimitReached",
];
const DRAFT_SUBJECT = /"(?:path|command|pattern)":\s*"([^"]*)/;

interface CallProps {
  mark: string;
  title: string;
  /** Short remarks that follow the title. Empty ones are left out. */
  facts: string[];
  hasFailed?: boolean;
  layout: Layout;
  children: ReactNode;
}

/** The frame of a tool's call, or of a command that the user ran. */
export function Call({ mark, title, facts, hasFailed, layout, children }: CallProps): ReactNode {
  const remarks = facts.filter(Boolean).join(muted(" · "));
  const name = hasFailed ? theme.fg("error", title) : title;
  const heading = remarks ? `${name}  ${remarks}` : name;
  return (
    <Box flexDirection="column">
      <Gutter mark={mark}>
        <Rows rows={wrap(heading, layout.width - 2)} />
      </Gutter>
      <Output bar={hasFailed ? theme.fg("error", "▎") : undefined}>{children}</Output>
    </Box>
  );
}

interface BlockCallProps extends Omit<CallProps, "mark" | "hasFailed"> {
  block: ToolBlock;
}

/** The frame of a call of the model's, marked by how far it has got. */
export function BlockCall({ block, ...frame }: BlockCallProps): ReactNode {
  return <Call mark={callMark(block)} hasFailed={block.isError} {...frame} />;
}

export function callMark(call: Pick<ToolBlock, "stage" | "isError" | "result">): string {
  if (call.stage !== "done") return accent("○");
  if (call.isError) return theme.fg("error", "✗");
  if (call.result) return theme.fg("success", "●");
  return muted("○");
}

/** What a call is about, from the start of its arguments' JSON. */
export function draftSubject(json: string): string {
  return oneLine(DRAFT_SUBJECT.exec(json)?.[1] ?? "");
}

export function formatDuration(ms: number): string {
  if (ms >= 60_000) return `${Math.floor(ms / 60_000)}m ${Math.floor(ms / 1000) % 60}s`;

  const showsTenths = ms < 10_000 && ms % 1000 !== 0;
  return `${(ms / 1000).toFixed(showsTenths ? 1 : 0)}s`;
}

/** Empty for a time that is too short to mention. */
export function timeFact(ms: number | undefined, shortestMs: number): string {
  if (ms !== undefined && ms >= shortestMs) return muted(formatDuration(ms));
  return "";
}

/** Says so when a tool's details show that its output was cut before the model got it. */
export function cutFact(details: unknown): string {
  if (!isRecord(details)) return "";
  const { truncation } = details;

  if (isRecord(truncation) && truncation.truncated) {
    const { outputLines, totalLines, outputBytes, totalBytes } = truncation;
    const lostLines = Number(outputLines) > 0 && Number(outputLines) < Number(totalLines);
    if (lostLines) return gotFact(`${Number(outputLines)} of ${Number(totalLines)} lines`);

    const lostBytes = Number(outputBytes) > 0 && Number(outputBytes) < Number(totalBytes);
    if (!lostBytes) return gotFact("only a part");
    return gotFact(`${formatSize(Number(outputBytes))} of ${formatSize(Number(totalBytes))}`);
  }

  const isCut = CUT_MARKS.some((mark) => details[mark]);
  return isCut ? gotFact("only a part") : "";
}

export function gotFact(part: string): string {
  return theme.fg("warning", `the model got ${part}`);
}

export function moreLines(count: number, where = "more"): string {
  return muted(`… ${plural(count, `${where} line`)} (${keyText("app.tools.expand")})`);
}

export const dimOutput: Paint = (line) => theme.fg("toolOutput", line);

export function outputLines(output: string): string[] {
  const text = stripVTControlCharacters(output).trimEnd();
  if (!text) return [];
  return text.split(/\r?\n/).map(lastRedraw);
}

/** A progress bar redraws its line with CR, and only its last state counts. */
function lastRedraw(line: string): string {
  return line.slice(line.trimEnd().lastIndexOf("\r") + 1);
}

/** One line too many is not hidden, as saying so would take its place. */
export function hiddenCount(lineCount: number, limit: number): number {
  return lineCount > limit + 1 ? lineCount - limit : 0;
}

interface Excerpt {
  lines: string[];
  /** Which end is shown while the call is folded, and how many lines of it. */
  end: "head" | "tail";
  limit: number;
  /** Called once for each line that is shown, in order. */
  paint: Paint;
  layout: Layout;
}

export function excerptRows({ lines, end, limit, paint, layout }: Excerpt): string[] {
  const width = layout.width - 2;
  if (layout.isExpanded) {
    return lines.flatMap((line) => wrap(paint(displayable(line)), width, false));
  }

  const rowOf = (line: string): string => {
    const start = line.slice(0, 4 * width);
    return truncateToWidth(paint(displayable(start)), width);
  };
  const hidden = hiddenCount(lines.length, limit);
  if (hidden === 0) return lines.map(rowOf);

  if (end === "head") {
    return [...lines.slice(0, limit).map(rowOf), truncateToWidth(moreLines(hidden), width)];
  }
  return [truncateToWidth(moreLines(hidden, "earlier"), width), ...lines.slice(hidden).map(rowOf)];
}
