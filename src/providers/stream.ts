import type {
  AssistantMessageEvent,
  Model,
  ModelContext,
  StreamOptions,
} from "../protocol/model.ts";
import type { Adapter, Authorized } from "./adapter.ts";
import { Exchange } from "./exchange.ts";
import { negotiate, type Route } from "./negotiate.ts";
import { ReplyBuilder } from "./reply.ts";

/** Each SDK is loaded on first use. */
const ADAPTERS: Record<string, () => Promise<{ adapter: object }>> = {
  "openai-completions": () => import("./openai-completions.ts"),
  "openai-responses": () => import("./openai-responses.ts"),
  "anthropic-messages": () => import("./anthropic-messages.ts"),
  "google-generative-ai": () => import("./google-generative-ai.ts"),
  "azure-openai-responses": () => import("./azure-openai-responses.ts"),
  "bedrock-converse-stream": () => import("./bedrock-converse-stream.ts"),
  "google-vertex": () => import("./google-vertex.ts"),
  "ollama-chat": () => import("./ollama-chat.ts"),
};

export const SUPPORTED_APIS = Object.keys(ADAPTERS);

/** What a request needs that may take time to get, or fail. */
export type Authorize = () => Promise<Authorized>;

export async function* streamReply(
  wanted: Model,
  context: ModelContext,
  options: StreamOptions,
  authorize: Authorize,
): AsyncGenerator<AssistantMessageEvent> {
  const reply = new ReplyBuilder(wanted);
  const { message } = reply;
  const exchange = new Exchange(wanted, options);
  const { signal } = exchange;

  try {
    options.signal?.throwIfAborted();
    const route = await findRoute(wanted.api, authorize, exchange, options);
    const { request, chunks } = await negotiate(route, context, options, message.timestamp);
    reply.argumentNames = request.argumentNames;
    const read = route.adapter.reader(reply, request);

    exchange.stage = "yielding";
    yield { type: "start", partial: message };
    exchange.stage = "reading";

    for await (const chunk of chunks) {
      exchange.stage = "yielding";
      exchange.hasStreamed = true;
      if (options.onRawEvent) await options.onRawEvent(chunk);
      read(chunk);

      const events = reply.takeEvents();
      for (const event of events) yield event;
      if (events.length > 0) exchange.restartIdleTimer();

      signal.throwIfAborted();
      exchange.stage = "reading";
    }

    signal.throwIfAborted();
    if (reply.ending instanceof Error) throw reply.ending;

    const mayJustStop = request.compat.supportsFinishReason === false && exchange.hasStreamed;
    if (!reply.ending && !mayJustStop) throw new Error("the stream ended early");

    reply.closeAll();
    yield* reply.takeEvents();

    const reason = reply.reasonToStop();
    message.stopReason = reason;
    yield { type: "done", reason, message };
  } catch (error) {
    const reason = options.signal?.aborted ? "aborted" : "error";
    const { message: explanation, ...failure } = exchange.judge(error);

    reply.closeAll();
    yield* reply.takeEvents();

    message.stopReason = reason;
    message.errorMessage = reason === "aborted" ? "The request was aborted." : explanation;
    yield { type: "error", reason, error: message, failure };
  } finally {
    exchange.release();
    const mayStillBeSending = message.stopReason === "pending" || message.stopReason === "error";
    if (mayStillBeSending) exchange.stop();
  }
}

/** Loads the API's adapter and gets the credentials, both at once. */
async function findRoute(
  api: string,
  authorize: Authorize,
  exchange: Exchange,
  options: StreamOptions,
): Promise<Route> {
  const load = ADAPTERS[api];
  if (!load) throw new Error(`pink lacks the API "${api}". It has: ${SUPPORTED_APIS.join(", ")}.`);

  const [loaded, authorized] = await Promise.all([load(), authorize()]);
  const { model, apiKey, headers, cloud } = authorized;
  exchange.hideCredentials(authorized);
  await options.onHeaders?.(headers);

  const { signal, fetch } = exchange;
  const connection = { baseUrl: model.baseUrl, apiKey, headers, cloud, signal, fetch };
  return { model, adapter: loaded.adapter as Adapter, connection, exchange };
}
