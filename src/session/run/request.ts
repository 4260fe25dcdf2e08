import type { AgentMessage, AssistantMessage } from "../../protocol/messages.ts";
import type {
  AssistantMessageEvent,
  Failure,
  Model,
  ModelContext,
  StreamOptions,
} from "../../protocol/model.ts";
import type { Hooks } from "../hooks.ts";
import type { Parts } from "../parts.ts";
import { convertToLlm, withoutImages } from "../to-llm.ts";
import { roomForOutput } from "../tokens.ts";
import { offeredTools } from "./offered-tools.ts";
import { destinationOf } from "./route.ts";
import { reviseWithSystem } from "./with-system.ts";

export type RequestParts = Parts<
  "log" | "settings" | "models" | "hooks" | "events" | "choice" | "toolbox" | "prompt"
>;

const REASONING_DROPPED = "The service refused the earlier reasoning, so it is now left out.";

export interface Reply {
  message: AssistantMessage;
  failure?: Failure;
}

export function replyOf(event: Extract<AssistantMessageEvent, { type: "done" | "error" }>): Reply {
  if (event.type === "done") return { message: event.message };
  return { message: event.error, failure: event.failure };
}

/** Sends the conversation to the model, and publishes the reply as it streams. */
export async function requestReply(
  parts: RequestParts,
  selected: Model,
  signal: AbortSignal,
): Promise<Reply> {
  const { models, events, hooks } = parts;
  const { model, thinkingLevel, refusal } = await destinationOf(parts, selected, signal);
  const context = await reviseWithSystem(parts, await modelContext(parts));
  const options = {
    ...streamOptions(parts, signal),
    ...providerHooks(hooks, model),
    reasoning: thinkingLevel,
    onNotice: (message: string) => events.notice("warning", message),
    onReasoningDrop() {
      if (parts.settings.current.notices.reasoningDrops) events.notice("info", REASONING_DROPPED);
    },
    maxTokens: roomForOutput(parts.log.getContext(), model.contextWindow),
  };

  const startedAt = performance.now();
  let hasStarted = false;
  for await (const event of refusal ?? models.stream(model, context, options)) {
    if (event.type === "start") {
      hasStarted = true;
      await events.publish({ type: "message_start", message: { ...event.partial, content: [] } });
    } else if (event.type === "done" || event.type === "error") {
      const reply = replyOf(event);
      const durationMs = Math.round(performance.now() - startedAt);
      const message = { ...reply.message, thinkingLevel, durationMs };
      if (!hasStarted) await events.publish({ type: "message_start", message });
      return { ...reply, message };
    } else {
      const message = event.partial;
      const wait = events.publish({
        type: "message_update",
        message,
        assistantMessageEvent: event,
      });
      if (wait) await wait;
    }
  }
  throw new Error(`The stream from ${model.provider} ended without a reply.`);
}

export function streamOptions(
  { settings, log }: Parts<"settings" | "log">,
  signal: AbortSignal,
): StreamOptions {
  const { httpIdleTimeoutMs, retry, thinkingBudgets } = settings.current;
  const usualTimeoutMs = httpIdleTimeoutMs === "disabled" ? 0 : httpIdleTimeoutMs;
  const idleTimeoutMs = retry.provider.timeoutMs ?? usualTimeoutMs;
  return { signal, thinkingBudgets, idleTimeoutMs, sessionId: log.getSessionId() };
}

async function modelContext(parts: RequestParts): Promise<ModelContext> {
  let messages = convertToLlm(await visibleMessages(parts));
  if (parts.settings.current.images.blockImages) messages = messages.map(withoutImages);

  const conversation = parts.log.getContext();
  return { systemPrompt: parts.prompt.render(), messages, conversation, ...offeredTools(parts) };
}

async function visibleMessages({ log, hooks }: Parts<"log" | "hooks">): Promise<AgentMessage[]> {
  const { messages } = log.getContext();
  if (!hooks.has("context")) return messages;

  const copies = structuredClone(messages.filter(({ role }) => role !== "system"));
  const event = { type: "context" as const, messages: copies };
  for await (const result of hooks.results(event)) {
    if (Array.isArray(result.messages)) event.messages = result.messages;
  }
  return event.messages;
}

/** Only the hooks that some extension handles, as each costs an await on the stream's path. */
function providerHooks(hooks: Hooks, { provider, api, id }: Model): StreamOptions {
  const options: StreamOptions = {};
  if (hooks.has("before_provider_headers")) {
    options.onHeaders = (headers) => hooks.notify({ type: "before_provider_headers", headers });
  }
  if (hooks.has("before_provider_request")) {
    options.onPayload = (payload) => revisePayload(hooks, payload);
  }
  if (hooks.has("after_provider_response")) {
    options.onResponse = (response) =>
      hooks.notify({ type: "after_provider_response", ...response });
  }
  if (hooks.has("provider_stream_event")) {
    options.onRawEvent = (data) =>
      hooks.notify({ type: "provider_stream_event", provider, api, model: id, data });
  }
  return options;
}

async function revisePayload(hooks: Hooks, payload: unknown): Promise<unknown> {
  // A payload shares objects with the log, so handlers get a copy.
  const event = { type: "before_provider_request" as const, payload: structuredClone(payload) };
  for await (const replacement of hooks.results(event)) event.payload = replacement;
  return event.payload;
}
