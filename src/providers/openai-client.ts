import { createParser, type EventSourceMessage } from "eventsource-parser";
import { isRecord, parseJson } from "../support/schema.ts";
import type { Connection, Request } from "./adapter.ts";
import { postJson } from "./post.ts";
import { errorOf } from "./sent-error.ts";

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
  let isDone = false;

  // What follows the end is still read, so that the connection can be used again.
  for await (const events of eventsIn(body)) {
    for (const event of events) {
      isDone ||= event.data.startsWith("[DONE]");
      const chunk = isDone ? undefined : chunkOf(event);
      if (chunk) yield chunk as Chunk;
    }
  }
}

/** Those that each read completes. */
async function* eventsIn(body: AsyncIterable<Uint8Array>): AsyncGenerator<EventSourceMessage[]> {
  const events: EventSourceMessage[] = [];
  const parser = createParser({ onEvent: (event) => events.push(event) });
  const decoder = new TextDecoder();

  for await (const bytes of body) {
    parser.feed(decoder.decode(bytes, { stream: true }));
    yield events.splice(0);
  }

  // Some servers leave out the blank line after their last event.
  parser.feed("\n\n");
  yield events;
}

/** Throws for an event that tells of an error. */
function chunkOf({ event, data }: EventSourceMessage): object | undefined {
  if (!data || event === "ping") return undefined;
  if (event === "error") throw errorOf(parseJson(data) ?? data);

  const chunk: unknown = JSON.parse(data);
  if (!isRecord(chunk)) return undefined;
  if (chunk.error || chunk.type === "error") throw errorOf(chunk);
  return chunk;
}

export function promptCacheKey({ sessionId }: Request): string | undefined {
  return sessionId?.slice(0, LONGEST_CACHE_KEY);
}
