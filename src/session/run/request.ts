import type { AgentMessage, AssistantMessage } from "../../protocol/messages.ts";
import type {
  AssistantMessageEvent,
  Failure,
  Model,
  ModelContext,
  StreamOptions,
} from "../../protocol/model.ts";
import type { SessionCore } from "../core.ts";
import { declarationOf, renderSystemPrompt } from "../system-prompt.ts";
import { convertToLlm, withoutImages } from "../to-llm.ts";

export interface Reply {
  message: AssistantMessage;
  failure?: Failure;
}

export function replyOf(event: Extract<AssistantMessageEvent, { type: "done" | "error" }>): Reply {
  return event.type === "done"
    ? { message: event.message }
    : { message: event.error, failure: event.failure };
}

/** Sends the conversation to the model, and publishes the reply as it streams. */
export async function requestReply(
  core: SessionCore,
  model: Model,
  signal: AbortSignal,
): Promise<Reply> {
  const { thinkingLevel } = core;
  const context = await modelContext(core);
  const options = {
    ...streamOptions(core, signal),
    ...providerHooks(core, model),
    reasoning: thinkingLevel,
  };
  const startedAt = performance.now();
  let hasStarted = false;
  for await (const event of core.modelRuntime.stream(model, context, options)) {
    switch (event.type) {
      case "start":
        hasStarted = true;
        await core.publish({ type: "message_start", message: { ...event.partial, content: [] } });
        break;
      case "done":
      case "error": {
        const { message: bare, failure } = replyOf(event);
        const message = {
          ...bare,
          thinkingLevel,
          durationMs: Math.round(performance.now() - startedAt),
        };
        if (!hasStarted) await core.publish({ type: "message_start", message });
        return { message, failure };
      }
      default: {
        const waiting = core.publish({
          type: "message_update",
          message: event.partial,
          assistantMessageEvent: event,
        });
        if (waiting) await waiting;
      }
    }
  }
  throw new Error(`The stream from ${model.provider} ended without a reply.`);
}

export function streamOptions(core: SessionCore, signal: AbortSignal): StreamOptions {
  const { httpIdleTimeoutMs, retry, thinkingBudgets } = core.settingsManager.current;
  const idleTimeoutMs =
    retry.provider.timeoutMs ?? (httpIdleTimeoutMs === "disabled" ? 0 : httpIdleTimeoutMs);
  return { signal, thinkingBudgets, idleTimeoutMs, sessionId: core.sessionManager.getSessionId() };
}

async function modelContext(core: SessionCore): Promise<ModelContext> {
  const messages = convertToLlm(await visibleMessages(core));
  return {
    systemPrompt: renderSystemPrompt(core.promptOptions()),
    messages: core.settingsManager.current.images.blockImages
      ? messages.map(withoutImages)
      : messages,
    tools: core.toolbox.activeTools().map(declarationOf),
  };
}

async function visibleMessages(core: SessionCore): Promise<AgentMessage[]> {
  const { messages } = core.sessionManager.getContext();
  if (!core.extensionRunner.has("context")) return messages;
  const event = {
    type: "context" as const,
    messages: structuredClone(messages.filter(({ role }) => role !== "system")),
  };
  for await (const result of core.extensionRunner.results(event)) {
    if (Array.isArray(result.messages)) event.messages = result.messages;
  }
  return event.messages;
}

/** Only the hooks that some extension handles, as each costs an await on the path of the stream. */
function providerHooks(
  { extensionRunner: hooks }: SessionCore,
  { provider, api, id }: Model,
): StreamOptions {
  const options: StreamOptions = {};
  if (hooks.has("before_provider_headers")) {
    options.onHeaders = (headers) => hooks.notify({ type: "before_provider_headers", headers });
  }
  if (hooks.has("before_provider_request")) {
    options.onPayload = async (payload) => {
      // A payload shares objects with the log, so handlers get a copy.
      const event = { type: "before_provider_request" as const, payload: structuredClone(payload) };
      for await (const replacement of hooks.results(event)) event.payload = replacement;
      return event.payload;
    };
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
