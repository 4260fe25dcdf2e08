import type {
  AssistantMessage,
  Message,
  TokenAmounts,
  ToolCall,
  ToolResultMessage,
} from "./messages.ts";
import type { ToolDeclaration } from "./tool.ts";

export const THINKING_LEVELS = ["off", "minimal", "low", "medium", "high", "xhigh", "max"] as const;
export type ThinkingLevel = (typeof THINKING_LEVELS)[number];

/** The prices of a request whose prompt is longer than `inputTokensAbove`. */
type PriceTier = TokenAmounts & { inputTokensAbove: number };

export interface Model {
  id: string;
  name: string;
  api: string;
  provider: string;
  baseUrl: string;
  reasoning: boolean;
  /** The provider's own name for a level; `null` marks a level that the model lacks. */
  thinkingLevelMap?: Partial<Record<ThinkingLevel, string | null>>;
  input: ("text" | "image")[];
  /** US dollars per million tokens. */
  cost: TokenAmounts & { tiers?: PriceTier[] };
  contextWindow: number;
  maxTokens: number;
  /** More fields for each request to an OpenAI-compatible API. */
  samplingParams?: Record<string, unknown>;
  compat?: Record<string, unknown>;
}

/** A member of the model cycle, with the level that its pattern pinned. */
export interface ScopedModel {
  model: Model;
  thinkingLevel?: ThinkingLevel;
}

export interface ModelContext {
  systemPrompt?: string;
  messages: readonly Message[];
  /** The same object for requests whose messages are never changed in place. It saves work. */
  conversation?: object;
  tools?: readonly ToolDeclaration[];
  /** For each tool that joined in mid-conversation, the result that loaded it. */
  toolsLoadedBy?: ReadonlyMap<string, ToolResultMessage>;
}

export interface StreamOptions {
  signal?: AbortSignal;
  reasoning?: ThinkingLevel;
  thinkingBudgets?: Partial<Record<ThinkingLevel, number>>;
  maxTokens?: number;
  temperature?: number;
  apiKey?: string;
  headers?: Record<string, string>;
  sessionId?: string;
  cacheRetention?: "none" | "short" | "long";
  /** Longest wait for a sign of life from the service. 0 waits for ever. */
  idleTimeoutMs?: number;
  /** Told what was left out after a refusal. Without it, no image or tool ever is. */
  onNotice?(message: string): void;
  /** The service has refused earlier reasoning, and is answering without it. */
  onReasoningDrop?(): void;
  /** May change the headers in place; `null` removes one. */
  onHeaders?(headers: Record<string, string | null>): Promise<void>;
  /** Returns the request body to send instead, or `undefined`. */
  onPayload?(payload: unknown): Promise<unknown>;
  onResponse?(response: { status: number; headers: Record<string, string> }): Promise<void>;
  onRawEvent?(data: unknown): Promise<void>;
}

/** What a failed request calls for: another try, a smaller context, or the user. */
export interface Failure {
  kind: "transient" | "overflow" | "fatal";
  retryAfterMs?: number;
}

/** `partial` is one object that grows as the reply streams. */
export type ContentEvent = { contentIndex: number; partial: AssistantMessage } & (
  | { type: "text_start" | "thinking_start" | "toolcall_start" }
  | { type: "text_delta" | "thinking_delta" | "toolcall_delta"; delta: string }
  | { type: "text_end" | "thinking_end"; content: string }
  | { type: "toolcall_end"; toolCall: ToolCall }
);

/**
 * A stream never throws. It sends `start` once the service has accepted the request, and always
 * ends with one `done` or `error`.
 */
export type AssistantMessageEvent =
  | { type: "start"; partial: AssistantMessage }
  | ContentEvent
  | { type: "done"; reason: "stop" | "length" | "toolUse"; message: AssistantMessage }
  | { type: "error"; reason: "error" | "aborted"; error: AssistantMessage; failure?: Failure };

export function isThinkingLevel(value: unknown): value is ThinkingLevel {
  return THINKING_LEVELS.includes(value as ThinkingLevel);
}

export function modelKey(model: Pick<Model, "provider" | "id">): string {
  return `${model.provider}/${model.id}`;
}

export function unknownLevel(value: unknown): string {
  const levels = THINKING_LEVELS.join(", ");
  return `${JSON.stringify(value)} is not a thinking level. The levels are: ${levels}.`;
}
