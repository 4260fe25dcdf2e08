import type { AssistantMessage } from "../protocol/messages.ts";
import type {
  AssistantMessageEvent,
  Failure,
  Model,
  ModelContext,
  StreamOptions,
} from "../protocol/model.ts";
import { type Transcript, toTranscript } from "../protocol/transcript.ts";
import { unlessAborted } from "../support/abort.ts";
import { errorText } from "../support/errors.ts";
import { Exchange } from "./exchange.ts";
import { judgeError, judgeRejection } from "./failure.ts";
import { ReplyBuilder } from "./reply.ts";
import type { Authorize } from "./stream.ts";

type Events = AsyncIterable<AssistantMessageEvent>;
type ErrorEvent = Extract<AssistantMessageEvent, { type: "error" }>;

export interface ForeignOptions extends StreamOptions {
  /** pi's name for `onRawEvent`. */
  onProviderStreamEvent?: StreamOptions["onRawEvent"];
}

/** An extension's own way to send a request. */
export type StreamFunction = (
  model: Model,
  context: Transcript,
  options: ForeignOptions,
) => Events | Promise<Events>;

/** How long a stream gets to report an abort itself, with the usage that it has counted. */
const ABORT_GRACE_MS = 500;
const ERROR_STATUS = /(?:^|\b(?:HTTP|status|code|error)\W{1,3})([45]\d\d)\b/i;
const PASSING_TROUBLE =
  /overloaded|rate.?limit|too many requests|unavailable|time(d )?out|network|connection|fetch failed|socket|terminated|ECONN|ended early/i;

/** What a failure calls for, when its wording is all that is known of it. */
export function judgeWording(model: Model, text: string): Failure {
  const status = Number(ERROR_STATUS.exec(text)?.[1]);
  const { kind } = status
    ? judgeRejection(model, { status, headers: new Headers(), body: text })
    : judgeError(model, new Error(text), true);

  const isUnexplained = kind === "transient" && !status && !PASSING_TROUBLE.test(text);
  return { kind: isUnexplained ? "fatal" : kind };
}

/** The last event of a request that failed, with as much of the reply as had come. */
export function failureEvent(
  model: Model,
  error: unknown,
  signal?: AbortSignal,
  partial: AssistantMessage = new ReplyBuilder(model).message,
): ErrorEvent {
  const reason = signal?.aborted ? "aborted" : "error";
  const errorMessage = signal?.aborted ? "The request was aborted." : errorText(error);
  return { type: "error", reason, error: { ...partial, stopReason: reason, errorMessage } };
}

/**
 * Holds a stream function to what our adapters promise: it never throws, stops when aborted, ends
 * in one `done` or `error`, and names no credential.
 */
export async function* streamForeign(
  send: StreamFunction,
  model: Model,
  context: ModelContext,
  options: StreamOptions,
  authorize: Authorize,
): AsyncGenerator<AssistantMessageEvent> {
  const exchange = new Exchange(model, { ...options, idleTimeoutMs: 0 });
  const judged = (event: ErrorEvent): ErrorEvent => {
    const errorMessage = exchange.judge(event.error.errorMessage ?? "The request failed.").message;
    const failure = event.failure ?? judgeWording(model, errorMessage);
    return { ...event, error: { ...event.error, errorMessage }, failure };
  };

  let partial: AssistantMessage | undefined;
  try {
    options.signal?.throwIfAborted();
    const events = await open(send, context, options, authorize, exchange);
    for (;;) {
      const { value: event, done } = await unlessAborted(
        events.next(),
        exchange.signal,
        ABORT_GRACE_MS,
      );
      if (done) throw new Error(`The stream from ${model.provider} ended early.`);
      if (event.type === "error") return yield judged(event);
      if (event.type === "done") return yield event;

      if (!partial && event.type !== "start") yield { type: "start", partial: event.partial };
      partial = event.partial;
      yield event;
    }
  } catch (error) {
    yield judged(failureEvent(model, error, options.signal, partial));
  } finally {
    exchange.release();
  }
}

async function open(
  send: StreamFunction,
  context: ModelContext,
  options: StreamOptions,
  authorize: Authorize,
  exchange: Exchange,
): Promise<AsyncIterator<AssistantMessageEvent, void>> {
  const authorized = await authorize();
  const { model, apiKey, headers } = authorized;
  exchange.hideCredentials(authorized);
  await options.onHeaders?.(headers);

  const { onHeaders: _, onRawEvent, reasoning, ...passed } = options;
  // Extensions from before transcripts read `systemPrompt` and `tools`. They stay out of copies,
  // where they would count twice.
  const transcript = Object.defineProperties(toTranscript(context), {
    systemPrompt: { value: context.systemPrompt },
    tools: { value: context.tools },
  });
  const events = await send(model, transcript, {
    ...passed,
    apiKey,
    headers: headers as Record<string, string>,
    reasoning: reasoning === "off" ? undefined : reasoning,
    onProviderStreamEvent: onRawEvent,
  });
  return events[Symbol.asyncIterator]();
}
