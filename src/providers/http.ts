/** Node's own `fetch` gives up on a silent server after this long. */
const NODE_PATIENCE_MS = 300_000;

const LOOPBACK = /^((.+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

/** By whether they go through the proxy. */
const patientFetches = new Map<boolean, Promise<typeof fetch>>();

/** A `fetch` that never gives up by itself. */
async function loadPatientFetch(usesProxy: boolean): Promise<typeof fetch> {
  const { default: undici } = await import("undici");
  const Agent = usesProxy ? undici.EnvHttpProxyAgent : undici.Agent;
  const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });
  const dispatch = (url: URL, init: object) => undici.fetch(url, { ...init, dispatcher });
  return dispatch as unknown as typeof fetch;
}

/** For the `httpProxy` setting, which the variables win over. */
export function useProxy(address: string | undefined): void {
  if (!address) return;
  process.env.HTTP_PROXY ||= address;
  process.env.HTTPS_PROXY ||= address;
}

/** A proxy's own loopback is not ours, so a server on this machine is always reached directly. */
function needsProxy(url: string | URL | Request): boolean {
  const { HTTP_PROXY, HTTPS_PROXY, http_proxy, https_proxy } = process.env;
  if (!(HTTP_PROXY || HTTPS_PROXY || http_proxy || https_proxy)) return false;

  const address = url instanceof Request ? url.url : String(url);
  return !LOOPBACK.test(URL.parse(address)?.hostname ?? "");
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
  const usesProxy = needsProxy(url);
  const isNodePatientEnough = patienceMs > 0 && patienceMs <= NODE_PATIENCE_MS;
  if (!usesProxy && isNodePatientEnough) return fetch(url, init);

  const loading = patientFetches.get(usesProxy) ?? loadPatientFetch(usesProxy);
  patientFetches.set(usesProxy, loading);
  const send = await loading;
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
