import Anthropic, { type ClientOptions } from "@anthropic-ai/sdk";
import type {
  ContentBlockParam,
  ImageBlockParam,
  MessageCreateParamsStreaming,
  MessageDeltaUsage,
  OutputConfig,
  RawContentBlockDelta,
  RawContentBlockStartEvent,
  RawMessageDeltaEvent,
  RawMessageStreamEvent,
  TextBlockParam,
  Tool,
  ToolResultBlockParam,
  Usage,
} from "@anthropic-ai/sdk/resources/messages";
import { imagesOf, textOf, type UserContent } from "../protocol/messages.ts";
import type { ToolDeclaration } from "../protocol/tool.ts";
import {
  type Adapter,
  type CacheMark,
  type Connection,
  cacheMarkOf,
  type Request,
  SDK_OPTIONS,
} from "./adapter.ts";
import type { Compat } from "./compat.ts";
import { type AnsweredCall, callsOf, type TurnBlock } from "./history.ts";
import type { OpenCall, ReplyBuilder } from "./reply.ts";
import type { TokenCounts } from "./usage.ts";

type Payload = MessageCreateParamsStreaming;

interface WireMessage {
  role: "user" | "assistant";
  content: ContentBlockParam[];
}

const SMALLEST_BUDGET = 1024;

export const adapter: Adapter<Payload, RawMessageStreamEvent> = {
  payload: payloadOf,

  send(payload, connection) {
    return clientOf(connection).messages.create(payload, { signal: connection.signal });
  },

  reader(reply) {
    const reader = new EventReader(reply);
    return (event) => reader.read(event);
  },
};

function clientOf(connection: Connection): Anthropic {
  return new Anthropic({
    ...SDK_OPTIONS,
    baseURL: connection.baseUrl,
    apiKey: connection.apiKey ?? "none",
    // The SDK would otherwise send a token from the environment to any endpoint.
    authToken: null,
    defaultHeaders: headersOf(connection),
    streamIdleTimeout: null,
    openTelemetry: false,
    fetch: connection.fetch,
  });
}

/**
 * The SDK speaks the newest version, with the key as a bearer token. Compatible servers copy the
 * first version.
 */
function headersOf({ baseUrl, apiKey, headers }: Connection): ClientOptions["defaultHeaders"] {
  const isAnthropic = URL.parse(baseUrl)?.hostname === "api.anthropic.com";
  if (isAnthropic) return headers;
  return {
    authorization: null,
    "x-api-key": apiKey,
    "anthropic-version": "2023-06-01",
    ...headers,
  };
}

function payloadOf(request: Request): Payload {
  const { model, system, tools, maxTokens } = request;
  const messages = messagesOf(request);
  const payload: Payload = { model: model.id, max_tokens: maxTokens, stream: true, messages };

  // The mark on the system prompt covers the tools too.
  const cacheMark = cacheMarkOf(request);
  if (system) payload.system = [{ type: "text", text: system, cache_control: cacheMark }];
  markLatestRequests(messages, cacheMark);

  if (tools.length > 0) payload.tools = tools.map((tool) => toolOf(tool, request));
  if (model.reasoning) Object.assign(payload, thinkingFields(request));
  return payload;
}

/**
 * Marks where this request ends, and where the previous one did. That keeps the previous one's
 * cache within reach when a turn adds more blocks than the service looks back over.
 */
function markLatestRequests(messages: WireMessage[], mark: CacheMark | undefined): void {
  const userMessages = messages.filter(({ role }) => role === "user");
  for (const { content } of userMessages.slice(-2)) {
    const lastBlock = content.at(-1);
    if (lastBlock) Object.assign(lastBlock, { cache_control: mark });
  }
}

/** A deferred tool is no part of the cached prefix. It appears where a result refers to it. */
function deferredTools({ compat, lateTools }: Request): Request["lateTools"] {
  return compat.supportsToolSearch ? lateTools : new Map();
}

function toolOf(declared: ToolDeclaration, request: Request): Tool {
  const { name, description, parameters } = declared;
  const tool: Tool = { name, description, input_schema: { ...parameters, type: "object" } };
  if (request.compat.supportsEagerToolInputStreaming !== false) tool.eager_input_streaming = true;

  const isDeferred = [...deferredTools(request).values()].some((late) => late.includes(declared));
  if (isDeferred) tool.defer_loading = true;
  return tool;
}

function thinkingFields({ model, compat, level, effort, budget }: Request): Partial<Payload> {
  const isOn = level !== "off";
  if (isOn && compat.forceAdaptiveThinking) {
    const thinking = { type: "adaptive", display: "summarized" } as const;
    if (compat.supportsReasoningEffort === false) return { thinking };

    const knownEffort = effort === "minimal" ? "low" : effort;
    return { thinking, output_config: { effort: knownEffort as OutputConfig["effort"] } };
  }
  if (isOn && budget >= SMALLEST_BUDGET) {
    return { thinking: { type: "enabled", budget_tokens: budget } };
  }

  const alwaysThinks = compat.mustThink || model.thinkingLevelMap?.off === null;
  if (alwaysThinks) return {};
  return { thinking: { type: "disabled" } };
}

function messagesOf(request: Request): WireMessage[] {
  const { turns, compat } = request;
  const deferred = deferredTools(request);
  const messages: WireMessage[] = [];
  for (const turn of turns) {
    if (turn.role === "user") {
      addBlocks(messages, "user", turn.content.map(partOf));
      continue;
    }

    const blocks = turn.content.map((block) => blockOf(block, compat));
    const sendable = blocks.filter((block) => block !== undefined);
    addBlocks(messages, "assistant", sendable);

    const results = callsOf(turn).map((call) => resultOf(call, deferred.get(call.id)));
    addBlocks(
      messages,
      "user",
      results.map(({ block }) => block),
    );
    addBlocks(
      messages,
      "user",
      results.flatMap(({ displaced }) => displaced.map(partOf)),
    );
  }
  return messages;
}

/** The roles must take turns, so blocks join the last message if that has the same role. */
function addBlocks(
  messages: WireMessage[],
  role: WireMessage["role"],
  content: ContentBlockParam[],
): void {
  const last = messages.at(-1);
  if (last?.role === role) last.content.push(...content);
  else if (content.length > 0) messages.push({ role, content });
}

function partOf(block: UserContent): TextBlockParam | ImageBlockParam {
  if (block.type === "text") return { type: "text", text: block.text };
  return {
    type: "image",
    source: { type: "base64", media_type: block.mimeType as "image/png", data: block.data },
  };
}

function blockOf(block: TurnBlock, compat: Compat): ContentBlockParam | undefined {
  if (block.type === "text") return partOf(block);
  if (block.type === "toolCall") {
    return { type: "tool_use", id: block.id, name: block.name, input: block.arguments };
  }

  const { thinking, thinkingSignature: signature = "" } = block;
  if (block.redacted) return { type: "redacted_thinking", data: signature };
  if (signature || compat.allowEmptySignature) return { type: "thinking", thinking, signature };
  return undefined;
}

/**
 * A failed result may hold only text, and one that refers to tools nothing else. What is displaced
 * has to follow all of the turn's results.
 */
function resultOf(
  { id, result, isError }: AnsweredCall,
  loaded: ToolDeclaration[] = [],
): { block: ToolResultBlockParam; displaced: UserContent[] } {
  const block: ToolResultBlockParam = { type: "tool_result", tool_use_id: id, is_error: isError };
  if (loaded.length > 0) {
    block.content = loaded.map(({ name }) => ({ type: "tool_reference", tool_name: name }));
    return { block, displaced: result };
  }
  if (!isError) return { block: { ...block, content: result.map(partOf) }, displaced: [] };

  block.content = [{ type: "text", text: textOf(result, "\n") || "(The image follows.)" }];
  return { block, displaced: imagesOf(result) };
}

class EventReader {
  private call: OpenCall | undefined;
  /** An event may bring only some of the counts. */
  private readonly counts: TokenCounts = {};

  constructor(private readonly reply: ReplyBuilder) {}

  read(event: RawMessageStreamEvent): void {
    switch (event.type) {
      case "message_start":
        this.reply.message.responseId = event.message.id;
        return this.count(event.message.usage);
      case "content_block_start":
        return this.startBlock(event);
      case "content_block_delta":
        return this.extendBlock(event.delta);
      case "content_block_stop":
        return this.reply.closeAll();
      case "message_delta":
        return this.finish(event);
    }
  }

  private startBlock({ content_block: block }: RawContentBlockStartEvent): void {
    const { reply } = this;
    this.call = undefined;

    switch (block.type) {
      case "text":
        return reply.write("text", block.text);
      case "thinking":
        reply.open("thinking").thinkingSignature = block.signature;
        return reply.write("thinking", block.thinking);
      case "redacted_thinking": {
        const thinking = reply.open("thinking");
        thinking.redacted = true;
        thinking.thinkingSignature = block.data;
        return;
      }
      case "tool_use": {
        this.call = reply.startCall(block.id, block.name);
        const bringsArguments = Object.keys(block.input ?? {}).length > 0;
        if (bringsArguments) reply.writeArguments(this.call, JSON.stringify(block.input));
      }
    }
  }

  private extendBlock(delta: RawContentBlockDelta): void {
    const { reply } = this;
    switch (delta.type) {
      case "text_delta":
        return reply.write("text", delta.text);
      case "thinking_delta":
        return reply.write("thinking", delta.thinking);
      case "input_json_delta":
        return reply.writeArguments(this.call, delta.partial_json);
      case "signature_delta":
        reply.open("thinking").thinkingSignature = delta.signature;
    }
  }

  private finish({ delta, usage }: RawMessageDeltaEvent): void {
    this.count(usage);

    const { stop_reason: reason, stop_details: details } = delta;
    if (reason) this.reply.finish(reason, details?.explanation ?? details?.category);
  }

  private count(usage: Partial<Usage> | MessageDeltaUsage = {}): void {
    const { counts } = this;
    counts.input = usage.input_tokens || counts.input;
    counts.output = usage.output_tokens ?? counts.output;
    counts.cacheRead = usage.cache_read_input_tokens ?? counts.cacheRead;
    counts.cacheWrite = usage.cache_creation_input_tokens ?? counts.cacheWrite;
    counts.reasoning = usage.output_tokens_details?.thinking_tokens ?? counts.reasoning;
    if ("cache_creation" in usage) {
      counts.cacheWrite1h = usage.cache_creation?.ephemeral_1h_input_tokens;
    }
    this.reply.count(counts);
  }
}
