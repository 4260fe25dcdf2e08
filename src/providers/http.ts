/** Node's own `fetch` gives up on a silent server after this long. */
const NODE_PATIENCE_MS = 300_000;

let tunable: Promise<typeof fetch> | undefined;

async function loadTunableFetch(): Promise<typeof fetch> {
  const { default: undici } = await import("undici");
  const dispatcher = new undici.EnvHttpProxyAgent({ headersTimeout: 0, bodyTimeout: 0 });
  return ((url: URL, init: object) =>
    undici.fetch(url, { ...init, dispatcher })) as unknown as typeof fetch;
}

/** `fetch` that honours `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY`. A `patienceMs` of 0 waits for ever. */
export async function httpFetch(
  url: string | URL | Request,
  init?: RequestInit,
  patienceMs = NODE_PATIENCE_MS,
): Promise<Response> {
  const { HTTP_PROXY, HTTPS_PROXY, http_proxy, https_proxy } = process.env;
  const hasProxy = HTTP_PROXY || HTTPS_PROXY || http_proxy || https_proxy;
  if (!hasProxy && patienceMs > 0 && patienceMs <= NODE_PATIENCE_MS) return fetch(url, init);
  tunable ??= loadTunableFetch();
  return (await tunable)(url, init);
}

/** The innermost cause of a network error, which is the one that says what happened. */
export function rootCause(error: unknown): string {
  let inner = error;
  while (
    inner instanceof Error &&
    (inner.cause instanceof Error || inner instanceof AggregateError)
  )
    inner = inner instanceof AggregateError ? inner.errors[0] : inner.cause;
  if (inner instanceof Error && inner.cause instanceof Response)
    return `HTTP ${inner.cause.status}`;
  return inner instanceof Error ? inner.message : String(inner);
}
