import type {
  ChatCompletionAssistantMessageParam,
  ChatCompletionChunk,
  ChatCompletionContentPart,
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageParam,
  ChatCompletionMessageToolCall,
  ChatCompletionTool,
} from "openai/resources/chat/completions";
import { imagesOf, type ThinkingContent, textOf, type UserContent } from "../protocol/messages.ts";
import type { ToolDeclaration } from "../protocol/tool.ts";
import { isRecord, parseJson } from "../support/schema.ts";
import {
  type Adapter,
  type CacheMark,
  cacheMarkOf,
  dataUrl,
  NO_SIGNATURE,
  type Request,
} from "./adapter.ts";
import type { Compat } from "./compat.ts";
import { type AnsweredCall, type AssistantTurn, callsOf } from "./history.ts";
import { promptCacheKey, streamFrom } from "./openai-client.ts";
import {
  ChunkReader,
  IN_CONTENT,
  type SignedCall,
  THINKING_FIELDS,
} from "./openai-completions-reader.ts";
import { inThinkTags, TAGGED } from "./think-tags.ts";

type Fields = Record<string, unknown>;
/** Compatible servers take fields that OpenAI's types lack. */
type Payload = ChatCompletionCreateParamsStreaming & Fields;
type WireMessage = ChatCompletionMessageParam;

export const adapter: Adapter<Payload, ChatCompletionChunk> = {
  payload: payloadOf,

  send(payload, connection) {
    return streamFrom("chat/completions", payload, connection);
  },

  reader(reply, request) {
    const reader = new ChunkReader(reply, request);
    return (chunk) => reader.read(chunk);
  },
};

function payloadOf(request: Request): Payload {
  const { model, compat, tools, cache } = request;
  const payload: Payload = { model: model.id, messages: messagesOf(request), stream: true };

  if (compat.supportsUsageInStreaming !== false) payload.stream_options = { include_usage: true };
  if (compat.supportsStore !== false) payload.store = false;
  payload[compat.maxTokensField ?? "max_completion_tokens"] = request.maxTokens;
  payload.temperature = request.temperature;

  const isCacheKeyed = compat.promptCacheKeyMode === "enabled" && cache !== "none";
  if (isCacheKeyed) payload.prompt_cache_key = promptCacheKey(request);

  if (tools.length > 0 || compat.requiresToolsWithToolHistory) payload.tools = tools.map(toolOf);
  if (compat.openRouterRouting) payload.provider = compat.openRouterRouting;
  if (compat.vercelGatewayRouting) {
    payload.providerOptions = { gateway: compat.vercelGatewayRouting };
  }
  if (compat.zaiToolStream && tools.length > 0) payload.tool_stream = true;

  if (model.reasoning) Object.assign(payload, thinkingFields(request));
  const budgetField = request.level === "off" ? undefined : compat.thinkingTokenBudgetField;
  if (budgetField) payload[budgetField] = request.budget;

  return { ...payload, ...model.samplingParams };
}

function toolOf({ name, description, parameters }: ToolDeclaration): ChatCompletionTool {
  return { type: "function", function: { name, description, parameters: parameters as Fields } };
}

function thinkingFields(request: Request): Fields {
  const { compat, level, effort } = request;
  const isOn = level !== "off";
  const switchType = isOn ? "enabled" : "disabled";
  const standard = compat.supportsReasoningEffort === false ? {} : { reasoning_effort: effort };

  switch (compat.thinkingFormat) {
    case "openrouter":
      return { reasoning: { effort: effort ?? "none" } };
    case "deepseek":
    case "ant-ling":
      return { thinking: { type: switchType }, ...standard };
    case "zai":
      return { thinking: { type: switchType } };
    case "together":
      return { reasoning: { enabled: isOn }, ...standard };
    case "qwen":
      return { enable_thinking: isOn };
    case "qwen-chat-template":
      return { chat_template_kwargs: { enable_thinking: isOn, preserve_thinking: true } };
    case "chat-template":
      return { chat_template_kwargs: templateArguments(compat.chatTemplateKwargs, request) };
    case "baseten":
      return {
        chat_template_args: templateArguments(compat.chatTemplateArgs, request),
        ...standard,
      };
    case "string-thinking":
      return { thinking: effort ?? "none" };
    default:
      return standard;
  }
}

/** The user's own arguments for the chat template, with each `{ "$var": name }` filled in. */
function templateArguments(given: Fields | undefined, { level, effort, budget }: Request): Fields {
  const variables = new Map<string, unknown>([
    ["thinking.enabled", level !== "off"],
    ["thinking.effort", effort],
    ["thinking.budget", budget],
  ]);

  const filled = { ...given };
  for (const [name, value] of Object.entries(filled)) {
    if (!isRecord(value) || !("$var" in value)) continue;

    const isOmitted = value.omitWhenOff && level === "off";
    filled[name] = isOmitted ? undefined : variables.get(String(value.$var));
  }
  return filled;
}

function messagesOf(request: Request): WireMessage[] {
  const { model, compat, system, turns } = request;
  const messages: WireMessage[] = [];
  const systemRole = model.reasoning && compat.supportsDeveloperRole ? "developer" : "system";
  if (system) messages.push({ role: systemRole, content: system });

  for (const turn of turns) {
    if (turn.role === "user") {
      addUserMessage(messages, turn.content, compat);
    } else {
      messages.push(assistantMessage(turn, request));
      addResults(messages, callsOf(turn), compat);
    }
  }

  if (compat.cacheControlFormat === "anthropic") markForCache(messages, request);
  return messages;
}

function addUserMessage(messages: WireMessage[], blocks: UserContent[], compat: Compat): void {
  const followsResult = messages.at(-1)?.role === "tool";
  if (followsResult && compat.requiresAssistantAfterToolResult) {
    messages.push({ role: "assistant", content: "Noted." });
  }

  const hasImage = blocks.some((block) => block.type === "image");
  const content = hasImage ? blocks.map(partOf) : textOf(blocks, "\n");
  messages.push({ role: "user", content });
}

function partOf(block: UserContent): ChatCompletionContentPart {
  if (block.type === "text") return block;
  return { type: "image_url", image_url: { url: dataUrl(block) } };
}

function addResults(messages: WireMessage[], calls: AnsweredCall[], compat: Compat): void {
  for (const { id, name, result } of calls) {
    const content = textOf(result, "\n") || "(The image follows.)";
    const message: WireMessage & Fields = { role: "tool", tool_call_id: id, content };
    if (compat.requiresToolResultName) message.name = name;
    messages.push(message);
  }

  // A tool message can hold only text.
  const images = calls.flatMap(({ result }) => imagesOf(result));
  if (images.length === 0) return;
  const caption: UserContent = { type: "text", text: "Images from the tool results above:" };
  addUserMessage(messages, [caption, ...images], compat);
}

function assistantMessage(turn: AssistantTurn, request: Request): WireMessage {
  const { compat } = request;
  const noText = compat.requiresNonNullAssistantContent ? "" : null;
  const message: ChatCompletionAssistantMessageParam = {
    role: "assistant",
    content: contentOf(turn, compat) || noText,
    ...reasoningFields(turn, request),
  };

  const calls = callsOf(turn);
  if (calls.length > 0) {
    message.tool_calls = calls.map((call, index) => {
      const needsSignature = index === 0 && compat.requiresThoughtSignatures;
      return toolCallOf(call, needsSignature ? NO_SIGNATURE : undefined);
    });
  }
  return message;
}

/** A turn's text, with any thinking that came inside it. */
function contentOf(
  turn: AssistantTurn,
  compat: Compat,
): ChatCompletionAssistantMessageParam["content"] {
  if (compat.requiresThinkingAsText) return textWithThinking(turn);

  const text = textOf(turn.content, "\n");
  const tagged = thinkingSigned(turn, TAGGED);
  if (tagged) return inThinkTags(tagged) + text;

  const inContent = thinkingSigned(turn, IN_CONTENT);
  if (!inContent) return text;

  const parts: Fields[] = [{ type: "thinking", thinking: [{ type: "text", text: inContent }] }];
  if (text) parts.push({ type: "text", text });
  return parts as unknown as ChatCompletionAssistantMessageParam["content"];
}

function thinkingSigned({ content }: AssistantTurn, signature: string): string {
  const blocks = content.filter((block) => block.type === "thinking");
  const signed = blocks.filter((block) => block.thinkingSignature === signature);
  return signed.map((block) => block.thinking).join("");
}

function textWithThinking({ content }: AssistantTurn): string {
  let text = textOf(content, "\n");
  for (const block of content) {
    if (block.type === "thinking") text = `<thinking>\n${block.thinking}\n</thinking>\n${text}`;
  }
  return text;
}

/** A turn's thinking, in the fields that it came in. */
function reasoningFields({ content }: AssistantTurn, { model, compat }: Request): Fields {
  const fields: Fields = {};
  if (model.reasoning && compat.requiresReasoningContentOnAssistantMessages) {
    fields.reasoning_content = "";
  }
  if (compat.requiresThinkingAsText) return fields;

  for (const block of content) {
    if (block.type !== "thinking") continue;

    const field = THINKING_FIELDS.find((name) => name === block.thinkingSignature);
    if (field) {
      fields[field] = `${fields[field] ?? ""}${block.thinking}`;
    } else {
      Object.assign(fields, signedFields(block));
    }
  }
  return fields;
}

/** OpenRouter signs thinking with a list of details, and Copilot with one opaque string. */
function signedFields({ thinking, thinkingSignature }: ThinkingContent): Fields {
  const signature = parseJson(thinkingSignature);
  if (Array.isArray(signature)) return { reasoning_details: signature };
  if (!isRecord(signature) || !signature.reasoning_opaque) return {};
  return { reasoning_text: thinking, reasoning_opaque: signature.reasoning_opaque };
}

function toolCallOf(
  { id, name, arguments: input, thoughtSignature }: AnsweredCall,
  standIn: string | undefined,
): ChatCompletionMessageToolCall & SignedCall {
  const call = {
    id,
    type: "function" as const,
    function: { name, arguments: JSON.stringify(input) },
  };

  // In a session of pi's, the field may hold OpenRouter's JSON instead.
  const isGoogles = thoughtSignature && !thoughtSignature.startsWith("{");
  const signature = isGoogles ? thoughtSignature : standIn;
  if (!signature) return call;
  return { ...call, extra_content: { google: { thought_signature: signature } } };
}

/**
 * Marks the system prompt, where this request ends, and where the previous one did: a turn may add
 * more blocks than the service looks back over.
 */
function markForCache(messages: WireMessage[], request: Request): void {
  const mark = cacheMarkOf(request);
  if (!mark) return;

  const lastReply = messages.findLastIndex(({ role }) => role === "assistant");
  for (const message of new Set([messages[0], messages[lastReply - 1], messages.at(-1)])) {
    if (!message?.content) continue;

    if (request.compat.isCopilot) Object.assign(message, { copilot_cache_control: mark });
    else Object.assign(message, { content: withMark(message.content, mark) });
  }
}

/** The mark goes on the last part, so plain text is first made into a part. */
function withMark(content: string | object[], mark: CacheMark): object[] {
  const parts = typeof content === "string" ? [{ type: "text", text: content }] : content;
  return [...parts.slice(0, -1), { ...parts.at(-1), cache_control: mark }];
}
