import type { ChatCompletionChunk } from "openai/resources/chat/completions";
import type { CompletionUsage } from "openai/resources/completions";
import { isRecord, parseJson } from "../support/schema.ts";
import { cacheMarkOf, type Request } from "./adapter.ts";
import { detailOf } from "./failure.ts";
import type { OpenCall, ReplyBuilder } from "./reply.ts";

/**
 * Compatible servers stream thinking under one of these. A block's signature is the name, so it
 * goes back there.
 */
export const THINKING_FIELDS = ["reasoning_content", "reasoning", "reasoning_text"] as const;

/** The signature of thinking that came as a part of the content, as Mistral's does. */
export const IN_CONTENT = "content_part";

/** Where Gemini signs a call. */
export interface SignedCall {
  extra_content?: { google?: { thought_signature?: string } };
}

type ThinkingFields = Partial<Record<(typeof THINKING_FIELDS)[number], string>>;
type ReasoningDetail = Record<string, unknown>;

interface MistralPart {
  type: string;
  text?: string;
  thinking?: { text?: string }[];
}

/** OpenAI's delta, with what compatible servers add. */
interface Delta extends Omit<ChatCompletionChunk.Choice.Delta, "content">, ThinkingFields {
  content?: string | null | MistralPart[];
  reasoning_details?: ReasoningDetail[];
  reasoning_opaque?: string;
}

type Choice = ChatCompletionChunk.Choice & { error?: unknown; usage?: Counts };

type Counts = CompletionUsage & {
  prompt_cache_hit_tokens?: number;
  cached_tokens?: number;
  cache_creation_input_tokens?: number;
  prompt_tokens_details?: { cache_write_tokens?: number };
};

/** What one chunk says about a call. */
interface CallPiece {
  id: string | undefined;
  name: string | undefined;
  json: string | undefined;
}

interface StreamedCall {
  call: OpenCall;
  /** The server's id, which the reply may have replaced. */
  id: string | undefined;
}

/** Reads a chat-completions stream into a reply. */
export class ChunkReader {
  /** The latest call at each index. */
  private readonly calls = new Map<number | undefined, StreamedCall>();
  private readonly details: ReasoningDetail[] = [];
  private refusal = "";

  constructor(
    private readonly reply: ReplyBuilder,
    private readonly request: Request,
  ) {}

  read(chunk: ChatCompletionChunk): void {
    this.reply.message.responseId ??= chunk.id;
    const choice: Choice | undefined = chunk.choices?.[0];
    const usage = chunk.usage ?? choice?.usage;
    if (usage) this.count(usage);

    const delta: Delta = choice?.delta ?? {};
    this.readThinking(delta);
    if (delta.reasoning_details?.length) this.readDetails(delta.reasoning_details);
    if (delta.reasoning_opaque) this.sign({ reasoning_opaque: delta.reasoning_opaque });
    this.readContent(delta);
    for (const toolCall of delta.tool_calls ?? []) this.readCall(toolCall);

    if (choice?.finish_reason) this.finish(choice.finish_reason, choice.error);
  }

  private readThinking(delta: Delta): void {
    const field = THINKING_FIELDS.find((name) => delta[name]);
    if (!field) return;

    this.reply.open("thinking").thinkingSignature ??= field;
    this.reply.write("thinking", delta[field]);
  }

  /** OpenRouter streams signed or encrypted reasoning in pieces, and wants the whole back. */
  private readDetails(pieces: ReasoningDetail[]): void {
    const { details } = this;
    for (const piece of pieces) addDetail(details, piece);

    const isSigned = details.some(({ signature, data }) => signature || data);
    if (isSigned) this.sign(details);
  }

  private sign(signature: object): void {
    const { reply } = this;
    const firstThinking = reply.message.content.find((block) => block.type === "thinking");
    const holder = firstThinking ?? reply.open("thinking");
    holder.thinkingSignature = JSON.stringify(signature);
  }

  private readContent({ content, refusal }: Delta): void {
    const { reply } = this;
    this.refusal += refusal ?? "";
    if (!Array.isArray(content)) return reply.writeTagged(content);

    for (const { text, thinking } of content) {
      if (thinking?.length) reply.open("thinking").thinkingSignature ??= IN_CONTENT;
      reply.write("thinking", thinking?.map((part) => part.text).join(""));
      reply.write("text", text);
    }
  }

  private readCall(toolCall: ChatCompletionChunk.Choice.Delta.ToolCall & SignedCall): void {
    const { index, id } = toolCall;
    const { name, arguments: given } = toolCall.function ?? {};
    const json = isRecord(given) ? JSON.stringify(given) : (given ?? undefined);

    let current = this.calls.get(index);
    if (!current || beginsAnotherCall({ id, name, json }, current)) {
      current = { call: this.reply.startCall(id, name ?? ""), id };
      this.calls.set(index, current);
    }

    const signature = toolCall.extra_content?.google?.thought_signature;
    if (signature) current.call.block.thoughtSignature = signature;

    current.call.block.name ||= name ?? "";
    this.reply.writeArguments(current.call, json);
  }

  private finish(reason: string, error: unknown): void {
    if (this.refusal) this.reply.finish("refusal", this.refusal);
    else this.reply.finish(reason, detailOf(error));
  }

  private count(usage: Counts): void {
    const { prompt_tokens: prompt, prompt_tokens_details: details } = usage;
    const cacheRead =
      details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cached_tokens ?? 0;
    const cacheWrite = details?.cache_write_tokens ?? usage.cache_creation_input_tokens ?? 0;
    const isKeptLong = this.request.compat.cacheControlFormat && cacheMarkOf(this.request)?.ttl;
    const cacheWrite1h = isKeptLong ? cacheWrite : 0;
    const input = prompt - cacheRead - cacheWrite;

    // Gemini and Grok count thinking, which is billed as output, only in the total.
    const output = Math.max(usage.completion_tokens, usage.total_tokens - prompt || 0);
    const reasoning = usage.completion_tokens_details?.reasoning_tokens;
    this.reply.count({ input, output, cacheRead, cacheWrite, cacheWrite1h, reasoning });
  }
}

/**
 * Servers leave out the index, leave out the id, repeat both in every chunk, or reuse either for
 * the next call.
 */
function beginsAnotherCall({ id, name, json }: CallPiece, current: StreamedCall): boolean {
  if (!name) return false;

  const hasOtherId = id && current.id && id !== current.id;
  if (hasOtherId) return true;

  const opensObject = json?.startsWith("{") ?? false;
  return opensObject && isWholeObject(current.call.json);
}

function isWholeObject(json: string): boolean {
  return json.endsWith("}") && parseJson(json) !== undefined;
}

/** A piece of text continues the last detail of its type and index. Encrypted data comes whole. */
function addDetail(details: ReasoningDetail[], piece: ReasoningDetail): void {
  const last = details.at(-1);
  const continuesLast = last && last.type === piece.type && last.index === piece.index;
  if (!continuesLast || piece.data) {
    details.push({ ...piece });
    return;
  }

  const field = piece.type === "reasoning.summary" ? "summary" : "text";
  const joined = `${last[field] ?? ""}${piece[field] ?? ""}`;
  Object.assign(last, piece);
  last[field] = joined;
}
