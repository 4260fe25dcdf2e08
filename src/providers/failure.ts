import type { Failure, Model } from "../protocol/model.ts";
import { errorText } from "../support/errors.ts";
import { isRecord, parseJson } from "../support/schema.ts";
import { Refusal } from "./adapter.ts";
import { rootCause } from "./http.ts";

export interface Rejection {
  status: number;
  headers: Headers;
  body: string;
}

export type Verdict = Failure & { message: string };

/** Matches any of the ways in which services word one thing, in either case. */
function anyWording(...wordings: RegExp[]): RegExp {
  return new RegExp(wordings.map(({ source }) => source).join("|"), "i");
}

const OVERFLOW = anyWording(
  /context[ _](length|window|size)/,
  /(prompt|input|request) (is )?too (long|large)/,
  /too many (input )?tokens/,
  /maximum (prompt length|number of tokens|context)/,
  /token (count|limit).{0,40}exceed/,
  /exceeded model token limit/,
  /reduce the length of the messages/,
);
const OUT_OF_CREDIT = anyWording(
  /insufficient[_ ](quota|credit|balance|funds)/,
  /credit balance/,
  /billing/,
  /usage[_ ]limit/,
);
const RATE_LIMIT = anyWording(/rate[ _]limit/, /per[ _]min/);
const BAD_KEY = anyWording(
  /api[ _-]key.{0,20}(not valid|invalid|expired)/,
  /(invalid|incorrect) api[ _-]key/,
);
const STALE_REASONING = anyWording(
  /signature.{0,20}thinking/,
  /thinking.{0,80}be modified/,
  /encrypted[ _]content/,
  /thought[ _]signature/,
);
const LASTING_NETWORK_FAULT = anyWording(/certificate/, /invalid/, /bad port/);

/** A timeout, a conflict and a rate limit: the statuses below 500 that another try may get past. */
const PASSING_STATUSES = [408, 409, 429];
const LONGEST_DETAIL = 400;

/** The sentence inside an error body, however deeply a gateway has wrapped it. */
export function detailOf(body: unknown): string {
  if (Array.isArray(body)) return detailOf(body[0]);
  if (isRecord(body)) return detailOf(mostTellingField(body));

  const text = String(body ?? "").trim();
  const embeddedJson = parseJson(/^\[.*|\{.*/s.exec(text)?.[0]);
  if (embeddedJson) return detailOf(embeddedJson);

  const sentence = text.startsWith("<") ? titleOfPage(text) : text;
  return sentence.replace(/\s+/g, " ").slice(0, LONGEST_DETAIL).replace(/\.$/, "");
}

function mostTellingField(body: Record<string, unknown>): unknown {
  const { metadata, error_description, error, message, detail, msg, code, type } = body;
  const upstreamBody = isRecord(metadata) ? metadata.raw : undefined;
  if (isRecord(error)) return upstreamBody ?? error;
  return upstreamBody ?? error_description ?? message ?? error ?? detail ?? msg ?? code ?? type;
}

function titleOfPage(html: string): string {
  return /<title>([^<]*)/i.exec(html)?.[1] ?? "";
}

/**
 * Services tie signed reasoning to the account, and to the prompt, tools and messages that came
 * before it.
 */
export function refusesReasoning(rejection: Rejection | undefined): boolean {
  return rejection?.status === 400 && STALE_REASONING.test(rejection.body);
}

/** For a request that the service answered with an error status. */
export function judgeRejection({ provider, id, baseUrl }: Model, rejection: Rejection): Verdict {
  const { status, body } = rejection;
  const detail = detailOf(body);
  const said = detail ? `HTTP ${status}: ${detail}` : `HTTP ${status}`;

  if (status === 413 || speaksOfOverflow(body)) {
    return { kind: "overflow", message: `${provider} found the request too large (${said}).` };
  }
  if (status === 401 || status === 403 || BAD_KEY.test(body)) {
    const advice = `Check the key, or run \`pink auth login ${provider}\`.`;
    return fatal(`${provider} refused the credentials (${said}). ${advice}`);
  }
  if (isOutOfCredit(rejection)) {
    const advice = "Check the account, or choose another model.";
    return fatal(`${provider} has no credit or allowance left (${said}). ${advice}`);
  }
  if (status === 404) {
    const advice = "See `pink --list-models`, or check baseUrl.";
    return fatal(`${provider} does not serve "${id}" at ${address(baseUrl)} (${said}). ${advice}`);
  }
  if (status < 500 && !PASSING_STATUSES.includes(status)) {
    return fatal(`${provider} rejected the request (${said}).`);
  }

  const retryAfterMs = waitAsked(rejection);
  const state = status === 429 ? "is limiting requests" : "failed to answer";
  const message = `${provider} ${state} (${said}). ${adviceToWait(retryAfterMs)}`;
  return { kind: "transient", retryAfterMs, message };
}

/** For a connection that failed, or a stream that went wrong after it began. */
export function judgeError(model: Model, error: unknown, hasStarted: boolean): Verdict {
  if (error instanceof Refusal) return fatal(`${model.provider} ${error.message}`);
  if (hasStarted) return judgeBrokenStream(model, error);
  return judgeUnreachable(model, error);
}

function judgeUnreachable({ provider, baseUrl }: Model, error: unknown): Verdict {
  const cause = rootCause(error);
  const kind = LASTING_NETWORK_FAULT.test(cause) ? "fatal" : "transient";
  const advice = "Check the address, the network and any proxy.";
  const message = `${provider} cannot be reached at ${address(baseUrl)} (${cause}). ${advice}`;
  return { kind, message };
}

function judgeBrokenStream({ provider }: Model, error: unknown): Verdict {
  const text = error instanceof SyntaxError ? "it sent a chunk that is not JSON" : errorText(error);
  const hasCause = error instanceof Error && Boolean(error.cause);
  const detail = hasCause ? rootCause(error) : detailOf(text);
  const message = `${provider} broke off its reply (${detail}).`;

  if (speaksOfOverflow(text)) return { kind: "overflow", message };
  if (OUT_OF_CREDIT.test(text) || text.includes("invalid_request")) return fatal(message);
  return { kind: "transient", message };
}

function fatal(message: string): Verdict {
  return { kind: "fatal", message };
}

/** A limit on tokens per minute is worded much as a full window is. */
function speaksOfOverflow(text: string): boolean {
  return OVERFLOW.test(text) && !RATE_LIMIT.test(text);
}

function isOutOfCredit({ status, body }: Rejection): boolean {
  if (status === 402) return true;

  const passesWithTime = RATE_LIMIT.test(body) || body.includes("retryDelay");
  return status < 500 && OUT_OF_CREDIT.test(body) && !passesWithTime;
}

/** Without any password or query, which may hold a credential. */
function address(baseUrl: string): string {
  const url = URL.parse(baseUrl);
  if (!url) return baseUrl;
  return url.origin + url.pathname;
}

/** In milliseconds. */
function waitAsked({ headers, body }: Rejection): number | undefined {
  const secondsInBody = /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1];
  const secondsOrDate = headers.get("retry-after") ?? secondsInBody ?? "";

  const fromMilliseconds = Number(headers.get("retry-after-ms"));
  const fromSeconds = Number(secondsOrDate) * 1000;
  const fromDate = Date.parse(secondsOrDate) - Date.now();
  const asked = fromMilliseconds || fromSeconds || fromDate;
  return asked > 0 ? Math.ceil(asked) : undefined;
}

function adviceToWait(waitMs: number | undefined): string {
  if (!waitMs) return "Try again shortly.";
  return `It asks for a wait of ${Math.ceil(waitMs / 1000)} s.`;
}
