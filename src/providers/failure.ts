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

type Verdict = Failure & { message: string };

const OVERFLOW =
  /context[ _](length|window|size)|(prompt|input|request) (is )?too (long|large)|too many (input )?tokens|maximum (prompt length|number of tokens|context)|token (count|limit).{0,40}exceed|exceeded model token limit|reduce the length of the messages/i;
const OUT_OF_CREDIT =
  /insufficient[_ ](quota|credit|balance|funds)|credit balance|billing|usage[_ ]limit/i;
const PER_MINUTE = /rate[ _]limit|per[ _]min/i;
const BAD_KEY = /api[ _-]key.{0,20}(not valid|invalid|expired)|(invalid|incorrect) api[ _-]key/i;
const STALE_REASONING =
  /signature.{0,20}thinking|thinking.{0,80}be modified|encrypted[ _]content|thought[ _]signature/i;
const LONGEST_DETAIL = 400;

/** The sentence inside an error body, however deeply a gateway has wrapped it. */
export function detailOf(body: unknown): string {
  if (Array.isArray(body)) return detailOf(body[0]);
  if (isRecord(body)) {
    const upstream = isRecord(body.metadata) ? body.metadata.raw : undefined;
    const { error_description, error, message, detail, msg, code, type } = body;
    const inner = isRecord(error) ? error : (error_description ?? message ?? error);
    return detailOf(upstream ?? inner ?? detail ?? msg ?? code ?? type ?? "");
  }
  const text = String(body ?? "").trim();
  const embedded = parseJson(/^\[.*|\{.*/s.exec(text)?.[0]);
  if (embedded) return detailOf(embedded);
  const plain = text.startsWith("<") ? (/<title>([^<]*)/i.exec(text)?.[1] ?? "") : text;
  return plain.replace(/\s+/g, " ").slice(0, LONGEST_DETAIL).replace(/\.$/, "");
}

/** Services tie signed reasoning to the account, and to the prompt, tools and messages that came before it. */
export function refusesReasoning(rejection: Rejection | undefined): boolean {
  return rejection?.status === 400 && STALE_REASONING.test(rejection.body);
}

/** For a request that the service answered with an error status. */
export function judgeRejection(
  { provider, id, baseUrl }: Model,
  { status, headers, body }: Rejection,
): Verdict {
  const detail = detailOf(body);
  const said = `HTTP ${status}${detail && `: ${detail}`}`;
  const fatal = (message: string): Verdict => ({
    kind: "fatal",
    message: `${provider} ${message}`,
  });
  if (status === 413 || (OVERFLOW.test(body) && !PER_MINUTE.test(body)))
    return { kind: "overflow", message: `${provider} found the request too large (${said}).` };
  if (status === 401 || status === 403 || BAD_KEY.test(body))
    return fatal(
      `refused the credentials (${said}). Check the key, or run \`pink auth login ${provider}\`.`,
    );
  if (
    status === 402 ||
    (status < 500 && OUT_OF_CREDIT.test(body) && !PER_MINUTE.test(body) && !/retryDelay/.test(body))
  )
    return fatal(
      `has no credit or allowance left (${said}). Check the account, or choose another model.`,
    );
  if (status === 404)
    return fatal(
      `does not serve "${id}" at ${address(baseUrl)} (${said}). See \`pink --list-models\`, or check baseUrl.`,
    );
  if (status < 500 && ![408, 409, 429].includes(status))
    return fatal(`rejected the request (${said}).`);
  const retryAfterMs = waitAsked(headers, body);
  const advice = retryAfterMs
    ? `It asks for a wait of ${Math.ceil(retryAfterMs / 1000)} s.`
    : "Try again shortly.";
  const state = status === 429 ? "is limiting requests" : "failed to answer";
  return { kind: "transient", retryAfterMs, message: `${provider} ${state} (${said}). ${advice}` };
}

/** For a connection that failed, or a stream that went wrong after it began. */
export function judgeError(
  { provider, baseUrl }: Model,
  error: unknown,
  hasStarted: boolean,
): Verdict {
  if (error instanceof Refusal) return { kind: "fatal", message: `${provider} ${error.message}` };
  if (!hasStarted) {
    const cause = rootCause(error);
    const kind = /certificate|invalid|bad port/i.test(cause) ? "fatal" : "transient";
    const advice = "Check the address, the network and any proxy.";
    return {
      kind,
      message: `${provider} cannot be reached at ${address(baseUrl)} (${cause}). ${advice}`,
    };
  }
  const text = error instanceof SyntaxError ? "it sent a chunk that is not JSON" : errorText(error);
  const detail = error instanceof Error && error.cause ? rootCause(error) : detailOf(text);
  const isFinal = OUT_OF_CREDIT.test(text) || /invalid_request/.test(text);
  const kind =
    OVERFLOW.test(text) && !PER_MINUTE.test(text) ? "overflow" : isFinal ? "fatal" : "transient";
  return { kind, message: `${provider} broke off its reply (${detail}).` };
}

/** Without any password or query, which may hold a credential. */
function address(baseUrl: string): string {
  const url = URL.parse(baseUrl);
  return url ? url.origin + url.pathname : baseUrl;
}

function waitAsked(headers: Headers, body: string): number | undefined {
  const after = headers.get("retry-after") ?? /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1] ?? "";
  const asked =
    Number(headers.get("retry-after-ms")) || Number(after) * 1000 || Date.parse(after) - Date.now();
  return asked > 0 ? Math.ceil(asked) : undefined;
}
