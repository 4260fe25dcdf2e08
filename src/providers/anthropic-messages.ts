import Anthropic from "@anthropic-ai/sdk";
import type {
  CacheControlEphemeral,
  ContentBlockParam,
  ImageBlockParam,
  MessageCreateParamsStreaming,
  MessageDeltaUsage,
  MessageParam,
  OutputConfig,
  RawMessageStreamEvent,
  TextBlockParam,
  Tool,
  Usage,
} from "@anthropic-ai/sdk/resources/messages";
import type { UserContent } from "../protocol/messages.ts";
import { type Adapter, Refusal, type Request, SDK_OPTIONS } from "./adapter.ts";
import { type AssistantTurn, callsOf } from "./history.ts";
import type { OpenCall } from "./reply.ts";
import type { TokenCounts } from "./usage.ts";

const SMALLEST_BUDGET = 1024;

export const adapter: Adapter<MessageCreateParamsStreaming, RawMessageStreamEvent> = {
  payload(request) {
    const { model, compat, system, tools, cache } = request;
    const isLong = cache === "long" && compat.supportsLongCacheRetention !== false;
    const cache_control: CacheControlEphemeral | undefined =
      cache === "none" ? undefined : { type: "ephemeral", ...(isLong && { ttl: "1h" }) };
    const messages = messagesOf(request);
    // The mark on the system prompt covers the tools too. The one on the previous request's end keeps its cache
    // within reach when a turn adds more blocks than the service looks back over.
    for (const { content } of messages.filter(({ role }) => role === "user").slice(-2))
      Object.assign(content.at(-1) ?? {}, { cache_control });
    return {
      model: model.id,
      max_tokens: request.maxTokens,
      stream: true,
      ...(system && { system: [{ type: "text", text: system, cache_control }] }),
      messages: messages as MessageParam[],
      ...(tools.length > 0 && {
        tools: tools.map(({ name, description, parameters }) => ({
          name,
          description,
          input_schema: { ...parameters, type: "object" } as Tool.InputSchema,
          ...(compat.supportsEagerToolInputStreaming !== false && { eager_input_streaming: true }),
        })),
      }),
      ...(model.reasoning && thinkingFields(request)),
    };
  },

  send(payload, { baseUrl, apiKey, headers, signal, fetch }) {
    // The SDK speaks the newest version, with the key as a bearer token. Compatible servers copy the first version.
    const isAnthropic = URL.parse(baseUrl)?.hostname === "api.anthropic.com";
    const classic = { authorization: null, "x-api-key": apiKey, "anthropic-version": "2023-06-01" };
    const client = new Anthropic({
      ...SDK_OPTIONS,
      baseURL: baseUrl,
      apiKey: apiKey ?? "none",
      // The SDK would otherwise send a token from the environment to any endpoint.
      authToken: null,
      defaultHeaders: { ...(!isAnthropic && classic), ...headers },
      streamIdleTimeout: null,
      openTelemetry: false,
      fetch,
    });
    return client.messages.create(payload, { signal });
  },

  reader(reply) {
    let call: OpenCall | undefined;
    const counts: TokenCounts = {};
    const count = (usage: Partial<Usage> | MessageDeltaUsage = {}): void => {
      counts.input = usage.input_tokens || counts.input;
      counts.output = usage.output_tokens ?? counts.output;
      counts.cacheRead = usage.cache_read_input_tokens ?? counts.cacheRead;
      counts.cacheWrite = usage.cache_creation_input_tokens ?? counts.cacheWrite;
      counts.reasoning = usage.output_tokens_details?.thinking_tokens ?? counts.reasoning;
      if ("cache_creation" in usage)
        counts.cacheWrite1h = usage.cache_creation?.ephemeral_1h_input_tokens;
      reply.count(counts);
    };
    return (event) => {
      switch (event.type) {
        case "message_start":
          reply.message.responseId = event.message.id;
          return count(event.message.usage);
        case "content_block_start": {
          const block = event.content_block;
          call = block.type === "tool_use" ? reply.startCall(block.id, block.name) : undefined;
          if (block.type === "tool_use" && Object.keys(block.input ?? {}).length > 0)
            reply.writeArguments(call, JSON.stringify(block.input));
          if (block.type === "text") reply.write("text", block.text);
          if (block.type === "thinking") reply.open("thinking").thinkingSignature = block.signature;
          if (block.type === "redacted_thinking")
            Object.assign(reply.open("thinking"), {
              redacted: true,
              thinkingSignature: block.data,
            });
          return;
        }
        case "content_block_delta": {
          const { delta } = event;
          if (delta.type === "text_delta") reply.write("text", delta.text);
          if (delta.type === "thinking_delta") reply.write("thinking", delta.thinking);
          if (delta.type === "input_json_delta") reply.writeArguments(call, delta.partial_json);
          if (delta.type === "signature_delta")
            reply.open("thinking").thinkingSignature = delta.signature;
          return;
        }
        case "content_block_stop":
          return reply.closeAll();
        case "message_delta": {
          const reason = event.delta.stop_reason;
          count(event.usage);
          if (reason === "refusal") throw new Refusal("the model declined");
          const isCut = reason === "max_tokens" || reason === "model_context_window_exceeded";
          if (reason) reply.end(isCut ? "length" : "stop", reason);
        }
      }
    };
  },
};

function thinkingFields({
  model,
  compat,
  level,
  effort,
  budget,
}: Request): Partial<MessageCreateParamsStreaming> {
  const off =
    model.thinkingLevelMap?.off === null ? {} : { thinking: { type: "disabled" as const } };
  if (level === "off") return off;
  if (!compat.forceAdaptiveThinking)
    return budget < SMALLEST_BUDGET
      ? off
      : { thinking: { type: "enabled", budget_tokens: budget } };
  return {
    thinking: { type: "adaptive", display: "summarized" },
    output_config: { effort: (effort === "minimal" ? "low" : effort) as OutputConfig["effort"] },
  };
}

function partOf(block: UserContent): TextBlockParam | ImageBlockParam {
  if (block.type === "text") return { type: "text", text: block.text };
  return {
    type: "image",
    source: { type: "base64", media_type: block.mimeType as "image/png", data: block.data },
  };
}

function messagesOf({
  turns,
  compat,
}: Request): { role: "user" | "assistant"; content: ContentBlockParam[] }[] {
  const messages: ReturnType<typeof messagesOf> = [];
  const add = (role: "user" | "assistant", content: ContentBlockParam[]): void => {
    const last = messages.at(-1);
    if (last?.role === role) last.content.push(...content);
    else if (content.length > 0) messages.push({ role, content });
  };
  const blockOf = (block: AssistantTurn["content"][number]): ContentBlockParam[] => {
    if (block.type === "text") return [partOf(block)];
    if (block.type === "toolCall")
      return [{ type: "tool_use", id: block.id, name: block.name, input: block.arguments }];
    const { thinking, thinkingSignature: signature = "" } = block;
    if (block.redacted) return [{ type: "redacted_thinking", data: signature }];
    return signature || compat.allowEmptySignature
      ? [{ type: "thinking", thinking, signature }]
      : [];
  };
  for (const turn of turns) {
    add(turn.role, turn.role === "user" ? turn.content.map(partOf) : turn.content.flatMap(blockOf));
    if (turn.role === "user") continue;
    const results = callsOf(turn).map(({ id, result, isError }): ContentBlockParam => {
      return {
        type: "tool_result",
        tool_use_id: id,
        content: result.map(partOf),
        is_error: isError,
      };
    });
    add("user", results);
  }
  return messages;
}
