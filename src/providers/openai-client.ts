import OpenAI, { type ClientOptions } from "openai";
import { type Connection, type Request, SDK_OPTIONS } from "./adapter.ts";

const PIECE_BYTES = 2048;
const LONGEST_CACHE_KEY = 64;

/**
 * For each event that it reads, the SDK copies the rest of the network's chunk, so large ones are
 * cut up first.
 */
async function* inPieces(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  for await (const chunk of body) {
    for (let start = 0; start < chunk.length; start += PIECE_BYTES) {
      yield chunk.subarray(start, start + PIECE_BYTES);
    }
  }
}

export function openaiClient({ baseUrl, apiKey, headers, fetch }: Connection): OpenAI {
  const options: ClientOptions = {
    ...SDK_OPTIONS,
    baseURL: baseUrl,
    apiKey: apiKey ?? "none",
    defaultHeaders: headers,
    async fetch(url, init) {
      const response = await fetch(url, init);
      if (!response.ok || !response.body) return response;
      return Object.defineProperty(response, "body", { value: inPieces(response.body) });
    },
  };

  const isOpenAI = URL.parse(baseUrl)?.hostname === "api.openai.com";
  if (!isOpenAI) {
    // The SDK would otherwise send the account's ids, from the environment, to any endpoint.
    options.organization = null;
    options.project = null;
  }
  return new OpenAI(options);
}

export function promptCacheKey({ sessionId }: Request): string | undefined {
  return sessionId?.slice(0, LONGEST_CACHE_KEY);
}
