import { createParser } from "eventsource-parser";
import { isRecord } from "../support/schema.ts";
import type { Connection, Request } from "./adapter.ts";
import { postJson } from "./post.ts";

const LONGEST_CACHE_KEY = 64;

/** Posts to a route below the base address, and gives the JSON of each event that comes back. */
export async function streamFrom<Chunk>(
  route: string,
  payload: object,
  connection: Connection,
): Promise<AsyncIterable<Chunk>> {
  const url = new URL(connection.baseUrl);
  url.pathname = `${url.pathname.replace(/\/$/, "")}/${route}`;

  const version = connection.cloud?.apiVersion;
  if (version) url.searchParams.set("api-version", version);

  // Some local servers want a key, though they take any.
  const keyed = { ...connection, apiKey: connection.apiKey ?? "none" };
  const headers = { accept: "application/json", ...accountHeaders(url) };
  return chunksIn(await postJson(url, payload, keyed, headers));
}

/** The account's ids go to OpenAI alone. */
function accountHeaders({ hostname }: URL): Record<string, string | undefined> {
  if (hostname !== "api.openai.com") return {};

  const { OPENAI_ORG_ID, OPENAI_PROJECT_ID } = process.env;
  return {
    "openai-organization": OPENAI_ORG_ID || undefined,
    "openai-project": OPENAI_PROJECT_ID || undefined,
  };
}

async function* chunksIn<Chunk>(body: AsyncIterable<Uint8Array>): AsyncGenerator<Chunk> {
  const events: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => events.push(data) });
  const decoder = new TextDecoder();
  let isDone = false;

  // What follows the end is still read, so that the connection can be used again.
  for await (const bytes of body) {
    parser.feed(decoder.decode(bytes, { stream: true }));
    for (const data of events.splice(0)) {
      isDone ||= data.startsWith("[DONE]");
      if (!isDone && data) yield chunkOf(data) as Chunk;
    }
  }
}

/** Throws for a chunk that holds an error. What the service sent is kept in `error`. */
function chunkOf(data: string): unknown {
  const chunk: unknown = JSON.parse(data);
  if (!isRecord(chunk) || !chunk.error) return chunk;

  const { error } = chunk;
  const said = isRecord(error) && error.message ? error.message : error;
  throw Object.assign(new Error(typeof said === "string" ? said : JSON.stringify(said)), { error });
}

export function promptCacheKey({ sessionId }: Request): string | undefined {
  return sessionId?.slice(0, LONGEST_CACHE_KEY);
}
