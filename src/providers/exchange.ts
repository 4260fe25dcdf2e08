import type { Model, StreamOptions } from "../protocol/model.ts";
import { LONGEST_TIMER_MS } from "../support/abort.ts";
import { errorText, Outage } from "../support/errors.ts";
import { type Authorized, type Connection, Refusal } from "./adapter.ts";
import {
  judgeError,
  judgeRejection,
  judgeStrayBody,
  type Rejection,
  rejectionInStream,
  type Verdict,
} from "./failure.ts";
import { httpFetch, rootCause } from "./http.ts";
import { errorAtEnd } from "./sent-error.ts";

/** We wait for the service while `connecting` and `reading`, and for our caller when `yielding`. */
type Stage = "preparing" | "connecting" | "reading" | "yielding";

const DEFAULT_IDLE_MS = 300_000;
/** A stream of nothing but pings is given up after this many idle times. */
const PING_PATIENCE = 10;
const OPENING_BYTES = 8192;
/** A shorter value may well be an ordinary word of the message. */
const SHORTEST_SECRET = 8;

/** Watches one request: stops it when aborted or silent for too long, and says why it failed. */
export class Exchange {
  stage: Stage = "preparing";
  /** The service's answer, if that had an error status. */
  rejection: Rejection | undefined;
  /** The adapter has found a chunk in the answer. */
  hasStreamed = false;
  /** The start of an answer with a good status, in case it is no stream. */
  private opening: Rejection | undefined;
  private lastBytes: Uint8Array | undefined;
  private reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
  private progressAt = 0;
  private secrets: string[] = [];
  private readonly stopper = new AbortController();
  private readonly idleMs: number;
  private readonly idleTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly model: Model,
    private readonly options: StreamOptions,
  ) {
    this.idleMs = Math.min(options.idleTimeoutMs ?? DEFAULT_IDLE_MS, LONGEST_TIMER_MS);
    if (this.idleMs) this.idleTimer = setTimeout(() => this.onIdle(), this.idleMs);
    options.signal?.addEventListener("abort", this.stop);
  }

  get signal(): AbortSignal {
    return this.stopper.signal;
  }

  readonly stop = (): void => {
    this.stopper.abort();
    this.dropAnswer();
  };

  readonly request: Connection["request"] = async (url, init) => {
    const { status, chunks } = await this.open(url, init);
    if (this.rejection) throw new Error(`HTTP ${status}`);
    return chunks;
  };

  /** For the SDKs, whose own errors leave out what the service said. */
  readonly fetch: Connection["fetch"] = async (url, init) => {
    const { chunks, hasBody, ...head } = await this.open(url, init);
    if (!hasBody) return new Response(null, head);
    return new Response(this.rejection?.body ?? this.streamOf(chunks), head);
  };

  /** Services quote a refused key, and the error goes into the session file. */
  hideCredentials({ apiKey = "", headers, cloud }: Authorized): void {
    const headerValues = Object.values(headers).map(
      (value) => value?.replace(/^Bearer /, "") ?? "",
    );
    const { secretAccessKey = "", sessionToken = "" } = cloud?.credentials ?? {};
    const values = [apiKey, secretAccessKey, sessionToken, ...headerValues];
    this.secrets = values.filter((value) => value.length >= SHORTEST_SECRET);
  }

  beginTry(): void {
    this.dropAnswer();
    this.stage = "preparing";
    this.rejection = undefined;
    this.opening = undefined;
    this.lastBytes = undefined;
    this.hasStreamed = false;
  }

  /** What the service held against the request, whether by its status or inside its stream. */
  rejectionBehind(error: unknown): Rejection | undefined {
    if (this.rejection) return this.rejection;

    const isFromStream = this.stage === "reading" || this.stage === "yielding";
    if (!isFromStream || error instanceof Refusal) return undefined;
    if (this.verdictOn(error).kind !== "fatal") return undefined;
    return rejectionInStream(this.causeOf(error));
  }

  restartIdleTimer(): void {
    this.progressAt = performance.now();
    this.idleTimer?.refresh();
  }

  /** What an error means at this stage, in a message that holds no credentials. */
  judge(error: unknown): Verdict {
    const verdict = this.verdictOn(error);
    return { ...verdict, message: this.withoutSecrets(verdict.message) };
  }

  withoutSecrets(text: string): string {
    return this.secrets.reduce((rest, secret) => rest.replaceAll(secret, "[hidden]"), text);
  }

  release(): void {
    clearTimeout(this.idleTimer);
    this.options.signal?.removeEventListener("abort", this.stop);
  }

  /** An abort is not enough: with `redirect: "error"`, Node 20's fetch can lose its signal. */
  private dropAnswer(): void {
    this.reader?.cancel().catch(() => {});
  }

  private async open(url: string | URL | Request, init: RequestInit | undefined) {
    this.rejection = undefined;
    const { ok, status, headers, body } = await fetchRarelyRedirected(url, init, this.idleMs);
    this.reader = body?.getReader();
    await this.options.onResponse?.({ status, headers: Object.fromEntries(headers) });

    const chunks = this.watched(this.reader);
    if (ok) this.opening = { status, headers, body: "" };
    else this.rejection = { status, headers, body: await textIn(chunks) };
    return { status, headers, chunks, hasBody: body !== null };
  }

  private async *watched(reader: Exchange["reader"]): AsyncGenerator<Uint8Array> {
    while (reader) {
      this.signal.throwIfAborted();
      const { done, value } = await reader.read();
      this.signal.throwIfAborted();
      if (done) return;

      this.lastBytes = value;
      this.noteBytes(value);
      yield value;
    }
  }

  private streamOf(chunks: AsyncIterator<Uint8Array>): ReadableStream<Uint8Array> {
    return new ReadableStream({
      cancel: () => this.dropAnswer(),
      async pull(onward) {
        const { done, value } = await chunks.next();
        if (done) onward.close();
        else onward.enqueue(value);
      },
    });
  }

  /** The SDKs swallow pings, which are all that a service sends while its model thinks unseen. */
  private noteBytes(bytes: Uint8Array): void {
    const { opening } = this;
    if (opening && !this.hasStreamed && opening.body.length < OPENING_BYTES) {
      opening.body += new TextDecoder().decode(bytes.subarray(0, OPENING_BYTES));
    }

    const isStuck = performance.now() - this.progressAt > this.idleMs * PING_PATIENCE;
    if (!isStuck) this.idleTimer?.refresh();
  }

  private onIdle(): void {
    const isWaitingForService = this.stage === "connecting" || this.stage === "reading";
    if (isWaitingForService) this.stop();
    else this.restartIdleTimer();
  }

  /** An SDK may pass over the service's own error, and then only miss the reply's end. */
  private causeOf(error: unknown): unknown {
    if (error instanceof Refusal || !this.lastBytes) return error;
    return errorAtEnd(this.lastBytes) ?? error;
  }

  private verdictOn(error: unknown): Verdict {
    const { model, stage, rejection, opening } = this;
    if (stage === "preparing") {
      return { kind: error instanceof Outage ? "transient" : "fatal", message: errorText(error) };
    }
    if (rejection) return judgeRejection(model, rejection);

    const isNoStream = opening && !this.hasStreamed && /^\s*[<{[]/.test(opening.body);
    if (isNoStream) return judgeStrayBody(model, opening);
    if (!this.signal.aborted) return judgeError(model, this.causeOf(error), stage !== "connecting");

    const silence = `${model.provider} sent nothing for ${this.idleMs / 1000} s.`;
    return { kind: "transient", message: `${silence} Try again, or raise httpIdleTimeoutMs.` };
  }
}

async function textIn(chunks: AsyncIterable<Uint8Array>): Promise<string> {
  const { text } = await import("node:stream/consumers");
  return text(chunks);
}

/**
 * To be ready for a redirect, fetch copies the whole conversation. Here that is paid for only when
 * one comes.
 */
async function fetchRarelyRedirected(
  url: string | URL | Request,
  init: RequestInit | undefined,
  patienceMs: number,
): Promise<Response> {
  // Given text, fetch goes through all of it three times to make bytes.
  const body = typeof init?.body === "string" ? Buffer.from(init.body) : init?.body;
  try {
    return await httpFetch(url, { ...init, body, redirect: "error", window: null }, patienceMs);
  } catch (error) {
    if (rootCause(error) !== "unexpected redirect") throw error;
    return httpFetch(url, init, patienceMs);
  }
}
