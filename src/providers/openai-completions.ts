import type {
  ChatCompletionAssistantMessageParam,
  ChatCompletionChunk,
  ChatCompletionContentPart,
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageParam,
  ChatCompletionMessageToolCall,
  ChatCompletionTool,
} from "openai/resources/chat/completions";
import { imagesOf, textOf, type UserContent } from "../protocol/messages.ts";
import type { ToolDeclaration } from "../protocol/tool.ts";
import { isRecord, parseJson } from "../support/schema.ts";
import { type Adapter, dataUrl, type Request } from "./adapter.ts";
import type { Compat } from "./compat.ts";
import { type AnsweredCall, type AssistantTurn, callsOf } from "./history.ts";
import { openaiClient, promptCacheKey } from "./openai-client.ts";
import { ChunkReader, THINKING_FIELDS } from "./openai-completions-reader.ts";

type Fields = Record<string, unknown>;
/** Compatible servers take fields that OpenAI's types lack. */
type Payload = ChatCompletionCreateParamsStreaming & Fields;
type WireMessage = ChatCompletionMessageParam;

export const adapter: Adapter<Payload, ChatCompletionChunk> = {
  payload: payloadOf,

  send(payload, connection) {
    return openaiClient(connection).chat.completions.create(payload, { signal: connection.signal });
  },

  reader(reply) {
    const reader = new ChunkReader(reply);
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
  const { model, compat, system, turns, cache } = request;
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

  if (compat.cacheControlFormat === "anthropic" && cache !== "none") {
    markForCache(messages[0]);
    if (messages.length > 1) markForCache(messages.at(-1));
  }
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
  const text = compat.requiresThinkingAsText ? textWithThinking(turn) : textOf(turn.content, "\n");
  const noText = compat.requiresNonNullAssistantContent ? "" : null;
  const message: ChatCompletionAssistantMessageParam = {
    role: "assistant",
    content: text || noText,
    ...reasoningFields(turn, request),
  };

  const calls = callsOf(turn);
  if (calls.length > 0) message.tool_calls = calls.map(toolCallOf);
  return message;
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
      const details = parseJson(block.thinkingSignature);
      if (Array.isArray(details)) fields.reasoning_details = details;
    }
  }
  return fields;
}

function toolCallOf({ id, name, arguments: input }: AnsweredCall): ChatCompletionMessageToolCall {
  return { id, type: "function", function: { name, arguments: JSON.stringify(input) } };
}

/** The mark goes on the last part of a message, so plain text is first made into a part. */
function markForCache(message: WireMessage | undefined): void {
  if (!message?.content) return;

  const { content } = message;
  const parts = typeof content === "string" ? [{ type: "text", text: content }] : content;
  const marked = { ...parts.at(-1), cache_control: { type: "ephemeral" } };
  Object.assign(message, { content: [...parts.slice(0, -1), marked] });
}
