import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { imagesOf, textOf, type UserContent } from "../protocol/messages.ts";
import type { ToolDeclaration } from "../protocol/tool.ts";
import type { Adapter, Connection, Request } from "./adapter.ts";
import { type AnsweredCall, type AssistantTurn, callsOf } from "./history.ts";
import { postJson } from "./post.ts";
import type { ReplyBuilder } from "./reply.ts";

interface WireCall {
  id?: string;
  function: { name: string; arguments?: Record<string, unknown> };
}

interface WireMessage {
  role: "system" | "user" | "assistant" | "tool";
  content: string;
  thinking?: string;
  images?: string[];
  tool_calls?: WireCall[];
  tool_name?: string;
  tool_call_id?: string;
}

interface Chunk {
  error?: string;
  message?: Partial<WireMessage>;
  done?: boolean;
  done_reason?: string;
  prompt_eval_count?: number;
  eval_count?: number;
}

/**
 * Ollama's own route. Its copy of OpenAI's can neither ask for a window nor forbid the cutting of a
 * prompt, and so loses all but the last 4,096 tokens without a word.
 */
export const adapter: Adapter<Record<string, unknown>, Chunk> = {
  payload: payloadOf,
  send,
  reader: (reply) => (chunk) => readChunk(reply, chunk),
};

function payloadOf(request: Request): Record<string, unknown> {
  const { model, tools, maxTokens, temperature } = request;
  const limits = { num_ctx: model.contextWindow, num_predict: maxTokens };
  return {
    model: model.id,
    messages: messagesOf(request),
    tools: tools.length > 0 ? tools.map(toolOf) : undefined,
    think: thinkOf(request),
    options: { ...limits, temperature, ...model.samplingParams },
    stream: true,
    truncate: false,
    shift: false,
  };
}

/** A model that cannot stop thinking, such as gpt-oss, takes a level. The others take a switch. */
function thinkOf({ model, level, effort }: Request): string | boolean | undefined {
  if (!model.reasoning) return undefined;
  return model.thinkingLevelMap?.off === null ? effort : level !== "off";
}

function toolOf({ name, description, parameters }: ToolDeclaration): object {
  return { type: "function", function: { name, description, parameters } };
}

function messagesOf({ system, turns }: Request): WireMessage[] {
  const messages = turns.flatMap((turn): WireMessage[] => {
    if (turn.role === "user") return [{ role: "user", ...contentOf(turn.content) }];
    return [replyOf(turn), ...callsOf(turn).map(resultOf)];
  });
  return system ? [{ role: "system", content: system }, ...messages] : messages;
}

function contentOf(blocks: UserContent[]): Pick<WireMessage, "content" | "images"> {
  const images = imagesOf(blocks).map(({ data }) => data);
  return { content: textOf(blocks, "\n"), images: images.length > 0 ? images : undefined };
}

function replyOf(turn: AssistantTurn): WireMessage {
  const thoughts = turn.content.filter((block) => block.type === "thinking");
  const calls = callsOf(turn).map(({ id, name, arguments: input }) => ({
    id,
    function: { name, arguments: input },
  }));
  return {
    role: "assistant",
    content: textOf(turn.content, "\n"),
    thinking: thoughts.map(({ thinking }) => thinking).join("") || undefined,
    tool_calls: calls.length > 0 ? calls : undefined,
  };
}

function resultOf({ id, name, result }: AnsweredCall): WireMessage {
  return { role: "tool", tool_name: name, tool_call_id: id, ...contentOf(result) };
}

async function send(payload: object, connection: Connection): Promise<AsyncIterable<Chunk>> {
  const url = new URL(`${connection.baseUrl.replace(/(\/v1)?\/*$/, "")}/api/chat`);
  return chunksIn(await postJson(url, payload, connection));
}

/** One JSON object to a line. */
async function* chunksIn(body: AsyncIterable<Uint8Array>): AsyncGenerator<Chunk> {
  const input = Readable.from(body);
  try {
    for await (const line of createInterface({ input })) {
      if (line.trim()) yield JSON.parse(line);
    }
  } finally {
    input.destroy();
  }
}

function readChunk(reply: ReplyBuilder, chunk: Chunk): void {
  const { error, message = {}, done, done_reason: reason = "stop" } = chunk;
  if (error) throw new Error(error);

  reply.write("thinking", message.thinking);
  reply.writeTagged(message.content);
  for (const { id, function: called } of message.tool_calls ?? []) {
    const call = reply.startCall(id, called.name);
    reply.writeArguments(call, JSON.stringify(called.arguments ?? {}));
    reply.closeAll();
  }
  if (!done) return;

  reply.count({ input: chunk.prompt_eval_count, output: chunk.eval_count });
  reply.finish(reason);
}
