import type {
  FunctionTool,
  Response,
  ResponseCreateParamsStreaming,
  ResponseInputContent,
  ResponseInputItem,
  ResponseOutputItem,
  ResponseOutputMessage,
  ResponseReasoningItem,
  ResponseStreamEvent,
} from "openai/resources/responses/responses";
import type { ReasoningEffort } from "openai/resources/shared";
import { textOf, type UserContent } from "../protocol/messages.ts";
import { isRecord, parseJson } from "../support/schema.ts";
import { type Adapter, dataUrl, Refusal, type Request } from "./adapter.ts";
import { type AssistantTurn, callsOf } from "./history.ts";
import { openaiClient } from "./openai-client.ts";
import type { OpenCall, ReplyBuilder } from "./reply.ts";

/** A ChatGPT plan accepts function tools only inside a namespace. */
const NAMESPACE = "pink";
const SMALLEST_OUTPUT_LIMIT = 16;

export const adapter: Adapter<ResponseCreateParamsStreaming, ResponseStreamEvent> = {
  payload(request) {
    const { model, compat, system, cache, level } = request;
    const effort = request.effort as ReasoningEffort | undefined;
    const role = compat.supportsDeveloperRole === false ? "system" : "developer";
    const functions = request.tools.map(({ name, description, parameters }) => ({
      type: "function" as const,
      name,
      description,
      parameters: parameters as FunctionTool["parameters"],
      strict: false,
    }));
    const grouped = {
      type: "namespace" as const,
      name: NAMESPACE,
      description: "The agent's tools.",
      tools: functions,
    };
    const turns = request.turns.flatMap((turn): ResponseInputItem[] =>
      turn.role === "user"
        ? [{ role: "user", content: turn.content.map(partOf) }]
        : itemsOf(turn, request),
    );
    return {
      model: model.id,
      input: system ? [{ role, content: system }, ...turns] : turns,
      stream: true,
      store: false,
      ...(functions.length > 0 && { tools: compat.chatgptPlan ? [grouped] : functions }),
      ...(effort && { reasoning: level === "off" ? { effort } : { effort, summary: "auto" } }),
      ...(model.reasoning && { include: ["reasoning.encrypted_content"] }),
      ...(cache !== "none" &&
        compat.promptCacheKeyMode !== "disabled" && {
          prompt_cache_key: request.sessionId?.slice(0, 64),
        }),
      ...(!compat.chatgptPlan && {
        temperature: request.temperature,
        ...(compat.supportsMaxOutputTokens !== false && {
          max_output_tokens: Math.max(request.maxTokens, SMALLEST_OUTPUT_LIMIT),
        }),
        ...(cache === "long" &&
          compat.supportsLongCacheRetention !== false && { prompt_cache_retention: "24h" }),
      }),
      ...model.samplingParams,
    };
  },

  send: (payload, connection) =>
    openaiClient(connection).responses.create(payload, { signal: connection.signal }),

  reader(reply) {
    const calls = new Map<number, OpenCall>();
    const callAt = (
      index: number,
      item: Extract<ResponseOutputItem, { type: "function_call" }>,
    ): OpenCall => {
      const call =
        calls.get(index) ??
        reply.startCall([item.call_id, item.id].filter(Boolean).join("|"), item.name);
      calls.set(index, call);
      return call;
    };
    return (event) => {
      switch (event.type) {
        case "response.output_item.added":
          if (event.item.type === "function_call") callAt(event.output_index, event.item);
          if (event.item.type === "reasoning") reply.open("thinking");
          return;
        case "response.reasoning_summary_part.added":
          return reply.write("thinking", event.summary_index > 0 ? "\n\n" : "");
        case "response.reasoning_summary_text.delta":
        case "response.reasoning_text.delta":
          return reply.write("thinking", event.delta);
        case "response.output_text.delta":
        case "response.refusal.delta":
          return reply.write("text", event.delta);
        case "response.function_call_arguments.delta":
          return reply.writeArguments(calls.get(event.output_index), event.delta);
        case "response.output_item.done": {
          const { item } = event;
          if (item.type === "reasoning")
            reply.open("thinking").thinkingSignature = JSON.stringify(item);
          if (item.type === "message") finishText(reply, item);
          if (item.type !== "function_call") return reply.closeProse();
          const call = callAt(event.output_index, item);
          return reply.writeArguments(call, item.arguments.slice(call.json.length) || undefined);
        }
        case "response.completed":
        case "response.incomplete":
        case "response.failed":
          return finish(reply, event.response);
        case "error":
          throw new Error(`${event.code ?? "error"}: ${event.message}`);
      }
    };
  },
};

function partOf(block: UserContent): ResponseInputContent {
  if (block.type === "text") return { type: "input_text", text: block.text };
  return { type: "input_image", image_url: dataUrl(block), detail: "auto" };
}

function itemsOf(turn: AssistantTurn, { compat }: Request): ResponseInputItem[] {
  const said = turn.content.flatMap((block): ResponseInputItem[] => {
    if (block.type === "toolCall") {
      const { id: call_id, itemId: id, name } = block;
      const namespace = compat.chatgptPlan ? NAMESPACE : undefined;
      return [
        {
          type: "function_call",
          id,
          call_id,
          name,
          namespace,
          arguments: JSON.stringify(block.arguments),
        },
      ];
    }
    const signed = parseJson(block.type === "text" ? block.textSignature : block.thinkingSignature);
    // Nothing is stored at the service, so reasoning can go back only with its content.
    if (block.type === "thinking")
      return isRecord(signed) && (signed.encrypted_content || signed.content)
        ? [signed as unknown as ResponseReasoningItem]
        : [];
    if (!isRecord(signed) || !signed.id) return [{ role: "assistant", content: block.text }];
    const { id, phase } = signed as Pick<ResponseOutputMessage, "id" | "phase">;
    const content = [{ type: "output_text" as const, text: block.text, annotations: [] }];
    return [{ type: "message", role: "assistant", status: "completed", id, phase, content }];
  });
  const results = callsOf(turn).map(({ id, result }): ResponseInputItem => {
    const output = result.some((block) => block.type === "image")
      ? result.map(partOf)
      : textOf(result, "\n");
    return { type: "function_call_output", call_id: id, output } as ResponseInputItem;
  });
  return [...said, ...results];
}

function finishText(reply: ReplyBuilder, { id, phase, content }: ResponseOutputMessage): void {
  const block = reply.open("text");
  const whole = content
    .map((part) => (part.type === "output_text" ? part.text : part.refusal))
    .join("");
  reply.write("text", whole.slice(block.text.length));
  block.textSignature = JSON.stringify({ v: 1, id, phase: phase ?? undefined });
}

function finish(
  reply: ReplyBuilder,
  { id, usage, error, status, incomplete_details }: Response,
): void {
  reply.message.responseId = id;
  if (usage) {
    const { cached_tokens: cacheRead = 0, cache_write_tokens: cacheWrite = 0 } =
      usage.input_tokens_details ?? {};
    const reasoning = usage.output_tokens_details?.reasoning_tokens;
    const input = usage.input_tokens - cacheRead - cacheWrite;
    reply.count({ input, output: usage.output_tokens, cacheRead, cacheWrite, reasoning });
  }
  if (status === "failed")
    throw new Error(error ? `${error.code}: ${error.message}` : "no reason was given");
  if (incomplete_details?.reason === "content_filter") throw new Refusal("content filter");
  reply.end(
    status === "incomplete" ? "length" : "stop",
    incomplete_details?.reason ?? status ?? "completed",
  );
}
