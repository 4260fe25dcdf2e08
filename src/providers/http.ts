/** Node's own `fetch` gives up on a silent server after this long. */
const NODE_PATIENCE_MS = 300_000;

let patientFetch: Promise<typeof fetch> | undefined;

/** A `fetch` that uses the environment's proxy and never gives up by itself. */
async function loadPatientFetch(): Promise<typeof fetch> {
  const { default: undici } = await import("undici");
  const dispatcher = new undici.EnvHttpProxyAgent({ headersTimeout: 0, bodyTimeout: 0 });
  const dispatch = (url: URL, init: object) => undici.fetch(url, { ...init, dispatcher });
  return dispatch as unknown as typeof fetch;
}

/**
 * `fetch` that honours `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY`. A `patienceMs` of 0 waits for
 * ever.
 */
export async function httpFetch(
  url: string | URL | Request,
  init?: RequestInit,
  patienceMs = NODE_PATIENCE_MS,
): Promise<Response> {
  const { HTTP_PROXY, HTTPS_PROXY, http_proxy, https_proxy } = process.env;
  const hasProxy = HTTP_PROXY || HTTPS_PROXY || http_proxy || https_proxy;
  const isNodePatientEnough = patienceMs > 0 && patienceMs <= NODE_PATIENCE_MS;
  if (!hasProxy && isNodePatientEnough) return fetch(url, init);

  patientFetch ??= loadPatientFetch();
  const send = await patientFetch;
  return send(url, init);
}

/** The innermost cause of a network error, which is the one that says what happened. */
export function rootCause(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error instanceof AggregateError) return rootCause(error.errors[0]);
  if (error.cause instanceof Error) return rootCause(error.cause);
  if (error.cause instanceof Response) return `HTTP ${error.cause.status}`;
  return error.message;
}
