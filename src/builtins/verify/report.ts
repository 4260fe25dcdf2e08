// What the model is told of one round of checks, and how the screen shows it.
import type { Block, ToolBlock } from "../../components/transcript/blocks.ts";
import type { Renderer } from "../../extensions/types.ts";
import type { EntryDraft } from "../../protocol/entries.ts";
import { type CustomMessage, textOf } from "../../protocol/messages.ts";
import { inert } from "../../support/text.ts";

export const REPORT_TYPE = "pink.check";

/** The details of a report's message. */
export interface Round {
  /** From 1. */
  attempt: number;
  attempts: number;
  passed: boolean;
  check?: Pick<ToolBlock, "result" | "durationMs"> & { command: string; isError: boolean };
  /** Whatever else was found: files that were put back, an answer that does not fit. */
  findings: string[];
}

export function reportOf(round: Round): EntryDraft {
  const paragraphs = [...round.findings];
  if (round.check) paragraphs.push(describeCheck(round.check));

  const content = paragraphs.join("\n\n");
  return {
    type: "custom_message",
    customType: REPORT_TYPE,
    content,
    display: true,
    details: round,
  };
}

function describeCheck({ command, isError, result }: NonNullable<Round["check"]>): string {
  if (!isError) return `The check passed: ${command}`;

  const output = textOf(result?.content ?? "", "\n");
  const advice = "The work is not done until it passes. Mend the cause, and not the check.";
  return `The check failed: ${command}\n\n<output>\n${output}\n</output>\n\n${advice}`;
}

export const renderReport: Renderer<CustomMessage> = ({ details }, { drawBlocks }, theme) => {
  const round = details as Round;
  const heading = theme.fg(round.passed ? "success" : "error", `◆ ${headingOf(round)}`);
  const blocks = blocksOf(round);
  return {
    render: (width) => [heading, ...blocks.flatMap((block) => drawBlocks([block], width))],
    invalidate() {},
  };
};

function headingOf({ passed, attempt, attempts }: Round): string {
  const verdict = passed ? "Check passed" : "Check failed";
  return passed && attempt === 1 ? verdict : `${verdict}, try ${attempt} of ${attempts}`;
}

function blocksOf({ check, findings }: Round): Block[] {
  const notes = findings.map(
    (text): Block => ({ kind: "note", level: "warning", text: inert(text) }),
  );
  if (!check) return notes;

  const { command, ...outcome } = check;
  const call = { id: REPORT_TYPE, name: "bash", args: { command }, ...outcome };
  return [...notes, { kind: "tool", stage: "done", ...call }];
}
