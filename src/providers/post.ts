// For the APIs that are one POST of JSON. An SDK would cost more to load than it does for us.
import { VERSION } from "../support/paths.ts";
import type { Connection } from "./adapter.ts";

/** The connection's own headers go over `usual`, and its key is sent as a bearer token. */
export function postJson(
  url: URL,
  payload: object,
  { apiKey, headers: own, signal, request }: Connection,
  usual: Record<string, string | undefined> = {},
): Promise<AsyncIterable<Uint8Array>> {
  const headers = new Headers({
    "content-type": "application/json",
    "user-agent": `pink/${VERSION}`,
  });
  if (apiKey) headers.set("authorization", `Bearer ${apiKey}`);

  for (const [name, value] of Object.entries({ ...usual, ...own })) {
    if (value === null) headers.delete(name);
    else if (value !== undefined) headers.set(name, value);
  }
  return request(url, { method: "POST", headers, body: JSON.stringify(payload), signal });
}
