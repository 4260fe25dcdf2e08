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
export function anyWording(...wordings: RegExp[]): RegExp {
  return new RegExp(wordings.map(({ source }) => source).join("|"), "i");
}

const OVERFLOW = anyWording(
  /context[ _](length|window|size|limit)/,
  /exceeds? the (available )?context/,
  /(prompt|input)( length| tokens?)?.{0,20} (exceeds?|is longer than) .{0,30}(max|limit)/,
  /range of input length/,
  /max(imum)?[ _](model|seq|sequence|input)[ _]len/,
  /tokens.{0,30}max_new_tokens.{0,10}must be <=/,
  /(输入|上下文|prompt).{0,10}(超长|过长|超过)/,
  /(prompt|input|request)[ _](is |was )?too[ _](long|large)/,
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
/** An allowance that no short wait brings back. */
const NO_QUOTA = anyWording(/\blimit: 0\b/, /"quotaValue":\s*"0"/, /"quotaId":\s*"\w*PerDay/);
const PASSING_FAULT = anyWording(RATE_LIMIT, /overload|server[ _]error|unavailable|time.?out|busy/);
const LASTING_NETWORK_FAULT = anyWording(/certificate/, /invalid/, /bad port/);

/** A timeout, a conflict and a rate limit: the statuses below 500 that another try may get past. */
const PASSING_STATUSES = [408, 409, 429];
const LONGEST_DETAIL = 400;

/** The sentence inside an error body, however deeply a gateway has wrapped it. */
export function detailOf(body: unknown): string {
  if (Array.isArray(body)) return detailOf(body[0]);
  if (isRecord(body)) return withFieldName(body, detailOf(mostTellingField(body)));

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

  const sentence = upstreamBody ?? error_description ?? message ?? error ?? detail ?? msg;
  return sentence ?? body.base_resp ?? body.status_msg ?? code ?? type;
}

/** Some services name the field at fault only beside the sentence. */
function withFieldName({ loc, param }: Record<string, unknown>, sentence: string): string {
  const field = Array.isArray(loc) ? loc.join(".") : param;
  if (typeof field !== "string" || sentence.includes(field)) return sentence;
  return `${field}: ${sentence}`;
}

function titleOfPage(html: string): string {
  return /<title>([^<]*)/i.exec(html)?.[1] ?? "";
}

/** For an answer with a good status that turned out to be no stream. */
export function judgeStrayBody(model: Model, answer: Rejection): Verdict {
  const { provider, baseUrl } = model;
  const { body } = answer;
  const detail = detailOf(body);
  const where = `${provider} answered at ${address(baseUrl)}`;

  if (body.trimStart().startsWith("<")) {
    const title = detail ? ` ("${detail}")` : "";
    const advice = "Check baseUrl, and whether the network or a proxy wants you to sign in.";
    return fatal(`${where} with a web page${title}. ${advice}`);
  }
  if (/"(choices|candidates|output|content)":\s*\[/.test(body) || !detail) {
    return fatal(`${where} with something other than a stream. Check baseUrl and api.`);
  }

  const meant = statusWithin(body) ?? (PASSING_FAULT.test(body) ? 503 : 400);
  return judgeRejection(model, { ...answer, status: meant }, answer.status);
}

/** The status that an error gives itself, when the response's own is already past. */
function statusWithin(body: string): number | undefined {
  const status = /"(?:code|status|status_code)":\s*"?([45]\d\d)\b/.exec(body)?.[1];
  return status ? Number(status) : undefined;
}

/** For a request that the service answered with an error status. */
export function judgeRejection(
  { provider, id, baseUrl }: Model,
  rejection: Rejection,
  shownStatus = rejection.status,
): Verdict {
  const { status, body } = rejection;
  const detail = detailOf(body);
  const said = detail ? `HTTP ${shownStatus}: ${detail}` : `HTTP ${shownStatus}`;

  if (status === 429 && NO_QUOTA.test(body)) {
    const advice = "Choose another model, or check the account's plan.";
    return fatal(`${provider} has no quota left for "${id}" (${said}). ${advice}`);
  }
  if (isTooLarge(rejection)) {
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
  const text = error instanceof SyntaxError ? "a chunk is cut short or not JSON" : errorText(error);
  const hasCause = error instanceof Error && Boolean(error.cause);
  const detail = hasCause ? rootCause(error) : detailOf(text);
  const message = `${provider} broke off its reply (${detail}).`;

  if (speaksOfOverflow(text)) return { kind: "overflow", message };

  const status = statusWithin(bodyOf(error)) ?? 500;
  const isRefused = status < 500 && !PASSING_STATUSES.includes(status);
  if (isRefused || OUT_OF_CREDIT.test(text) || /invalid_(request|image|prompt|value)/.test(text)) {
    return fatal(message);
  }
  return { kind: "transient", message };
}

/** An error that came inside a stream, as if it had been the answer. */
export function rejectionInStream(error: unknown): Rejection {
  const body = bodyOf(error);
  return { status: statusWithin(body) ?? 400, headers: new Headers(), body };
}

/** The SDKs keep what the service sent in `error`. */
function bodyOf(error: unknown): string {
  if (isRecord(error) && error.error) return JSON.stringify(error.error);
  return errorText(error);
}

function fatal(message: string): Verdict {
  return { kind: "fatal", message };
}

/** A limit on tokens per minute is worded much as a full window is. */
export function speaksOfOverflow(text: string): boolean {
  return OVERFLOW.test(text) && !RATE_LIMIT.test(text);
}

function isTooLarge({ status, body }: Rejection): boolean {
  // No wait helps a request that by itself is larger than a minute's allowance.
  if (status === 429) return /request too large/i.test(body);
  return status === 413 || speaksOfOverflow(body);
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
