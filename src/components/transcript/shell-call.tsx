import type { ReactNode } from "react";
import { textOf } from "../../protocol/messages.ts";
import { isRecord } from "../../support/schema.ts";
import { displayable, oneLine, wrap } from "../../terminal/text.ts";
import { Rows } from "../render.tsx";
import { muted, type Paint, plain, theme } from "../theme.ts";
import type { ShellBlock, ToolBlock } from "./blocks.ts";
import {
  BlockCall,
  Call,
  callMark,
  cutFact,
  dimOutput,
  draftSubject,
  excerptRows,
  gotFact,
  type Layout,
  outputLines,
  SHOWN,
  timeFact,
} from "./call.tsx";
import { failureRows, withCauses } from "./failure.ts";

const TRUNCATION = /(?:This is the (?:start and the )?end of \d+ lines|The full output is in).*?\./
  .source;
const ENDING = /Exit status \d+|Aborted|Timed out after \S+ s/.source;
/** The bash tool ends its text with notes for the model. The heading says them in fewer words. */
const BASH_NOTES = new RegExp(String.raw`(?:^|\n\n)\[(?:${TRUNCATION})? ?(${ENDING})?\.?\]$`);
const JOB_NOTES = /(?:^|\n\n)\[Still running in the background as job (\d+),.*\]$/;
const LONGEST_NOTES = 1000;

const LONGEST_FOLDED_COMMAND = 2000;
const SHORTEST_TIMED_MS = 100;

/** A command that the user ran. */
export function ShellCommand({ block, layout }: { block: ShellBlock; layout: Layout }): ReactNode {
  const trouble = troubleOf(block);
  const stage = block.isRunning ? "running" : "done";
  const mark = callMark({ stage, isError: trouble !== "", result: { content: [] } });

  const facts = [timeFact(layout.elapsedMs, SHORTEST_TIMED_MS)];
  if (trouble) facts.push(alarm(trouble));
  if (block.excludeFromContext) facts.push(muted("not sent to the model"));
  else if (block.truncated) facts.push(gotFact("only a part"));
  if (block.fullOutputPath) facts.push(muted(oneLine(block.fullOutputPath)));

  const title = commandTitle("!", block.command, layout);
  const lines = outputLines(block.output);
  const rows = outputRows(lines, trouble !== "", shownOf(block), plain, layout);
  return (
    <Call mark={mark} title={title} facts={facts} hasFailed={trouble !== ""} layout={layout}>
      <Rows rows={rows} />
    </Call>
  );
}

const alarm: Paint = (text) => theme.bold(theme.fg("error", text));

/** While a command shares the screen with a turn in progress, it leaves that some room. */
function shownOf({ isRunning, isUnrecorded }: ShellBlock): number {
  if (isRunning) return SHOWN.output;
  return isUnrecorded ? SHOWN.content : SHOWN.userOutput;
}

function outputRows(
  lines: string[],
  hasFailed: boolean,
  limit: number,
  paint: Paint,
  layout: Layout,
): string[] {
  if (hasFailed && !layout.isExpanded) return failureRows(lines, limit, paint, layout.width - 2);
  return excerptRows({
    lines,
    end: "tail",
    limit,
    paint: hasFailed ? withCauses(paint) : paint,
    layout,
  });
}

function troubleOf({ cancelled, exitCode }: ShellBlock): string {
  if (cancelled) return "stopped";
  if (exitCode) return `exit ${exitCode}`;
  return "";
}

/** A command that the model ran. */
export function BashCall({ block, layout }: { block: ToolBlock; layout: Layout }): ReactNode {
  const { args, draft, result, stage, durationMs } = block;
  const { output, ending, jobId } = splitNotes(textOf(result?.content ?? "", "\n"));

  const facts = [timeFact(durationMs ?? layout.elapsedMs, SHORTEST_TIMED_MS)];
  if (ending) facts.push(alarm(ending.replace("status ", "").toLowerCase()));
  if (jobId) facts.push(muted(`goes on as job ${jobId}`));
  if (stage === "done") facts.push(cutFact(result?.details));
  if (isRecord(result?.details) && result.details.fullOutputPath) {
    facts.push(muted(`all output in ${oneLine(String(result.details.fullOutputPath))}`));
  }
  if (stage === "done" && !result) facts.push(muted("not run"));

  const command = draft ? draftSubject(draft.start) : String(args.command ?? "");
  const title = commandTitle("$", command, layout);
  const lines = outputLines(output);
  const rows = outputRows(lines, block.isError === true, SHOWN.output, dimOutput, layout);
  return (
    <BlockCall block={block} title={title} facts={facts} layout={layout}>
      <Rows rows={rows} />
    </BlockCall>
  );
}

/** What the command printed, and how it ended if that was badly. */
function splitNotes(text: string): { output: string; ending?: string; jobId?: string } {
  const [jobNotes, jobId] = JOB_NOTES.exec(text.slice(-LONGEST_NOTES)) ?? [];
  if (jobNotes) return { output: text.slice(0, -jobNotes.length), jobId };

  const [notes = "", ending] = BASH_NOTES.exec(text.slice(-LONGEST_NOTES)) ?? [];
  return { output: text.slice(0, text.length - notes.length), ending };
}

function commandTitle(sign: string, command: string, layout: Layout): string {
  return `${theme.bold(sign)} ${commandRows(command.trim(), layout).join("\n  ")}`;
}

function commandRows(command: string, { isExpanded, width }: Layout): string[] {
  if (isExpanded) return wrap(displayable(command), width - 4);

  const rows = wrap(displayable(command.slice(0, LONGEST_FOLDED_COMMAND)), width - 4);
  if (rows.length <= SHOWN.command) return rows;
  return [...rows.slice(0, SHOWN.command - 1), muted("…")];
}
