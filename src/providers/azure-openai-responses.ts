import type { Connection } from "./adapter.ts";
import { adapter as responses } from "./openai-responses.ts";

/** OpenAI's own API, with the version that the user may have asked for. */
export const adapter: typeof responses = {
  ...responses,
  send: (payload, connection) => responses.send(payload, withVersion(connection)),
};

function withVersion(connection: Connection): Connection {
  const version = connection.cloud?.apiVersion;
  if (!version) return connection;

  const fetch: Connection["fetch"] = (address, init) => {
    const url = new URL(String(address));
    url.searchParams.set("api-version", version);
    return connection.fetch(url, init);
  };
  return { ...connection, fetch };
}
