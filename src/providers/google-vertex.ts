import type { Content } from "@google/genai/web";
import type { Connection } from "./adapter.ts";
import { adapter as gemini } from "./google-generative-ai.ts";

/** Gemini's own API at another address, which refuses the ids of calls. */
export const adapter: typeof gemini = {
  ...gemini,

  payload(request) {
    const payload = gemini.payload(request);
    const parts = (payload.contents as Content[]).flatMap((content) => content.parts ?? []);
    for (const { functionCall, functionResponse } of parts) {
      delete functionCall?.id;
      delete functionResponse?.id;
    }
    return payload;
  },

  send(payload, connection) {
    return gemini.send(payload, connection.apiKey ? connection : withoutKey(connection));
  },
};

/** The SDK insists on a key, and Vertex refuses one beside a token. */
function withoutKey(connection: Connection): Connection {
  const fetch: Connection["fetch"] = (url, init) => {
    const headers = new Headers(init?.headers);
    headers.delete("x-goog-api-key");
    return connection.fetch(url, { ...init, headers });
  };
  return { ...connection, fetch };
}
