import type { EntryOf } from "../../protocol/entries.ts";
import {
  type BashExecutionMessage,
  type CustomMessage,
  type ImageContent,
  textOf,
} from "../../protocol/messages.ts";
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
  /** While the arguments stream: the start and the end of their JSON, and its length so far. */
  draft?: { index: number; start: string; end: string; length: number };
  result?: ToolResult;
  isError?: boolean;
  durationMs?: number;
}

/** A command that the user ran. */
export interface ShellBlock extends Partial<BashExecutionMessage> {
  kind: "shell";
  command: string;
  output: string;
  isRunning?: boolean;
  /** It has ended, and waits for the end of the turn to enter the log. */
  isUnrecorded?: boolean;
}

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
  | { kind: "user"; text: string; images: ImageContent[] }
  | { kind: "summary"; title: string; text: string }
  | { kind: "custom"; message: CustomMessage }
  | { kind: "entry"; entry: EntryOf<"custom"> }
  | { kind: "banner"; rows(width: number): readonly string[] };

export function isProse(block: Block | undefined): block is ProseBlock {
  return block?.kind === "text" || block?.kind === "thinking";
}

export function isFinished(block: Block): boolean {
  if (block.kind === "tool") return block.stage === "done";
  if (isProse(block)) return block.index === undefined;
  return true;
}

export function diffOf({ result }: ToolBlock): string | undefined {
  const details = result?.details;
  if (isRecord(details) && typeof details.diff === "string") return details.diff;
  return undefined;
}

/** What a search of the transcript looks through. */
export function searchText(block: Block): string {
  switch (block.kind) {
    case "shell":
      return `${block.command}\n${block.output}`;
    case "custom":
      return textOf(block.message.content);
    case "tool": {
      const given = Object.values(block.args).filter((value) => typeof value === "string");
      const outcome = diffOf(block) ?? textOf(block.result?.content ?? "");
      return [block.name, ...given, outcome].join("\n");
    }
    case "entry":
    case "banner":
      return "";
    default:
      return block.text;
  }
}
