import type { EntryDraft, EntryOf, SessionEntry } from "../protocol/entries.ts";
import type { CompactionReason, CompactionResult, EventOf } from "../protocol/events.ts";
import type {
  AgentMessage,
  BashResult,
  CustomMessage,
  ImageContent,
  Message,
  SystemMessage,
  Usage,
} from "../protocol/messages.ts";
import type { Model, ThinkingLevel } from "../protocol/model.ts";
import type { ToolEffects, ToolResult } from "../protocol/tool.ts";
import type { BashOperations } from "../tools/shell.ts";
import type { CompactionPreparation } from "./compaction/prepare.ts";
import type { ProjectedEntry } from "./log/projection.ts";
import type { SystemPromptOptions } from "./system-prompt.ts";

export type InputSource = "interactive" | "rpc" | "extension";
export type Delivery = "steer" | "followUp";
export type ReplaceReason = "new" | "resume" | "fork";
export type CustomMessageInput = Pick<CustomMessage, "customType" | "content" | "details"> & {
  display?: boolean;
};

export interface TreeOptions {
  customInstructions?: string;
  /** `customInstructions` stands in for our own instructions instead of adding to them. */
  replaceInstructions?: boolean;
  label?: string;
}

export interface TreePreparation extends TreeOptions {
  targetId: string;
  /** Where the leaf will be: the target, or its parent when the target is a prompt. */
  newLeafId: string | null;
  oldLeafId: string | null;
  commonAncestorId: string | null;
  entriesToSummarize: SessionEntry[];
  userWantsSummary: boolean;
}

export interface RegisteredMcpServer {
  name: string;
  /** As an entry of mcp.json. */
  config: Record<string, unknown>;
  extensionPath: string;
}

export interface ContextPreview {
  contextEntries: ProjectedEntry[];
  contextMessages: AgentMessage[];
  llmMessages: Message[];
  pendingMessages: AgentMessage[];
  canContinue: boolean;
}

/** A point where handlers may add entries and ask for one more request. */
interface Boundary {
  entries: EntryDraft[];
  continue: boolean;
  /** Handlers always get it: the context, with the entries proposed so far. */
  readonly context?: ContextPreview;
}

/** pink's own: what an event says of the sub-agent that it comes from, if it does. */
export interface Caller {
  agent?: string;
  /** The folder that it works in, if that is not this session's. */
  cwd?: string;
  /** The call that started it. */
  agentCallId?: string;
}

interface ToolUse extends Caller {
  parentToolCallId?: string;
  toolCallId: string;
  toolName: string;
  input: Record<string, unknown>;
}

interface GatedUse extends ToolUse {
  isReadOnly: boolean;
  effects?: ToolEffects;
  /** Fires when the call is no longer wanted, so that a question about it can be withdrawn. */
  signal?: AbortSignal;
  /** The command will run inside the operating system's sandbox. */
  isSandboxed?: boolean;
  /** Makes a search or a listing leave out each absolute path that passes the test. */
  hide?(isHidden: (file: string) => boolean): void;
}

interface Block {
  block?: boolean;
  reason?: string;
  terminate?: boolean;
}

interface Stop {
  /** pink's own: the run fails here, for this reason. */
  stop?: string;
}

interface Cancel {
  cancel?: boolean;
}

interface CompactionCause {
  reason: CompactionReason;
  willRetry: boolean;
}

type Hook<Event, Result = never> = { event: Event; result: Result };

/** Session events that extensions hear exactly as subscribers do. */
export type Mirrored =
  | "agent_start"
  | "agent_end"
  | "agent_settled"
  | "message_start"
  | "message_update"
  | "tool_execution_start"
  | "tool_execution_update"
  | "tool_execution_end"
  | "session_info_changed";

/**
 * Each event that extensions can handle: its fields, and what a handler may return.
 * @public The declarations of other files name it.
 */
export interface HookTable extends MirroredHooks {
  project_trust: Hook<{ cwd: string }, { trusted: "yes" | "no" | "undecided"; remember?: boolean }>;
  resources_discover: Hook<
    { cwd: string; reason: "startup" | "reload" },
    { skillPaths?: string[]; promptPaths?: string[]; themePaths?: string[] }
  >;
  session_start: Hook<{
    reason: "startup" | "reload" | ReplaceReason;
    previousSessionFile?: string;
  }>;
  session_shutdown: Hook<{ reason: "quit" | "reload" | ReplaceReason; targetSessionFile?: string }>;
  session_before_switch: Hook<{ reason: "new" | "resume"; targetSessionFile?: string }, Cancel>;
  session_before_fork: Hook<{ entryId: string; position: "before" | "at" }, Cancel>;
  session_before_compact: Hook<
    CompactionCause & {
      preparation: CompactionPreparation;
      branchEntries: SessionEntry[];
      customInstructions?: string;
      signal: AbortSignal;
    },
    Cancel & { compaction?: CompactionResult }
  >;
  session_compact: Hook<
    CompactionCause & { compactionEntry: EntryOf<"compaction">; fromExtension: boolean }
  >;
  session_compact_failed: Hook<
    CompactionCause & { errorMessage?: string; aborted: boolean; fromExtension: boolean }
  >;
  session_before_tree: Hook<
    { preparation: TreePreparation; signal: AbortSignal },
    Cancel & TreeOptions & { summary?: { summary: string; details?: unknown; usage?: Usage } }
  >;
  session_tree: Hook<{
    newLeafId: string | null;
    oldLeafId: string | null;
    summaryEntry?: SessionEntry;
    fromExtension: boolean;
  }>;
  input: Hook<
    { text: string; images?: ImageContent[]; source: InputSource; streamingBehavior?: Delivery },
    | { action: "continue" | "handled" }
    | { action: "transform"; text: string; images?: ImageContent[] }
  >;
  before_agent_start: Hook<
    {
      messageType: "user" | "custom";
      prompt?: string;
      images?: ImageContent[];
      message?: CustomMessage;
      readonly systemPrompt: string;
      systemPromptOptions: SystemPromptOptions;
    },
    { message?: CustomMessageInput; systemPrompt?: string } & Stop
  >;
  agent_before_settle: Hook<Boundary & Stop, Partial<Boundary> & Stop>;
  /** pink's own: before each request of a run but the first. */
  turn_gate: Hook<{ turnsTaken: number } & Caller, Stop>;
  /** pink's own: a sub-agent's `before_agent_start`. `tools` has those for its scripts too. */
  sub_agent_start: Hook<
    { systemPromptOptions: SystemPromptOptions; tools: string[]; model?: Model } & Caller,
    Stop
  >;
  /** pink's own: a sub-agent's run is over. */
  sub_agent_settled: Hook<Caller>;
  /** pink's own: something other than the session's own requests has cost tokens. */
  usage_appended: Hook<{ usage: Usage }>;
  turn_start: Hook<{ turnIndex: number; timestamp: number }>;
  turn_end: Hook<
    EventOf<"turn_end"> &
      Boundary & {
        turnIndex: number;
        messageEntryId: string;
        toolResultEntryIds: string[];
        outcome: "completed" | "error" | "aborted";
      },
    Partial<Boundary>
  >;
  message_end: Hook<{ message: AgentMessage }, { message?: AgentMessage }>;
  context: Hook<{ messages: AgentMessage[] }, { messages?: AgentMessage[] }>;
  context_with_system: Hook<
    { messages: (Message | SystemMessage)[] },
    { messages?: (Message | SystemMessage)[] }
  >;
  mcp_servers_change: Hook<{ servers: RegisteredMcpServer[] }>;
  before_provider_headers: Hook<{ headers: Record<string, string | null> }>;
  before_provider_request: Hook<{ payload: unknown }, object>;
  after_provider_response: Hook<{ status: number; headers: Record<string, string> }>;
  provider_stream_event: Hook<{ provider: string; api: string; model: string; data: unknown }>;
  /** Handlers may change `input` in place. */
  tool_call: Hook<ToolUse, Block>;
  /** pink's own: after `tool_call` and validation, with a copy of the arguments that will run. */
  tool_gate: Hook<GatedUse, Block>;
  /** pink's own: just before a call runs. `after` is called as soon as it has ended. */
  tool_run: Hook<
    Pick<GatedUse, keyof ToolUse | "isReadOnly" | "effects"> & {
      signal: AbortSignal;
    },
    { after?(): Promise<void> }
  >;
  tool_result: Hook<ToolUse & ToolResult & { isError: boolean }, Partial<ToolResult>>;
  user_bash: Hook<
    { command: string; excludeFromContext: boolean; cwd: string },
    { operations?: BashOperations; result?: BashResult }
  >;
  model_select: Hook<{ model: Model; previousModel: Model | undefined; source: "set" | "cycle" }>;
  thinking_level_select: Hook<{ level: ThinkingLevel; previousLevel: ThinkingLevel }>;
  ui_prompt_start: Hook<{ reason: "ui_prompt"; kind: string; title?: string }>;
  ui_prompt_end: Hook<{ reason: "ui_prompt"; kind: string; title?: string }>;
}

type MirroredHooks = { [Type in Mirrored]: Hook<EventOf<Type>> };

export type HookType = keyof HookTable;
export type HookEvent<Type extends HookType = HookType> = {
  [T in Type]: { type: T } & HookTable[T]["event"];
}[Type];
export type HookResult<Type extends HookType> = HookTable[Type]["result"];

/** How the session reaches extensions. A failing handler is reported; in a gate it also throws. */
export interface Hooks {
  has(type: HookType): boolean;
  /** Yields each handler's result in turn, so that the caller can update the event for the next. */
  results<Event extends HookEvent>(event: Event): AsyncIterable<HookResult<Event["type"]>>;
  /** Calls every handler and ignores what they return. */
  notify(event: HookEvent): Promise<void>;
}
