import type { EntryOf } from "../../protocol/entries.ts";
import { type BashExecutionMessage, type CustomMessage, textOf } from "../../protocol/messages.ts";
import type { ToolResult } from "../../protocol/tool.ts";
import type { NoticeLevel } from "../../protocol/ui.ts";
import { isRecord } from "../../support/schema.ts";

export interface ProseBlock {
  kind: "text" | "thinking";
  text: string;
  /** Its place in the reply, for as long as it is streaming. */
  index?: number;
}

export interface ToolBlock {
  kind: "tool";
  id: string;
  name: string;
  args: Record<string, unknown>;
  stage: "streaming" | "waiting" | "running" | "done";
  /** While the arguments stream: their start, and how long they are so far. */
  draft?: { index: number; start: string; length: number };
  result?: ToolResult;
  isError?: boolean;
  durationMs?: number;
}

/** A command that the user ran. */
export type ShellBlock = { kind: "shell"; isRunning?: boolean } & Pick<
  BashExecutionMessage,
  "command" | "output"
> &
  Partial<BashExecutionMessage>;

export interface NoteBlock {
  kind: "note";
  level: NoticeLevel;
  /** Already safe to draw, and perhaps styled, unless it has a format. */
  text: string;
  format?: "markdown" | "diff";
}

/** One thing in the transcript. A block never changes: a new one takes its place. */
export type Block =
  | ProseBlock
  | ToolBlock
  | ShellBlock
  | NoteBlock
  | { kind: "user"; text: string; images: number }
  | { kind: "summary"; title: string; text: string }
  | { kind: "custom"; message: CustomMessage }
  | { kind: "entry"; entry: EntryOf<"custom"> }
  | { kind: "banner"; rows(width: number): readonly string[] };

export const isProse = (block: Block | undefined): block is ProseBlock =>
  block?.kind === "text" || block?.kind === "thinking";

export function isFinished(block: Block): boolean {
  return block.kind === "tool"
    ? block.stage === "done"
    : !isProse(block) || block.index === undefined;
}

export function diffOf({ result }: ToolBlock): string | undefined {
  return isRecord(result?.details) && typeof result.details.diff === "string"
    ? result.details.diff
    : undefined;
}

/** What a search of the transcript looks through. */
export function searchText(block: Block): string {
  if (block.kind === "shell") return `${block.command}\n${block.output}`;
  if (block.kind === "custom") return textOf(block.message.content);
  if (block.kind !== "tool") return "text" in block ? block.text : "";
  const given = Object.values(block.args).filter((value) => typeof value === "string");
  return [block.name, ...given, diffOf(block) ?? textOf(block.result?.content ?? "")].join("\n");
}
