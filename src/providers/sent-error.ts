// Errors that a service sends inside a stream, after a good status.
import { isRecord, parseJson } from "../support/schema.ts";

/** At the start of a line, where a model's own text cannot be. */
const LAST_ERROR = /^(?:data: ?)?(\{\s*(?:"type":\s*"error",\s*)?"error":.*)/ms;

/** What the service sent is kept in `error`. */
export function errorOf(sent: unknown): Error {
  const error = (isRecord(sent) && sent.error) || sent;
  return Object.assign(new Error(wordsOf(error)), { error });
}

function wordsOf(error: unknown): string {
  if (typeof error === "string") return error;
  if (!isRecord(error) || typeof error.message !== "string") return JSON.stringify(error);
  return typeof error.code === "string" ? `${error.code}: ${error.message}` : error.message;
}

/** The error that a stream's last bytes hold, if they do. */
export function errorAtEnd(bytes: Uint8Array): Error | undefined {
  const sent = parseJson(LAST_ERROR.exec(new TextDecoder().decode(bytes))?.[1]);
  return sent ? errorOf(sent) : undefined;
}
