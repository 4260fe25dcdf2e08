import type { ThinkingLevel } from "./model.ts";
import type { ToolDeclaration } from "./tool.ts";

export interface TextContent {
  type: "text";
  text: string;
  textSignature?: string;
}

export interface ImageContent {
  type: "image";
  /** Base64. */
  data: string;
  mimeType: string;
}

export interface ThinkingContent {
  type: "thinking";
  thinking: string;
  thinkingSignature?: string;
  redacted?: boolean;
}

export interface ToolCall {
  type: "toolCall";
  id: string;
  name: string;
  arguments: Record<string, unknown>;
  thoughtSignature?: string;
  /** Why the streamed arguments could not be read. Such a call never runs. */
  argumentsError?: string;
}

export type UserContent = TextContent | ImageContent;
export type AssistantContent = TextContent | ThinkingContent | ToolCall;

export interface TokenAmounts {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

export interface Usage extends TokenAmounts {
  cacheWrite1h?: number;
  /** Part of `output`, not an addition to it. */
  reasoning?: number;
  totalTokens: number;
  cost: TokenAmounts & { total: number };
}

export type StopReason = "pending" | "stop" | "length" | "toolUse" | "error" | "aborted";

/** The first one declares the prompt and tools; later ones patch them. */
export interface SystemMessage {
  role: "system";
  content: string | TextContent[];
  sections?: Record<string, string | null>;
  toolsAdded?: ToolDeclaration[];
  toolsRemoved?: { name: string }[];
  timestamp: number;
}

export interface UserMessage {
  role: "user";
  content: string | UserContent[];
  timestamp: number;
}

export interface AssistantMessage {
  role: "assistant";
  content: AssistantContent[];
  api: string;
  provider: string;
  model: string;
  responseModel?: string;
  responseId?: string;
  thinkingLevel?: ThinkingLevel;
  usage: Usage;
  stopReason: StopReason;
  errorMessage?: string;
  rawStopReason?: string;
  durationMs?: number;
  timestamp: number;
}

/** A call that a tool made. Its result is not kept. */
export interface NestedCallRecord {
  id: string;
  name: string;
  arguments?: Record<string, unknown>;
  /** Stands in for arguments that were too large to keep. */
  argumentsBytes?: number;
  status: "ok" | "error" | "unfinished";
  durationMs?: number;
  error?: string;
}

export interface ToolResultMessage<Details = unknown> {
  role: "toolResult";
  toolCallId: string;
  toolName: string;
  content: UserContent[];
  details?: Details;
  usage?: Usage;
  nestedCalls?: { calls: NestedCallRecord[]; complete: boolean };
  isError: boolean;
  durationMs?: number;
  timestamp: number;
}

export interface BashResult {
  output: string;
  exitCode: number | undefined;
  cancelled: boolean;
  truncated: boolean;
  fullOutputPath?: string;
  fullOutputError?: string;
}

/** A command that the user ran with `!` or the RPC `bash` command. */
export interface BashExecutionMessage extends BashResult {
  role: "bashExecution";
  command: string;
  excludeFromContext?: boolean;
  timestamp: number;
}

export interface CustomMessage<Details = unknown> {
  role: "custom";
  customType: string;
  content: string | UserContent[];
  display: boolean;
  details?: Details;
  timestamp: number;
}

export interface BranchSummaryMessage {
  role: "branchSummary";
  summary: string;
  fromId: string | null;
  timestamp: number;
}

export interface CompactionSummaryMessage {
  role: "compactionSummary";
  summary: string;
  tokensBefore: number;
  timestamp: number;
}

/** What a provider understands. */
export type Message = UserMessage | AssistantMessage | ToolResultMessage;

export type AgentMessage =
  | Message
  | SystemMessage
  | BashExecutionMessage
  | CustomMessage
  | BranchSummaryMessage
  | CompactionSummaryMessage;

export function textOf(
  content: string | readonly (UserContent | AssistantContent)[],
  separator = "",
): string {
  if (typeof content === "string") return content;

  const textBlocks = content.filter((block) => block.type === "text");
  return textBlocks.map((block) => block.text).join(separator);
}

export function blocksOf(content: string | UserContent[]): UserContent[] {
  if (typeof content === "string") return [{ type: "text", text: content }];
  return content;
}

export function imagesOf(content: string | UserContent[]): ImageContent[] {
  return blocksOf(content).filter((block) => block.type === "image");
}

export function toolCallsOf(message: AssistantMessage): ToolCall[] {
  return message.content.filter((block) => block.type === "toolCall");
}

/** Failed and aborted replies stay in the log but are never sent to a model. */
export function isUnfinished(message: AssistantMessage): boolean {
  return message.stopReason === "error" || message.stopReason === "aborted";
}

export function emptyUsage(): Usage {
  const zero = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  return { ...zero, totalTokens: 0, cost: { ...zero, total: 0 } };
}

/** Adds `more` to `total`, in place. */
export function addUsage(total: Usage, more: Usage): Usage {
  for (const kind of ["input", "output", "cacheRead", "cacheWrite"] as const) {
    total[kind] += more[kind] ?? 0;
    total.cost[kind] += more.cost?.[kind] ?? 0;
  }

  total.totalTokens += more.totalTokens ?? 0;
  total.cost.total += more.cost?.total ?? 0;
  return total;
}
