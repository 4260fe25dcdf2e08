import type {
  AssistantMessageEvent,
  Model,
  ModelContext,
  StreamOptions,
} from "../protocol/model.ts";
import type { Adapter, Authorized, Request } from "./adapter.ts";
import { Exchange } from "./exchange.ts";
import { Negotiation, type Route } from "./negotiate.ts";
import { ReplyBuilder } from "./reply.ts";

/** Each SDK is loaded on first use. */
const ADAPTERS: Record<string, () => Promise<{ adapter: object }>> = {
  "openai-completions": () => import("./openai-completions.ts"),
  "openai-responses": () => import("./openai-responses.ts"),
  "anthropic-messages": () => import("./anthropic-messages.ts"),
  "google-generative-ai": () => import("./google-generative-ai.ts"),
  "azure-openai-responses": () => import("./openai-responses.ts"),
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

  try {
    options.signal?.throwIfAborted();
    const route = await findRoute(wanted.api, authorize, exchange, options);
    const negotiation = new Negotiation(route, context, options, message.timestamp);
    yield* converse(route, negotiation, reply, options);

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

/** Reads the answer to the first try that the service does not refuse. Throws if it ends badly. */
async function* converse(
  { adapter, exchange }: Route,
  negotiation: Negotiation,
  reply: ReplyBuilder,
  options: StreamOptions,
): AsyncGenerator<AssistantMessageEvent> {
  const { message } = reply;
  let hasStarted = false;

  for (;;) {
    const request = negotiation.plan();
    try {
      const chunks = await negotiation.send(request);
      reply.argumentNames = request.argumentNames;
      const read = adapter.reader(reply, request);

      exchange.stage = "yielding";
      if (!hasStarted) yield { type: "start", partial: message };
      hasStarted = true;
      exchange.stage = "reading";

      for await (const chunk of chunks) {
        exchange.stage = "yielding";
        exchange.hasStreamed = true;
        if (options.onRawEvent) await options.onRawEvent(chunk);
        read(chunk);

        const events = reply.takeEvents();
        if (events.length > 0 || reply.ending) negotiation.settle();
        for (const event of events) yield event;
        if (events.length > 0) exchange.restartIdleTimer();

        exchange.signal.throwIfAborted();
        exchange.stage = "reading";
      }
      return requireGoodEnding(reply, request, exchange);
    } catch (error) {
      // Gateways pass on a refusal as the first thing in a stream.
      const isUntouched = message.content.length === 0 && !reply.ending;
      if (!isUntouched || !negotiation.concede(request, error)) throw error;
    }
  }
}

function requireGoodEnding(
  { ending }: ReplyBuilder,
  { compat }: Request,
  exchange: Exchange,
): void {
  exchange.signal.throwIfAborted();
  if (ending instanceof Error) throw ending;

  const mayJustStop = compat.supportsFinishReason === false && exchange.hasStreamed;
  if (!ending && !mayJustStop) throw new Error("the stream ended early");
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

  const { signal, fetch, request } = exchange;
  const connection = { baseUrl: model.baseUrl, apiKey, headers, cloud, signal, fetch, request };
  return { model, adapter: loaded.adapter as Adapter, connection, exchange };
}
