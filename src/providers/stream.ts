import { toolCallsOf } from "../protocol/messages.ts";
import type {
  AssistantMessageEvent,
  Failure,
  Model,
  ModelContext,
  StreamOptions,
} from "../protocol/model.ts";
import { LONGEST_TIMER_MS } from "../support/abort.ts";
import { errorText } from "../support/errors.ts";
import type { Adapter, Connection, Request } from "./adapter.ts";
import { compatOf } from "./compat.ts";
import { judgeError, judgeRejection, type Rejection, refusesReasoning } from "./failure.ts";
import { prepareHistory } from "./history.ts";
import { httpFetch, rootCause } from "./http.ts";
import { ReplyBuilder } from "./reply.ts";

/** Each SDK is loaded on first use. */
const ADAPTERS: Record<string, () => Promise<{ adapter: object }>> = {
  "openai-completions": () => import("./openai-completions.ts"),
  "openai-responses": () => import("./openai-responses.ts"),
  "anthropic-messages": () => import("./anthropic-messages.ts"),
  "google-generative-ai": () => import("./google-generative-ai.ts"),
};

export const SUPPORTED_APIS = Object.keys(ADAPTERS);

const BUDGETS = {
  off: 0,
  minimal: 1024,
  low: 2048,
  medium: 8192,
  high: 16_384,
  xhigh: 32_768,
  max: 65_536,
};
const ANSWER_ROOM = 1024;
const SAFE_OUTPUT = 16_384;
const DEFAULT_IDLE_MS = 300_000;

/** By session: the time up to which a service has refused its replies' reasoning. */
const staleUntil = new Map<string | undefined, number>();

/** What a request needs that may take time to get, or fail. */
export type Authorize = () => Promise<{
  model: Model;
  apiKey?: string;
  headers: Record<string, string>;
}>;

export async function* streamReply(
  wanted: Model,
  context: ModelContext,
  options: StreamOptions,
  authorize: Authorize,
): AsyncGenerator<AssistantMessageEvent> {
  const reply = new ReplyBuilder(wanted);
  const { message } = reply;
  const idleMs = Math.min(options.idleTimeoutMs ?? DEFAULT_IDLE_MS, LONGEST_TIMER_MS);
  const stopper = new AbortController();
  const abort = (): void => stopper.abort();
  let stage: "preparing" | "connecting" | "reading" | "yielding" = "preparing";
  let rejection: Rejection | undefined;
  let secrets: (string | undefined)[] = [];
  const isWaiting = (): boolean => stage === "connecting" || stage === "reading";
  const idle = idleMs
    ? setTimeout(() => (isWaiting() ? abort() : idle?.refresh()), idleMs)
    : undefined;

  const observedFetch: Connection["fetch"] = async (url, init) => {
    // To be ready for a redirect, fetch copies the whole conversation. That is paid for only when one comes.
    const response = await httpFetch(
      url,
      { ...init, redirect: "error", window: null },
      idleMs,
    ).catch((error: unknown) =>
      rootCause(error) === "unexpected redirect"
        ? httpFetch(url, init, idleMs)
        : Promise.reject(error),
    );
    const { status, headers } = response;
    await options.onResponse?.({ status, headers: Object.fromEntries(headers) });
    if (!response.ok) rejection = { status, headers, body: await response.clone().text() };
    return response;
  };

  function judge(error: unknown): Failure & { message: string } {
    if (stage === "preparing") return { kind: "fatal", message: errorText(error) };
    if (rejection) return judgeRejection(wanted, rejection);
    if (!stopper.signal.aborted) return judgeError(wanted, error, stage !== "connecting");
    const advice = "Try again, or raise httpIdleTimeoutMs.";
    return {
      kind: "transient",
      message: `${wanted.provider} sent nothing for ${idleMs / 1000} s. ${advice}`,
    };
  }

  options.signal?.addEventListener("abort", abort);
  try {
    options.signal?.throwIfAborted();
    const load = ADAPTERS[wanted.api];
    if (!load)
      throw new Error(`pink lacks the API "${wanted.api}". It has: ${SUPPORTED_APIS.join(", ")}.`);
    const [loaded, { model, apiKey, headers }] = await Promise.all([load(), authorize()]);
    const adapter = loaded.adapter as Adapter;
    secrets = [apiKey, ...Object.values(headers).map((value) => value.replace(/^Bearer /, ""))];
    await options.onHeaders?.(headers);
    const { signal } = stopper;
    let request = plan(model, context, options);
    const connect = async (): ReturnType<Adapter["send"]> => {
      [stage, rejection] = ["preparing", undefined];
      const ours = adapter.payload(request);
      const payload = (await options.onPayload?.(ours)) ?? ours;
      stage = "connecting";
      idle?.refresh();
      return adapter.send(payload, {
        baseUrl: model.baseUrl,
        apiKey,
        headers,
        signal,
        fetch: observedFetch,
      });
    };
    const chunks = await connect().catch((error: unknown) => {
      if (!refusesReasoning(rejection)) throw error;
      // The same request can never pass. Later ones leave out the same reasoning, so that what follows stays valid.
      staleUntil.set(options.sessionId, message.timestamp - 1);
      request = plan(model, context, options);
      return connect();
    });
    const read = adapter.reader(reply, request);
    stage = "yielding";
    yield { type: "start", partial: message };
    stage = "reading";
    for await (const chunk of chunks) {
      stage = "yielding";
      if (options.onRawEvent) await options.onRawEvent(chunk);
      read(chunk);
      const events = reply.takeEvents();
      for (const event of events) yield event;
      // Keep-alives make no events, so they do not put off the timeout.
      if (events.length > 0) idle?.refresh();
      signal.throwIfAborted();
      stage = "reading";
    }
    signal.throwIfAborted();
    if (!reply.ending && request.compat.supportsFinishReason !== false)
      throw new Error("the stream ended early");
    reply.closeAll();
    yield* reply.takeEvents();
    const reason =
      reply.ending === "length" ? "length" : toolCallsOf(message).length > 0 ? "toolUse" : "stop";
    message.stopReason = reason;
    yield { type: "done", reason, message };
  } catch (error) {
    const reason = options.signal?.aborted ? "aborted" : "error";
    const { message: text, ...failure } = judge(error);
    reply.closeAll();
    yield* reply.takeEvents();
    message.stopReason = reason;
    message.errorMessage =
      reason === "aborted" ? "The request was aborted." : redact(text, secrets);
    yield { type: "error", reason, error: message, failure };
  } finally {
    clearTimeout(idle);
    options.signal?.removeEventListener("abort", abort);
    if (message.stopReason === "pending" || message.stopReason === "error") abort();
  }
}

function plan(model: Model, context: ModelContext, options: StreamOptions): Request {
  const compat = compatOf(model);
  const level = model.reasoning ? (options.reasoning ?? "off") : "off";
  const used =
    context.messages.findLast((message) => message.role === "assistant")?.usage.totalTokens ?? 0;
  // Some services refuse a request whose prompt and output limit together pass the window.
  const room = Math.max(SAFE_OUTPUT, model.contextWindow - used - 2 * SAFE_OUTPUT);
  const maxTokens = Math.min(options.maxTokens ?? room, model.maxTokens);
  return {
    model,
    compat,
    system: (context.systemPrompt ?? "").toWellFormed(),
    turns: prepareHistory(context.messages, model, compat, staleUntil.get(options.sessionId)),
    tools: context.tools ?? [],
    maxTokens,
    temperature: options.temperature,
    level,
    effort: model.reasoning
      ? (model.thinkingLevelMap?.[level] ?? (level === "off" ? undefined : level))
      : undefined,
    budget: Math.max(
      0,
      Math.min(options.thinkingBudgets?.[level] ?? BUDGETS[level], maxTokens - ANSWER_ROOM),
    ),
    cache: options.cacheRetention ?? (process.env.PI_CACHE_RETENTION === "long" ? "long" : "short"),
    sessionId: options.sessionId,
  };
}

/** Services quote a refused key, and the error goes into the session file. */
function redact(text: string, secrets: (string | undefined)[]): string {
  let safe = text;
  for (const secret of secrets)
    if (secret && secret.length >= 8) safe = safe.replaceAll(secret, "[hidden]");
  return safe;
}
