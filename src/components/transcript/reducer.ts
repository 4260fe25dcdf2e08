import { messageOf, type SessionEntry } from "../../protocol/entries.ts";
import type { AgentSessionEvent, EventOf } from "../../protocol/events.ts";
import {
  type AgentMessage,
  type AssistantMessage,
  type BashExecutionMessage,
  imagesOf,
  isUnfinished,
  textOf,
} from "../../protocol/messages.ts";
import type { ContentEvent } from "../../protocol/model.ts";
import type { ToolResult } from "../../protocol/tool.ts";
import type { NoticeLevel } from "../../protocol/ui.ts";
import { formatTokens, inert } from "../../support/text.ts";
import { type Block, isFinished, type ShellBlock, type ToolBlock } from "./blocks.ts";
import { advance, blockOf, closed, emptyBlockOf } from "./streaming.ts";

export type TranscriptEvent = AgentSessionEvent | { type: "block"; block: Block };

/**
 * Only what can still change. Finished blocks are handed out, so a step costs the same however long
 * the session is.
 */
export interface TranscriptState {
  open: readonly Block[];
  /** How many parts of the current reply have a block. */
  parts: number;
  /** Why the last request failed. It is shown unless the next message is the reply to a retry. */
  failure?: string;
  /** The user's command, while it runs. */
  shell?: ShellBlock;
  /** Commands that ended during a turn. They are shown last, until the log gives them a place. */
  unrecorded: readonly ShellBlock[];
}

export const EMPTY: TranscriptState = { open: [], parts: 0, unrecorded: [] };

/** This much of a running command's output is kept. */
const SHELL_CHARACTERS = 20_000;

/** A failure reads "who (cause). Advice.", and the advice is for when pink has given up. */
export function withoutAdvice(message: string): string {
  return message.replace(/\)\. [^)]*$/, ").");
}

export function reduce(
  state: TranscriptState,
  event: TranscriptEvent,
): { state: TranscriptState; finished: Block[] } {
  const next = step(state, event);

  // Blocks leave in order, so a finished one waits for those before it.
  const firstUnfinished = next.open.findIndex((block) => !isFinished(block));
  const count = firstUnfinished < 0 ? next.open.length : firstUnfinished;
  if (count === 0) return { state: next, finished: [] };

  return { state: { ...next, open: next.open.slice(count) }, finished: next.open.slice(0, count) };
}

/** The transcript of a stored branch: the same blocks as watching it happen gave. */
export function replay(branch: readonly SessionEntry[]): Block[] {
  const blocks: Block[] = [];
  let state = EMPTY;
  const take = (event: TranscriptEvent): void => {
    const next = reduce(state, event);
    state = next.state;
    blocks.push(...next.finished);
  };

  for (const entry of branch) {
    const message = messageOf(entry);
    if (message) take({ type: "message_end", message });
    else take({ type: "entry_appended", entry });
  }
  take({ type: "agent_settled", aborted: false });
  return blocks;
}

function step(state: TranscriptState, event: TranscriptEvent): TranscriptState {
  switch (event.type) {
    case "block":
      return add(state, event.block);
    case "notice":
      return add(state, note(event.level, event.message));
    case "message_update":
      return stream(state, event.assistantMessageEvent);
    case "message_end":
      return addMessage(state, event.message);
    case "bash_recorded":
      return addMessage(withoutOldestShell(state), event.message);
    case "tool_execution_update":
      return withCall(state, event.toolCallId, { stage: "running", result: event.partialResult });
    case "tool_execution_end":
      return finishCall(state, event.toolCallId, { ...event.result, ...event });
    case "entry_appended":
      return addEntry(state, event.entry);
    case "compaction_end":
      return endCompaction(state, event);
    case "agent_settled":
      return settle(state, event.error);
    case "bash_execution_start":
      return { ...state, shell: { ...event, kind: "shell", output: "", isRunning: true } };
    case "bash_execution_update":
      return addShellOutput(state, event.delta);
    case "bash_execution_end":
      return endShell(state, event.message);
    default:
      return state;
  }
}

function add(state: TranscriptState, ...blocks: Block[]): TranscriptState {
  return { ...state, open: [...state.open, ...blocks] };
}

function note(level: NoticeLevel, text: string): Block {
  return { kind: "note", level, text: inert(text) };
}

function stream(state: TranscriptState, event: ContentEvent): TranscriptState {
  const index = event.contentIndex;
  const part = event.partial.content[index];
  if (part && event.type.endsWith("_start")) {
    return add({ ...state, parts: index + 1 }, emptyBlockOf(part, index));
  }
  return { ...state, open: state.open.map((block) => advance(block, event)) };
}

function withCall(state: TranscriptState, id: string, change: Partial<ToolBlock>): TranscriptState {
  const index = state.open.findIndex(
    (block) => block.kind === "tool" && block.id === id && block.stage !== "done",
  );
  if (index < 0) return state;

  const call = state.open[index] as ToolBlock;
  return { ...state, open: state.open.with(index, { ...call, ...change }) };
}

function finishCall(
  state: TranscriptState,
  id: string,
  { content, details, isError, durationMs }: ToolResult & { durationMs?: number },
): TranscriptState {
  return withCall(state, id, { stage: "done", result: { content, details }, isError, durationMs });
}

function addEntry(state: TranscriptState, entry: SessionEntry): TranscriptState {
  if (entry.type === "custom") return add(state, { kind: "entry", entry });

  // A failed reply is edited out of the context when its request is to be sent again.
  if (entry.type === "context_edit" && state.failure) {
    return { ...state, failure: withoutAdvice(state.failure) };
  }
  return state;
}

function endCompaction(state: TranscriptState, event: EventOf<"compaction_end">): TranscriptState {
  const { result, errorMessage, reason } = event;
  if (result) return addMessage(state, { role: "compactionSummary", ...result, timestamp: 0 });

  if (errorMessage && reason === "threshold") {
    return add(state, note("warning", `Compaction failed: ${errorMessage}`));
  }
  return state;
}

function addShellOutput(state: TranscriptState, delta: string): TranscriptState {
  const { shell } = state;
  if (!shell) return state;

  const output = (shell.output + delta).slice(-SHELL_CHARACTERS);
  return { ...state, shell: { ...shell, output } };
}

/** With no turn in progress, a command is in the log before it is said to have ended. */
function withoutOldestShell(state: TranscriptState): TranscriptState {
  if (state.unrecorded.length === 0) return { ...state, shell: undefined };
  return { ...state, unrecorded: state.unrecorded.slice(1) };
}

function endShell(state: TranscriptState, message?: BashExecutionMessage): TranscriptState {
  const ended = { ...state, shell: undefined };
  if (!state.shell || !message) return ended;

  const block: ShellBlock = { kind: "shell", ...message, isUnrecorded: true };
  return { ...ended, unrecorded: [...state.unrecorded, block] };
}

/** Closes whatever is open, and shows the failure that was held back. */
function settle(state: TranscriptState, error = state.failure): TranscriptState {
  const open = state.open.map(closed);
  if (error) open.push(note("error", error));
  return { ...state, open, parts: 0, failure: undefined };
}

function addMessage(state: TranscriptState, message: AgentMessage): TranscriptState {
  switch (message.role) {
    case "user": {
      const text = textOf(message.content, "\n");
      const images = imagesOf(message.content);
      return add(settle(state), { kind: "user", text, images });
    }
    case "assistant":
      return addReply(state, message);
    case "toolResult":
      return finishCall(state, message.toolCallId, message);
    case "bashExecution":
      return add(state, { kind: "shell", ...message });
    case "custom":
      if (!message.display) return state;
      return add(state, { kind: "custom", message });
    case "compactionSummary": {
      const title = `Compacted from ${formatTokens(message.tokensBefore)} tokens`;
      return add(state, { kind: "summary", title, text: message.summary });
    }
    case "branchSummary": {
      const title = "Summary of the branch that was left";
      return add(state, { kind: "summary", title, text: message.summary });
    }
    default:
      return state;
  }
}

function addReply(state: TranscriptState, message: AssistantMessage): TranscriptState {
  const notStreamed = message.content.slice(state.parts).map(blockOf);
  const whole = add({ ...state, parts: 0, failure: undefined }, ...notStreamed);
  if (isUnfinished(message)) return breakOff(settle(whole), message);

  const isEmpty = message.content.every((part) => part.type === "text" && !part.text.trim());
  if (isEmpty) return add(whole, note("info", "The model's reply was empty."));
  return whole;
}

/** After a reply that was stopped or that failed. A failure is held back, as a retry may follow. */
function breakOff(state: TranscriptState, message: AssistantMessage): TranscriptState {
  if (message.stopReason === "aborted") return add(state, note("info", "Stopped."));

  const failed = { ...state, failure: message.errorMessage ?? "The request failed." };
  if (message.content.length === 0) return failed;
  return add(failed, note("info", "That reply broke off."));
}
