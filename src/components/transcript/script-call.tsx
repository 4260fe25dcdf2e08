import type { ReactNode } from "react";
import { textOf } from "../../protocol/messages.ts";
import type { ScriptCall as InnerCall, ScriptDetails } from "../../protocol/script.ts";
import { isRecord } from "../../support/schema.ts";
import { plural } from "../../support/text.ts";
import { displayable, oneLine, truncateToWidth, wrap } from "../../terminal/text.ts";
import { Highlighter } from "../markdown/highlight.ts";
import { Rows } from "../render.tsx";
import { accent, muted, theme } from "../theme.ts";
import type { ToolBlock } from "./blocks.ts";
import {
  BlockCall,
  cutFact,
  dimOutput,
  excerptRows,
  type Layout,
  outputLines,
  SHOWN,
  timeFact,
} from "./call.tsx";

const SHOWN_CALLS = 6;
const SHORTEST_TIMED_MS = 1000;
/** The parts of a result that only the model needs. */
const FRAMING = /^Script (completed|failed) in .*\n?|^<\/?console_output>\n?/gm;
const ERROR_START = /^(?=Script error: )/m;

export function isScript({ name, args, draft }: ToolBlock): boolean {
  return name === "codemode" && !draft && typeof args.code === "string";
}

/** A script, the calls that it makes, and what it puts out. */
export function ScriptCall({ block, layout }: { block: ToolBlock; layout: Layout }): ReactNode {
  const { calls, callCount = calls.length } = detailsOf(block);
  const facts = [
    callCount > 0 ? muted(plural(callCount, "call")) : "",
    cutFact(block.result?.details),
    timeFact(block.durationMs ?? layout.elapsedMs, SHORTEST_TIMED_MS),
  ];
  const outcome = [...callRows(calls, callCount, layout), ...resultRows(block, layout)];
  const rows = codeRows(String(block.args.code), layout);
  if (outcome.length > 0) rows.push(muted("───"), ...outcome);

  const title = theme.fg("toolTitle", theme.bold(block.name));
  return (
    <BlockCall block={block} title={title} facts={facts} layout={layout}>
      <Rows rows={rows} />
    </BlockCall>
  );
}

function detailsOf({ result }: ToolBlock): ScriptDetails {
  const details = result?.details;
  const hasCalls = isRecord(details) && Array.isArray(details.calls);
  return hasCalls ? (details as unknown as ScriptDetails) : { calls: [] };
}

function codeRows(code: string, layout: Layout): string[] {
  const highlighter = new Highlighter("js");
  const paint = (line: string): string => highlighter.line(line);
  const lines = code.trim().split(/\r?\n/);
  return excerptRows({ lines, end: "head", limit: SHOWN.draft, paint, layout });
}

function callRows(calls: InnerCall[], count: number, { isExpanded, width }: Layout): string[] {
  const shown = isExpanded ? calls : calls.slice(-SHOWN_CALLS);
  const rows = shown.map((call) => {
    const error = call.error ? `  ${theme.fg("error", oneLine(call.error))}` : "";
    const row = `${markOf(call)} ${oneLine(call.name)} ${muted(oneLine(call.args))}${error}`;
    return truncateToWidth(row, width - 2);
  });

  const earlier = count - shown.length;
  return earlier > 0 ? [muted(`… ${plural(earlier, "earlier call")}`), ...rows] : rows;
}

function markOf({ status }: InnerCall): string {
  if (status === "ok") return theme.fg("success", "●");
  if (status === "error") return theme.fg("error", "✗");
  return status === "running" ? accent("○") : muted("○");
}

/** The error is shown whole, however much output came before it. */
function resultRows({ result, isError }: ToolBlock, layout: Layout): string[] {
  const text = textOf(result?.content ?? [], "\n").replace(FRAMING, "");
  const parts = isError ? text.split(ERROR_START) : [text, ""];
  const error = parts.pop() ?? "";

  const lines = outputLines(parts.join(""));
  const rows = excerptRows({ lines, end: "head", limit: SHOWN.output, paint: dimOutput, layout });
  if (!error) return rows;
  return [...rows, ...wrap(theme.fg("error", displayable(error)), layout.width - 2)];
}
