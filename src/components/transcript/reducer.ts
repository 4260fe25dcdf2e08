import { messageOf, type SessionEntry } from "../../protocol/entries.ts";
import type { AgentSessionEvent } from "../../protocol/events.ts";
import {
  type AgentMessage,
  type AssistantContent,
  type AssistantMessage,
  imagesOf,
  isUnfinished,
  textOf,
} from "../../protocol/messages.ts";
import type { ContentEvent } from "../../protocol/model.ts";
import type { NoticeLevel } from "../../protocol/ui.ts";
import { formatTokens, inert } from "../../support/text.ts";
import { type Block, isFinished, isProse, type ShellBlock, type ToolBlock } from "./blocks.ts";

export type TranscriptEvent = AgentSessionEvent | { type: "block"; block: Block };

/** Only what can still change. Finished blocks are handed out, so a step costs the same however long the session is. */
export interface TranscriptState {
  open: readonly Block[];
  /** How many parts of the current reply have a block. */
  parts: number;
  /** Why the last request failed. It is shown unless the next message is the reply to a retry. */
  failure?: string;
  /** The user's command, which joins the transcript once it is in the log. */
  shell?: ShellBlock;
}

export const EMPTY: TranscriptState = { open: [], parts: 0 };

const DRAFT_CHARACTERS = 300;
const SHELL_CHARACTERS = 20_000;

const note = (level: NoticeLevel, text: string): Block => ({
  kind: "note",
  level,
  text: inert(text),
});
const add = (state: TranscriptState, ...blocks: Block[]): TranscriptState => ({
  ...state,
  open: [...state.open, ...blocks],
});

/** A failure reads "who (cause). Advice.", and the advice is for when pink has given up. */
export const withoutAdvice = (message: string): string => message.replace(/\)\. [^)]*$/, ").");

export function reduce(
  state: TranscriptState,
  event: TranscriptEvent,
): { state: TranscriptState; finished: Block[] } {
  const next = step(state, event);
  const unfinished = next.open.findIndex((block) => !isFinished(block));
  const count = unfinished < 0 ? next.open.length : unfinished;
  return {
    state: count ? { ...next, open: next.open.slice(count) } : next,
    finished: next.open.slice(0, count),
  };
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
    case "tool_execution_update":
      return withCall(state, event.toolCallId, { stage: "running", result: event.partialResult });
    case "tool_execution_end":
      return finishCall(state, event.toolCallId, { ...event.result, ...event });
    case "entry_appended":
      if (event.entry.type === "context_edit")
        return { ...state, failure: state.failure && withoutAdvice(state.failure) };
      return event.entry.type === "custom"
        ? add(state, { kind: "entry", entry: event.entry })
        : state;
    case "compaction_end":
      if (event.result)
        return addMessage(state, { role: "compactionSummary", ...event.result, timestamp: 0 });
      return event.errorMessage && event.reason === "threshold"
        ? add(state, note("warning", `Compaction failed: ${event.errorMessage}`))
        : state;
    case "agent_settled":
      return settle(state, event.error);
    case "bash_execution_start":
      return { ...state, shell: { ...event, kind: "shell", output: "", isRunning: true } };
    case "bash_execution_update":
      return state.shell
        ? {
            ...state,
            shell: {
              ...state.shell,
              output: (state.shell.output + event.delta).slice(-SHELL_CHARACTERS),
            },
          }
        : state;
    case "bash_execution_end":
      return { ...state, shell: undefined };
    case "bash_recorded":
      return addMessage(state, event.message);
    default:
      return state;
  }
}

function blockOf(part: AssistantContent): Block {
  if (part.type === "toolCall")
    return { kind: "tool", id: part.id, name: part.name, args: part.arguments, stage: "waiting" };
  return { kind: part.type, text: part.type === "text" ? part.text : part.thinking };
}

/** Reads only the event's own delta: the message that it points to has run ahead. */
function stream(state: TranscriptState, event: ContentEvent): TranscriptState {
  const { contentIndex: index } = event;
  const part = event.partial.content[index];
  if (event.type.endsWith("_start") && part) {
    const draft = { index, start: "", length: 0 };
    const block: Block =
      part.type === "toolCall"
        ? { ...(blockOf(part) as ToolBlock), args: {}, stage: "streaming", draft }
        : { kind: part.type, text: "", index };
    return add({ ...state, parts: index + 1 }, block);
  }
  const open = state.open.map((block): Block => {
    if (isProse(block) && block.index === index)
      return "delta" in event
        ? { ...block, text: block.text + event.delta }
        : { kind: block.kind, text: block.text };
    if (block.kind !== "tool" || block.draft?.index !== index) return block;
    if (!("delta" in event)) return "toolCall" in event ? blockOf(event.toolCall) : block;
    const { start, length } = block.draft;
    return {
      ...block,
      draft: {
        index,
        start: (start + event.delta).slice(0, DRAFT_CHARACTERS),
        length: length + event.delta.length,
      },
    };
  });
  return { ...state, open };
}

function withCall(state: TranscriptState, id: string, change: Partial<ToolBlock>): TranscriptState {
  const at = state.open.findIndex(
    (block) => block.kind === "tool" && block.id === id && block.stage !== "done",
  );
  return at < 0
    ? state
    : { ...state, open: state.open.with(at, { ...(state.open[at] as ToolBlock), ...change }) };
}

function finishCall(
  state: TranscriptState,
  id: string,
  outcome: NonNullable<ToolBlock["result"]> & { durationMs?: number },
): TranscriptState {
  const { content, details, isError, durationMs } = outcome;
  return withCall(state, id, { stage: "done", result: { content, details }, isError, durationMs });
}

/** Closes whatever is open, and shows the failure that was held back. */
function settle(state: TranscriptState, error = state.failure): TranscriptState {
  const open = state.open.map((block): Block => {
    if (block.kind === "tool")
      return block.stage === "done"
        ? block
        : { ...block, stage: "done", draft: undefined, result: undefined };
    return isProse(block) ? { kind: block.kind, text: block.text } : block;
  });
  return {
    ...state,
    parts: 0,
    failure: undefined,
    open: error ? [...open, note("error", error)] : open,
  };
}

function addReply(state: TranscriptState, message: AssistantMessage): TranscriptState {
  const whole = add(
    { ...state, parts: 0, failure: undefined },
    ...message.content.slice(state.parts).map(blockOf),
  );
  const isEmpty = message.content.every((part) => part.type === "text" && !part.text.trim());
  if (!isUnfinished(message))
    return isEmpty ? add(whole, note("info", "The model's reply was empty.")) : whole;
  if (message.stopReason === "aborted") return add(settle(whole), note("info", "Stopped."));
  const said = message.content.length > 0 ? [note("info", "That reply broke off.")] : [];
  return { ...add(settle(whole), ...said), failure: message.errorMessage ?? "The request failed." };
}

function addMessage(state: TranscriptState, message: AgentMessage): TranscriptState {
  switch (message.role) {
    case "user": {
      const images = imagesOf(message.content).length;
      return add(settle(state), { kind: "user", text: textOf(message.content, "\n"), images });
    }
    case "assistant":
      return addReply(state, message);
    case "toolResult":
      return finishCall(state, message.toolCallId, message);
    case "bashExecution":
      return add(state, { kind: "shell", ...message });
    case "custom":
      return message.display ? add(state, { kind: "custom", message }) : state;
    case "compactionSummary":
      return add(state, {
        kind: "summary",
        title: `Compacted from ${formatTokens(message.tokensBefore)} tokens`,
        text: message.summary,
      });
    case "branchSummary":
      return add(state, {
        kind: "summary",
        title: "Summary of the branch that was left",
        text: message.summary,
      });
    default:
      return state;
  }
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
    take(message ? { type: "message_end", message } : { type: "entry_appended", entry });
  }
  take({ type: "agent_settled", aborted: false });
  return blocks;
}
