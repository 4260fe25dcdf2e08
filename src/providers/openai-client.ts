import OpenAI from "openai";
import { type Connection, SDK_OPTIONS } from "./adapter.ts";

const PIECE_BYTES = 2048;

/** For each event that it reads, the SDK copies the rest of the network's chunk, so large ones are cut up first. */
async function* inPieces(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  for await (const chunk of body)
    for (let at = 0; at < chunk.length; at += PIECE_BYTES)
      yield chunk.subarray(at, at + PIECE_BYTES);
}

export function openaiClient({ baseUrl, apiKey, headers, fetch }: Connection): OpenAI {
  const isOpenAI = URL.parse(baseUrl)?.hostname === "api.openai.com";
  return new OpenAI({
    ...SDK_OPTIONS,
    // The SDK would otherwise send the account's ids, from the environment, to any endpoint.
    ...(!isOpenAI && { organization: null, project: null }),
    baseURL: baseUrl,
    apiKey: apiKey ?? "none",
    defaultHeaders: headers,
    async fetch(url, init) {
      const response = await fetch(url, init);
      return response.ok && response.body
        ? Object.defineProperty(response, "body", { value: inPieces(response.body) })
        : response;
    },
  });
}
