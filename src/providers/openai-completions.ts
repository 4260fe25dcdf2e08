import type {
  ChatCompletionAssistantMessageParam,
  ChatCompletionChunk,
  ChatCompletionContentPart,
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageParam,
} from "openai/resources/chat/completions";
import type { CompletionUsage } from "openai/resources/completions";
import { imagesOf, textOf, type UserContent } from "../protocol/messages.ts";
import { isRecord, parseJson } from "../support/schema.ts";
import { type Adapter, dataUrl, Refusal, type Request } from "./adapter.ts";
import { type AssistantTurn, callsOf } from "./history.ts";
import { openaiClient } from "./openai-client.ts";
import type { OpenCall, ReplyBuilder } from "./reply.ts";

/** Compatible servers stream thinking under one of these. A block's signature is the name, so it goes back there. */
const THINKING_FIELDS = ["reasoning_content", "reasoning", "reasoning_text"] as const;

type Fields = Record<string, unknown>;
type MistralPart = { type: string; text?: string; thinking?: { text?: string }[] };
type Delta = Omit<ChatCompletionChunk.Choice.Delta, "content"> &
  Partial<Record<(typeof THINKING_FIELDS)[number], string>> & {
    content?: string | null | MistralPart[];
    reasoning_details?: Fields[];
  };
type Counts = CompletionUsage & {
  prompt_cache_hit_tokens?: number;
  prompt_tokens_details?: { cache_write_tokens?: number };
};

export const adapter: Adapter<ChatCompletionCreateParamsStreaming, ChatCompletionChunk> = {
  payload(request) {
    const { model, compat, tools, cache } = request;
    const isCacheKeyed = compat.promptCacheKeyMode === "enabled" && cache !== "none";
    return {
      model: model.id,
      messages: messagesOf(request),
      stream: true,
      ...(compat.supportsUsageInStreaming !== false && { stream_options: { include_usage: true } }),
      ...(compat.supportsStore !== false && { store: false }),
      [compat.maxTokensField ?? "max_completion_tokens"]: request.maxTokens,
      temperature: request.temperature,
      prompt_cache_key: isCacheKeyed ? request.sessionId?.slice(0, 64) : undefined,
      ...((tools.length > 0 || compat.requiresToolsWithToolHistory) && {
        tools: tools.map(({ name, description, parameters }) => ({
          type: "function",
          function: { name, description, parameters: parameters as Fields },
        })),
      }),
      ...(compat.openRouterRouting && { provider: compat.openRouterRouting }),
      ...(model.reasoning && thinkingFields(request)),
      ...model.samplingParams,
    };
  },

  send: (payload, connection) =>
    openaiClient(connection).chat.completions.create(payload, { signal: connection.signal }),

  reader(reply) {
    const readCall = callReader(reply);
    const readDetails = detailReader(reply);
    return (chunk) => {
      reply.message.responseId ??= chunk.id;
      if (chunk.usage) readUsage(reply, chunk.usage);
      const choice = chunk.choices?.[0];
      const delta: Delta = choice?.delta ?? {};
      const field = THINKING_FIELDS.find((name) => delta[name]);
      if (field) reply.open("thinking").thinkingSignature ??= field;
      if (field) reply.write("thinking", delta[field]);
      if (delta.reasoning_details?.length) readDetails(delta.reasoning_details);
      if (!Array.isArray(delta.content)) reply.write("text", delta.content || delta.refusal);
      else
        for (const { text, thinking } of delta.content) {
          reply.write("thinking", thinking?.map((part) => part.text).join(""));
          reply.write("text", text);
        }
      delta.tool_calls?.forEach(readCall);
      const reason: string | null | undefined = choice?.finish_reason;
      if (reason === "content_filter") throw new Refusal("content filter");
      if (reason === "error" || reason === "network_error")
        throw new Error("the upstream model failed");
      if (reason) reply.end(reason.endsWith("length") ? "length" : "stop", reason);
    };
  },
};

function thinkingFields({ compat, level, effort, budget }: Request): Fields {
  const isOn = level !== "off";
  const standard = compat.supportsReasoningEffort === false ? {} : { reasoning_effort: effort };
  const variables: Fields = {
    "thinking.enabled": isOn,
    "thinking.effort": effort,
    "thinking.budget": budget,
  };
  const filled = Object.entries(compat.chatTemplateKwargs ?? {}).map(([name, value]) => [
    name,
    isRecord(value) && "$var" in value ? variables[String(value.$var)] : value,
  ]);
  const formats: Record<string, Fields> = {
    openrouter: { reasoning: { effort: effort ?? "none" } },
    deepseek: { thinking: { type: isOn ? "enabled" : "disabled" }, ...standard },
    zai: { thinking: { type: isOn ? "enabled" : "disabled" } },
    together: { reasoning: { enabled: isOn }, ...standard },
    qwen: { enable_thinking: isOn },
    "qwen-chat-template": {
      chat_template_kwargs: { enable_thinking: isOn, preserve_thinking: true },
    },
    "chat-template": { chat_template_kwargs: Object.fromEntries(filled) },
    "string-thinking": { thinking: effort ?? "none" },
  };
  return formats[compat.thinkingFormat ?? ""] ?? standard;
}

const partOf = (block: UserContent): ChatCompletionContentPart =>
  block.type === "text" ? block : { type: "image_url", image_url: { url: dataUrl(block) } };

function messagesOf(request: Request): ChatCompletionMessageParam[] {
  const { model, compat, system } = request;
  const role = model.reasoning && compat.supportsDeveloperRole ? "developer" : "system";
  const messages: ChatCompletionMessageParam[] = system ? [{ role, content: system }] : [];
  const addUser = (content: UserContent[]): void => {
    if (compat.requiresAssistantAfterToolResult && messages.at(-1)?.role === "tool")
      messages.push({ role: "assistant", content: "Noted." });
    const hasImage = content.some((block) => block.type === "image");
    messages.push({
      role: "user",
      content: hasImage ? content.map(partOf) : textOf(content, "\n"),
    });
  };
  for (const turn of request.turns) {
    if (turn.role === "user") {
      addUser(turn.content);
      continue;
    }
    messages.push(assistantMessage(turn, request));
    const calls = callsOf(turn);
    for (const { id, name, result } of calls) {
      const content = textOf(result, "\n") || "(The image follows.)";
      messages.push({
        role: "tool",
        tool_call_id: id,
        content,
        ...(compat.requiresToolResultName && { name }),
      });
    }
    // A tool message can hold only text.
    const images = calls.flatMap(({ result }) => imagesOf(result));
    if (images.length > 0)
      addUser([{ type: "text", text: "Images from the tool results above:" }, ...images]);
  }
  if (compat.cacheControlFormat === "anthropic" && request.cache !== "none") {
    for (const message of new Set([messages[0], messages.at(-1)])) markForCache(message);
  }
  return messages;
}

function markForCache(message: ChatCompletionMessageParam | undefined): void {
  if (!message?.content) return;
  const parts =
    typeof message.content === "string"
      ? [{ type: "text", text: message.content }]
      : message.content;
  const last = { ...parts.at(-1), cache_control: { type: "ephemeral" } };
  Object.assign(message, { content: [...parts.slice(0, -1), last] });
}

function assistantMessage(
  turn: AssistantTurn,
  { model, compat }: Request,
): ChatCompletionAssistantMessageParam {
  const extras: Fields = {};
  let text = textOf(turn.content, "\n");
  if (model.reasoning && compat.requiresReasoningContentOnAssistantMessages)
    extras.reasoning_content = "";
  for (const block of turn.content) {
    if (block.type !== "thinking") continue;
    const field = THINKING_FIELDS.find((name) => name === block.thinkingSignature);
    const details = field ? undefined : parseJson(block.thinkingSignature);
    if (compat.requiresThinkingAsText) text = `<thinking>\n${block.thinking}\n</thinking>\n${text}`;
    else if (field) extras[field] = `${extras[field] ?? ""}${block.thinking}`;
    else if (Array.isArray(details)) extras.reasoning_details = details;
  }
  const calls = callsOf(turn).map(({ id, name, arguments: input }) => ({
    id,
    type: "function" as const,
    function: { name, arguments: JSON.stringify(input) },
  }));
  const content = text || (compat.requiresNonNullAssistantContent ? "" : null);
  return { role: "assistant", content, ...extras, ...(calls.length > 0 && { tool_calls: calls }) };
}

/** Servers leave out the index, leave out the id, repeat both in every chunk, or reuse either for the next call. */
function callReader(
  reply: ReplyBuilder,
): (piece: ChatCompletionChunk.Choice.Delta.ToolCall) => void {
  const open = new Map<number | undefined, { call: OpenCall; id: string | undefined }>();
  return ({ index, id, function: { name, arguments: given } = {} }) => {
    const json = isRecord(given) ? JSON.stringify(given) : (given ?? undefined);
    let current = open.get(index);
    const isAnother = id && current?.id && id !== current.id;
    const startsOver =
      name &&
      json?.startsWith("{") &&
      current?.call.json.endsWith("}") &&
      parseJson(current.call.json);
    if (!current || (name && isAnother) || startsOver) {
      current = { call: reply.startCall(id, name ?? ""), id };
      open.set(index, current);
    }
    current.call.block.name ||= name ?? "";
    reply.writeArguments(current.call, json);
  };
}

/** OpenRouter streams signed or encrypted reasoning in pieces, and wants the whole back. */
function detailReader(reply: ReplyBuilder): (pieces: Fields[]) => void {
  const details: Fields[] = [];
  return (pieces) => {
    for (const piece of pieces) {
      const last = details.at(-1);
      const field = piece.type === "reasoning.summary" ? "summary" : "text";
      if (!last || last.type !== piece.type || last.index !== piece.index || piece.data)
        details.push({ ...piece });
      else Object.assign(last, piece, { [field]: `${last[field] ?? ""}${piece[field] ?? ""}` });
    }
    if (!details.some(({ signature, data }) => signature || data)) return;
    const block =
      reply.message.content.find((block) => block.type === "thinking") ?? reply.open("thinking");
    block.thinkingSignature = JSON.stringify(details);
  };
}

function readUsage(reply: ReplyBuilder, usage: Counts): void {
  const cacheRead =
    usage.prompt_tokens_details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? 0;
  const cacheWrite = usage.prompt_tokens_details?.cache_write_tokens ?? 0;
  const reasoning = usage.completion_tokens_details?.reasoning_tokens;
  const input = usage.prompt_tokens - cacheRead - cacheWrite;
  reply.count({ input, output: usage.completion_tokens, cacheRead, cacheWrite, reasoning });
}
