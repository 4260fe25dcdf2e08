import type { SessionEntry } from "./entries.ts";
import type {
  AgentMessage,
  AssistantMessage,
  BashExecutionMessage,
  ToolResultMessage,
  Usage,
} from "./messages.ts";
import type { ContentEvent, ThinkingLevel } from "./model.ts";
import type { ToolResult } from "./tool.ts";
import type { NoticeLevel } from "./ui.ts";

export type CompactionReason = "manual" | "threshold" | "overflow";

export interface CompactionResult {
  summary: string;
  firstKeptEntryId: string;
  tokensBefore: number;
  estimatedTokensAfter?: number;
  usage?: Usage;
  details?: unknown;
}

interface ToolExecution {
  /** The call that made this one, if the model did not. */
  parentToolCallId?: string;
  toolCallId: string;
  toolName: string;
}

interface RetryWait {
  attempt: number;
  maxAttempts: number;
  delayMs: number;
  errorMessage: string;
}

export type AgentSessionEvent =
  | { type: "agent_start" }
  | { type: "agent_end"; messages: AgentMessage[]; willRetry: boolean }
  /**
   * Exactly one ends every run. `error` says why a run stopped short of an answer. A handler may
   * set `answer`, which then stands for the last reply's text, as it does with `--output-schema`.
   */
  | { type: "agent_settled"; aborted: boolean; error?: string; answer?: string }
  | { type: "turn_start" }
  | { type: "turn_end"; message: AssistantMessage; toolResults: ToolResultMessage[] }
  | { type: "message_start"; message: AgentMessage }
  | { type: "message_update"; message: AssistantMessage; assistantMessageEvent: ContentEvent }
  | { type: "message_end"; message: AgentMessage }
  | ({ type: "tool_execution_start"; args: Record<string, unknown> } & ToolExecution)
  | ({
      type: "tool_execution_update";
      args: Record<string, unknown>;
      partialResult: ToolResult;
    } & ToolExecution)
  | ({
      type: "tool_execution_end";
      result: ToolResult;
      isError: boolean;
      durationMs?: number;
    } & ToolExecution)
  | { type: "queue_update"; steering: string[]; followUp: string[] }
  /** For entries that no other event announces, such as an extension's own and context edits. */
  | { type: "entry_appended"; entry: SessionEntry }
  | { type: "session_info_changed"; name?: string }
  | { type: "thinking_level_changed"; level: ThinkingLevel }
  | { type: "compaction_start"; reason: CompactionReason }
  | {
      type: "compaction_end";
      reason: CompactionReason;
      result?: CompactionResult;
      aborted: boolean;
      willRetry: boolean;
      errorMessage?: string;
    }
  | ({ type: "auto_retry_start" } & RetryWait)
  | { type: "auto_retry_end"; success: boolean; attempt: number; finalError?: string }
  | ({ type: "summarization_retry_scheduled" } & RetryWait)
  | {
      type: "summarization_retry_attempt_start";
      source: "compaction" | "branchSummary";
      reason?: CompactionReason;
    }
  | { type: "summarization_retry_finished" }
  | { type: "bash_execution_update"; id?: string; delta: string }
  | LocalEvent;

/** For subscribers in this process. pi's clients do not know these, so they stay off the wire. */
export type LocalEvent =
  | { type: "notice"; level: NoticeLevel; message: string }
  | { type: "model_changed" }
  | { type: "label_changed"; entryId: string; label?: string }
  /** The user's own command started or ended; its output comes as `bash_execution_update`. */
  | { type: "bash_execution_start"; command: string; excludeFromContext: boolean }
  | { type: "bash_execution_end"; message?: BashExecutionMessage }
  /** The finished command has entered the log, which waits for the end of a turn in progress. */
  | { type: "bash_recorded"; message: BashExecutionMessage }
  /** The active branch is a different one now, so a transcript must be rebuilt from the log. */
  | { type: "branch_changed" }
  /** Extensions, skills, templates, themes or settings were loaded again. */
  | { type: "resources_changed" };

export type EventOf<Type extends AgentSessionEvent["type"]> = Extract<
  AgentSessionEvent,
  { type: Type }
>;

type WithoutPartial<Event> = Event extends unknown ? Omit<Event, "partial"> : never;

/** An event as JSON and RPC modes write it. */
export type JsonAgentSessionEvent =
  | Exclude<AgentSessionEvent, LocalEvent | { type: "message_update" }>
  | {
      type: "message_update";
      usage: Usage;
      assistantMessageEvent: WithoutPartial<ContentEvent> & { id?: string; toolName?: string };
    };

export function toJsonEvent(event: AgentSessionEvent): JsonAgentSessionEvent | undefined {
  switch (event.type) {
    case "message_update":
      return toJsonUpdate(event);
    case "notice":
    case "model_changed":
    case "label_changed":
    case "bash_execution_start":
    case "bash_execution_end":
    case "bash_recorded":
    case "branch_changed":
    case "resources_changed":
      return undefined;
    default:
      return event;
  }
}

/** Only the change goes on the wire, not the message so far. The start of a call names its tool. */
function toJsonUpdate(event: EventOf<"message_update">): JsonAgentSessionEvent {
  const { partial, ...delta } = event.assistantMessageEvent;
  const update = { type: "message_update" as const, usage: partial.usage };

  const block = partial.content[delta.contentIndex];
  if (delta.type === "toolcall_start" && block?.type === "toolCall") {
    return { ...update, assistantMessageEvent: { ...delta, id: block.id, toolName: block.name } };
  }
  return { ...update, assistantMessageEvent: delta };
}
