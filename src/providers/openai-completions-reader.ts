import type { ChatCompletionChunk } from "openai/resources/chat/completions";
import type { CompletionUsage } from "openai/resources/completions";
import { isRecord, parseJson } from "../support/schema.ts";
import { Refusal } from "./adapter.ts";
import type { OpenCall, ReplyBuilder } from "./reply.ts";

/**
 * Compatible servers stream thinking under one of these. A block's signature is the name, so it
 * goes back there.
 */
export const THINKING_FIELDS = ["reasoning_content", "reasoning", "reasoning_text"] as const;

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
}

type Counts = CompletionUsage & {
  prompt_cache_hit_tokens?: number;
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

  constructor(private readonly reply: ReplyBuilder) {}

  read(chunk: ChatCompletionChunk): void {
    this.reply.message.responseId ??= chunk.id;
    if (chunk.usage) this.count(chunk.usage);

    const choice = chunk.choices?.[0];
    const delta: Delta = choice?.delta ?? {};
    this.readThinking(delta);
    if (delta.reasoning_details?.length) this.readDetails(delta.reasoning_details);
    this.readContent(delta);
    for (const toolCall of delta.tool_calls ?? []) this.readCall(toolCall);

    if (choice?.finish_reason) this.finish(choice.finish_reason);
  }

  private readThinking(delta: Delta): void {
    const field = THINKING_FIELDS.find((name) => delta[name]);
    if (!field) return;

    this.reply.open("thinking").thinkingSignature ??= field;
    this.reply.write("thinking", delta[field]);
  }

  /** OpenRouter streams signed or encrypted reasoning in pieces, and wants the whole back. */
  private readDetails(pieces: ReasoningDetail[]): void {
    const { reply, details } = this;
    for (const piece of pieces) addDetail(details, piece);

    const isSigned = details.some(({ signature, data }) => signature || data);
    if (!isSigned) return;

    const firstThinking = reply.message.content.find((block) => block.type === "thinking");
    const holder = firstThinking ?? reply.open("thinking");
    holder.thinkingSignature = JSON.stringify(details);
  }

  private readContent({ content, refusal }: Delta): void {
    const { reply } = this;
    if (!Array.isArray(content)) return reply.write("text", content || refusal);

    for (const { text, thinking } of content) {
      reply.write("thinking", thinking?.map((part) => part.text).join(""));
      reply.write("text", text);
    }
  }

  private readCall(toolCall: ChatCompletionChunk.Choice.Delta.ToolCall): void {
    const { index, id } = toolCall;
    const { name, arguments: given } = toolCall.function ?? {};
    const json = isRecord(given) ? JSON.stringify(given) : (given ?? undefined);

    let current = this.calls.get(index);
    if (!current || beginsAnotherCall({ id, name, json }, current)) {
      current = { call: this.reply.startCall(id, name ?? ""), id };
      this.calls.set(index, current);
    }

    current.call.block.name ||= name ?? "";
    this.reply.writeArguments(current.call, json);
  }

  private finish(reason: string): void {
    if (reason === "content_filter") throw new Refusal("content filter");
    if (reason === "error" || reason === "network_error") {
      throw new Error("the upstream model failed");
    }
    this.reply.end(reason.endsWith("length") ? "length" : "stop", reason);
  }

  private count(usage: Counts): void {
    const promptDetails = usage.prompt_tokens_details;
    const cacheRead = promptDetails?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? 0;
    const cacheWrite = promptDetails?.cache_write_tokens ?? 0;
    const reasoning = usage.completion_tokens_details?.reasoning_tokens;
    const input = usage.prompt_tokens - cacheRead - cacheWrite;
    this.reply.count({ input, output: usage.completion_tokens, cacheRead, cacheWrite, reasoning });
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
