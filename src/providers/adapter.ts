import type { Model, StreamOptions, ThinkingLevel } from "../protocol/model.ts";
import type { ToolDeclaration } from "../protocol/tool.ts";
import { LONGEST_TIMER_MS } from "../support/abort.ts";
import type { Compat } from "./compat.ts";
import type { Turn } from "./history.ts";
import type { ReplyBuilder } from "./reply.ts";
import type { ArgumentNames } from "./tool-schema.ts";

/** One request, with everything that does not depend on the wire API worked out. */
export interface Request {
  model: Model;
  compat: Compat;
  system: string;
  turns: Turn[];
  tools: readonly ToolDeclaration[];
  /** Those of the tools that joined the conversation at a call's result, by that call's id. */
  lateTools: Map<string, ToolDeclaration[]>;
  argumentNames: ArgumentNames;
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

export interface AwsCredentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

/** What a cloud platform's API needs besides an address and a key. */
interface CloudAccess {
  apiVersion?: string;
  region?: string;
  credentials?: AwsCredentials;
}

/** A model at its final address, with what lets a request in. */
export interface Authorized extends Pick<Connection, "headers" | "cloud"> {
  model: Model;
  apiKey?: string;
}

export interface Connection {
  cloud?: CloudAccess;
  baseUrl: string;
  apiKey: string | undefined;
  /** `null` removes a header that the SDK would send. */
  headers: Record<string, string | null>;
  signal: AbortSignal;
  /** For a vendor's SDK. */
  fetch: typeof fetch;
  /** Gives the answer's bytes as they come. Rejects on an error status. */
  request(url: URL, init: RequestInit): Promise<AsyncIterable<Uint8Array>>;
}

export interface CacheMark {
  type: "ephemeral";
  ttl?: "1h";
}

/** A wire API. Any of the three may throw; `streamReply` turns that into a failed reply. */
export interface Adapter<Payload = unknown, Chunk = unknown> {
  payload(request: Request): Payload;
  send(payload: Payload, connection: Connection): Promise<AsyncIterable<Chunk>>;
  reader(reply: ReplyBuilder, request: Request): (chunk: Chunk) => void;
}

const ENDED_EARLY = "ended the reply early";

/** The service ended a reply for a reason that another try would not change. */
export class Refusal extends Error {
  constructor(reason: string) {
    const advice = "Go back with /tree and reword the request, or choose another model.";
    super(`${ENDED_EARLY} (${reason}). ${advice}`);
  }
}

/** Whether a reply's `errorMessage` is that of a `Refusal`. */
export function isRefusal(errorMessage: string): boolean {
  return errorMessage.includes(ENDED_EARLY);
}

/** Our own idle timer and retries apply, so an SDK's are switched off. */
export const SDK_OPTIONS = { maxRetries: 0, timeout: LONGEST_TIMER_MS, logLevel: "off" } as const;

/** Google's documented stand-in, for a call that Gemini did not make itself. */
export const NO_SIGNATURE = "skip_thought_signature_validator";

/** Anthropic's mark for the end of a prefix that is to be cached, if the request is to have any. */
export function cacheMarkOf({ cache, compat }: Request): CacheMark | undefined {
  if (cache === "none" || compat.supportsCacheControl === false) return undefined;

  const isLong = cache === "long" && compat.supportsLongCacheRetention !== false;
  if (isLong) return { type: "ephemeral", ttl: "1h" };
  return { type: "ephemeral" };
}

export function dataUrl({ mimeType, data }: { mimeType: string; data: string }): string {
  return `data:${mimeType};base64,${data}`;
}
