import type { Model, StreamOptions, ThinkingLevel } from "../protocol/model.ts";
import type { ToolDeclaration } from "../protocol/tool.ts";
import { LONGEST_TIMER_MS } from "../support/abort.ts";
import type { Compat } from "./compat.ts";
import type { Turn } from "./history.ts";
import type { ReplyBuilder } from "./reply.ts";

/** One request, with everything that does not depend on the wire API worked out. */
export interface Request {
  model: Model;
  compat: Compat;
  system: string;
  turns: Turn[];
  tools: readonly ToolDeclaration[];
  maxTokens: number;
  temperature?: number;
  level: ThinkingLevel;
  /** The provider's name for the level. `off` has none, unless the model's map gives it one. */
  effort: string | undefined;
  /** Tokens for thinking, for APIs that take a number. Always leaves room for an answer. */
  budget: number;
  cache: NonNullable<StreamOptions["cacheRetention"]>;
  sessionId?: string;
}

export interface Connection {
  baseUrl: string;
  apiKey: string | undefined;
  /** `null` removes a header that the SDK would send. */
  headers: Record<string, string | null>;
  signal: AbortSignal;
  fetch: typeof fetch;
}

/** A wire API. Any of the three may throw; `streamReply` turns that into a failed reply. */
export interface Adapter<Payload = unknown, Chunk = unknown> {
  payload(request: Request): Payload;
  send(payload: Payload, connection: Connection): Promise<AsyncIterable<Chunk>>;
  reader(reply: ReplyBuilder, request: Request): (chunk: Chunk) => void;
}

/** The service ended a reply for a reason that another try would not change. */
export class Refusal extends Error {
  constructor(reason: string) {
    super(`ended the reply early (${reason}). Reword the request, or choose another model.`);
  }
}

/** Our own idle timer and retries apply, so an SDK's are switched off. */
export const SDK_OPTIONS = { maxRetries: 0, timeout: LONGEST_TIMER_MS, logLevel: "off" } as const;

export function dataUrl({ mimeType, data }: { mimeType: string; data: string }): string {
  return `data:${mimeType};base64,${data}`;
}
