import { detailOf } from "../providers/failure.ts";
import { httpFetch, rootCause } from "../providers/http.ts";
import { withDeadline } from "../support/abort.ts";
import { isRecord, parseJson } from "../support/schema.ts";

const TIMEOUT_MS = 20_000;

/** The server answered, but with an error or with something other than a JSON object. */
class BadAnswer extends Error {
  constructor(
    origin: string,
    readonly status: number,
    detail: string,
  ) {
    super(`${origin} answered HTTP ${status} (${detail}).`);
  }
}

/** The HTTP status behind an error of `fetchJson`, if the server answered at all. */
export function statusOf(error: unknown): number | undefined {
  return error instanceof BadAnswer ? error.status : undefined;
}

/** A JSON request whose failure names the address and the cause. */
export async function fetchJson(
  url: string,
  init: RequestInit = {},
): Promise<Record<string, unknown>> {
  const signal = withDeadline(init.signal, TIMEOUT_MS);
  const { origin } = new URL(url);
  const response = await httpFetch(url, { ...init, signal }).catch((error: unknown) => {
    const advice = "Check the address, and that the server is up.";
    throw new Error(`${origin} cannot be reached (${rootCause(error)}). ${advice}`);
  });

  const text = await response.text();
  if (!response.ok) throw new BadAnswer(origin, response.status, detailOf(text));

  const body = parseJson(text);
  if (!isRecord(body)) throw new BadAnswer(origin, response.status, "the answer is not JSON");
  return body;
}
