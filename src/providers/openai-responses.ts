import type {
  FunctionTool,
  Response,
  ResponseCreateParamsStreaming,
  ResponseFunctionToolCall,
  ResponseInputContent,
  ResponseInputItem,
  ResponseOutputItem,
  ResponseOutputMessage,
  ResponseReasoningItem,
  ResponseStreamEvent,
  ResponseUsage,
  Tool,
} from "openai/resources/responses/responses";
import type { Reasoning, ReasoningEffort } from "openai/resources/shared";
import {
  type TextContent,
  type ThinkingContent,
  textOf,
  type UserContent,
} from "../protocol/messages.ts";
import type { ToolDeclaration } from "../protocol/tool.ts";
import { isRecord, parseJson } from "../support/schema.ts";
import { type Adapter, cacheMarkOf, dataUrl, type Request } from "./adapter.ts";
import type { Compat } from "./compat.ts";
import { type AnsweredCall, callsOf, type TurnBlock } from "./history.ts";
import { promptCacheKey, streamFrom } from "./openai-client.ts";
import type { OpenCall, ReplyBuilder } from "./reply.ts";

type Payload = ResponseCreateParamsStreaming;

/** A ChatGPT plan accepts function tools only inside a namespace. */
const NAMESPACE = "pink";
const SMALLEST_OUTPUT_LIMIT = 16;

export const adapter: Adapter<Payload, ResponseStreamEvent> = {
  payload: payloadOf,

  send(payload, connection) {
    return streamFrom("responses", payload, connection);
  },

  reader(reply) {
    const reader = new EventReader(reply);
    return (event) => reader.read(event);
  },
};

function payloadOf(request: Request): Payload {
  const { model, compat, tools, effort, cache } = request;
  const payload: Payload = { model: model.id, input: inputOf(request), stream: true, store: false };

  const late = [...additionalTools(request).values()].flat();
  const early = tools.filter((tool) => !late.includes(tool));
  if (early.length > 0) payload.tools = toolsOf(early, compat);
  if (effort && compat.supportsReasoningEffort !== false) payload.reasoning = reasoningOf(request);
  if (model.reasoning) payload.include = ["reasoning.encrypted_content"];

  const isCacheKeyed = cache !== "none" && compat.promptCacheKeyMode !== "disabled";
  if (isCacheKeyed) payload.prompt_cache_key = promptCacheKey(request);
  if (compat.cacheControlFormat) Object.assign(payload, { cache_control: cacheMarkOf(request) });
  if (!compat.chatgptPlan) addFieldsBeyondPlan(payload, request);

  return { ...payload, ...model.samplingParams };
}

/** The fields that a ChatGPT plan does not accept. */
function addFieldsBeyondPlan(payload: Payload, request: Request): void {
  const { compat, cache, maxTokens } = request;
  payload.temperature = request.temperature;
  if (compat.supportsMaxOutputTokens !== false) {
    payload.max_output_tokens = Math.max(maxTokens, SMALLEST_OUTPUT_LIMIT);
  }
  if (cache === "long" && compat.supportsLongCacheRetention !== false) {
    payload.prompt_cache_retention = "24h";
  }
}

/** These are declared where they joined the conversation, which keeps its cached start. */
function additionalTools({ compat, lateTools }: Request): Request["lateTools"] {
  return compat.supportsAdditionalTools && !compat.chatgptPlan ? lateTools : new Map();
}

function toolsOf(tools: ToolDeclaration[], compat: Compat): Tool[] {
  const functions = tools.map(({ name, description, parameters }) => ({
    type: "function" as const,
    name,
    description,
    parameters: parameters as FunctionTool["parameters"],
    strict: false,
  }));
  if (!compat.chatgptPlan) return functions;

  const description = "The agent's tools.";
  return [{ type: "namespace", name: NAMESPACE, description, tools: functions }];
}

function reasoningOf({ compat, effort, level }: Request): Reasoning {
  const reasoning: Reasoning = { effort: effort as ReasoningEffort };
  if (level !== "off" && compat.supportsReasoningSummary !== false) reasoning.summary = "auto";
  return reasoning;
}

function inputOf(request: Request): ResponseInputItem[] {
  const { compat, system, turns } = request;
  const additional = additionalTools(request);
  const items: ResponseInputItem[] = [];
  const systemRole = compat.supportsDeveloperRole === false ? "system" : "developer";
  if (system) items.push({ role: systemRole, content: system });

  for (const turn of turns) {
    if (turn.role === "user") {
      items.push({ role: "user", content: turn.content.map(partOf) });
      continue;
    }

    for (const block of turn.content) {
      const item = itemOf(block, compat);
      if (item) items.push(item);
    }

    const calls = callsOf(turn);
    items.push(...calls.map(resultItemOf));
    const loaded = calls.flatMap(({ id }) => additional.get(id) ?? []);
    if (loaded.length > 0) {
      items.push({ type: "additional_tools", role: "developer", tools: toolsOf(loaded, compat) });
    }
  }
  return items;
}

function partOf(block: UserContent): ResponseInputContent {
  if (block.type === "text") return { type: "input_text", text: block.text };
  return { type: "input_image", image_url: dataUrl(block), detail: "auto" };
}

function itemOf(block: TurnBlock, compat: Compat): ResponseInputItem | undefined {
  if (block.type === "text") return textItemOf(block);
  if (block.type === "thinking") return reasoningItemOf(block);
  return {
    type: "function_call",
    id: block.itemId,
    call_id: block.id,
    name: block.name,
    namespace: compat.chatgptPlan ? NAMESPACE : undefined,
    arguments: JSON.stringify(block.arguments),
  };
}

function textItemOf({ text, textSignature }: TextContent): ResponseInputItem {
  const signature = parseJson(textSignature);
  if (!isRecord(signature) || !signature.id) return { role: "assistant", content: text };

  const { id, phase } = signature as Pick<ResponseOutputMessage, "id" | "phase">;
  const content = [{ type: "output_text" as const, text, annotations: [] }];
  return { type: "message", role: "assistant", status: "completed", id, phase, content };
}

/** Nothing is stored at the service, so reasoning can go back only with its content. */
function reasoningItemOf(block: ThinkingContent): ResponseReasoningItem | undefined {
  const item = parseJson(block.thinkingSignature);
  const hasContent = isRecord(item) && (item.encrypted_content || item.content);
  if (!hasContent) return undefined;
  return item as unknown as ResponseReasoningItem;
}

function resultItemOf({ id, result }: AnsweredCall): ResponseInputItem {
  const hasImage = result.some((block) => block.type === "image");
  const output = hasImage ? result.map(partOf) : textOf(result, "\n");
  return { type: "function_call_output", call_id: id, output } as ResponseInputItem;
}

class EventReader {
  /** By their index in the output. */
  private readonly calls = new Map<number, OpenCall>();
  private refusal = "";

  constructor(private readonly reply: ReplyBuilder) {}

  read(event: ResponseStreamEvent): void {
    const { reply } = this;
    switch (event.type) {
      case "response.output_item.added":
        return this.startItem(event.output_index, event.item);
      case "response.reasoning_summary_part.added":
        if (event.summary_index > 0) reply.write("thinking", "\n\n");
        return;
      case "response.reasoning_summary_text.delta":
      case "response.reasoning_text.delta":
        return reply.write("thinking", event.delta);
      case "response.output_text.delta":
        return reply.write("text", event.delta);
      case "response.function_call_arguments.delta":
        return reply.writeArguments(this.calls.get(event.output_index), event.delta);
      case "response.output_item.done":
        return this.finishItem(event.output_index, event.item);
      case "response.completed":
      case "response.incomplete":
      case "response.failed":
        return this.finish(event.response);
    }
  }

  private startItem(index: number, item: ResponseOutputItem): void {
    if (item.type === "function_call") this.callAt(index, item);
    if (item.type === "reasoning") this.reply.open("thinking");
  }

  private finishItem(index: number, item: ResponseOutputItem): void {
    if (item.type === "function_call") return this.finishCall(index, item);

    const { reply } = this;
    if (item.type === "reasoning") reply.open("thinking").thinkingSignature = JSON.stringify(item);
    if (item.type === "message") this.finishText(item);
    reply.closeProse();
  }

  /** The call at an index, starting it if need be. Its id holds both of the service's ids. */
  private callAt(index: number, item: ResponseFunctionToolCall): OpenCall {
    const started = this.calls.get(index);
    if (started) return started;

    const id = [item.call_id, item.id].filter(Boolean).join("|");
    const call = this.reply.startCall(id, item.name);
    this.calls.set(index, call);
    return call;
  }

  private finishCall(index: number, item: ResponseFunctionToolCall): void {
    const call = this.callAt(index, item);
    const unstreamed = item.arguments.slice(call.json.length);
    if (unstreamed) this.reply.writeArguments(call, unstreamed);
  }

  private finishText({ id, phase, content }: ResponseOutputMessage): void {
    const block = this.reply.open("text");
    const texts = content.map((part) => (part.type === "output_text" ? part.text : ""));
    this.refusal += content.map((part) => (part.type === "refusal" ? part.refusal : "")).join("");

    const unstreamed = texts.join("").slice(block.text.length);
    this.reply.write("text", unstreamed);
    block.textSignature = JSON.stringify({ v: 1, id, phase: phase ?? undefined });
  }

  private finish({ id, usage, error, status, incomplete_details }: Response): void {
    this.reply.message.responseId = id;
    if (usage) this.count(usage);

    if (status === "failed") {
      if (!error) throw new Error("no reason was given");
      throw new Error(`${error.code}: ${error.message}`);
    }
    if (this.refusal) this.reply.finish("refusal", this.refusal);
    else this.reply.finish(incomplete_details?.reason ?? status ?? "completed");
  }

  private count(usage: ResponseUsage): void {
    const cacheRead = usage.input_tokens_details?.cached_tokens ?? 0;
    const cacheWrite = usage.input_tokens_details?.cache_write_tokens ?? 0;
    const reasoning = usage.output_tokens_details?.reasoning_tokens;
    const input = usage.input_tokens - cacheRead - cacheWrite;
    this.reply.count({ input, output: usage.output_tokens, cacheRead, cacheWrite, reasoning });
  }
}
