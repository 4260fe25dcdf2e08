// A scripted stand-in for a model: an OpenAI chat-completions server on loopback.
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

/**
 * `script` is an array with one reply for each request (the last one repeats), or `(body, index) => reply`, which may
 * be async. A reply is text, or an object:
 *   { text, thinking, calls: [[name, argsOrRawJson]] }   what the model says
 *   { numbersFromZero }                                  call ids repeat in each reply, as at some services
 *   { size, pauseMs }                                    characters a chunk, and the pause after each
 *   { finish, promptTokens, cachedTokens }               finish_reason and usage
 *   { end: "drop" | "hang" | "early" }                   breaks the socket, stalls, or closes without finishing
 *   { status, error, headers }                           an HTTP failure
 */
export async function startModel(script) {
  const requests = [];
  /** When each request had arrived, and when its reply had been sent. */
  const times = [];
  const server = createServer(async (request, response) => {
    const body = JSON.parse(
      Buffer.concat(await request.toArray().catch(() => [])).toString() || "{}",
    );
    const index = requests.length;
    requests.push({ body, headers: request.headers, url: request.url });
    times.push({ arrived: performance.now() });
    const reply = Array.isArray(script)
      ? (script[index] ?? script.at(-1))
      : await script(body, index);
    await respond(response, typeof reply === "string" ? { text: reply } : reply, index);
    times[index].answered = performance.now();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  return { url: `http://127.0.0.1:${server.address().port}/v1`, requests, times, close };
}

/** A script for several conversations at once: each goes by a word of its first prompt. */
export function byPrompt(scripts) {
  return ({ messages }) => {
    const first = JSON.stringify(messages.find(({ role }) => role === "user").content);
    const replies = scripts[Object.keys(scripts).findLast((word) => first.includes(`"${word}`))];
    const reply = replies[messages.filter(({ role }) => role === "assistant").length];
    const chosen = reply ?? replies.at(-1);
    return typeof chosen === "function" ? chosen() : chosen;
  };
}

async function respond(response, reply, index) {
  if (reply.status) {
    response.writeHead(reply.status, { "content-type": "application/json", ...reply.headers });
    response.end(JSON.stringify({ error: { message: reply.error ?? "scripted error" } }));
    return;
  }
  response.writeHead(200, { "content-type": "text/event-stream" });
  const send = (choices, usage) =>
    response.write(`data: ${JSON.stringify({ id: "scripted", choices, usage })}\n\n`);
  for (const delta of deltas(reply, reply.numbersFromZero ? 0 : index)) {
    if (response.destroyed) return;
    send([{ index: 0, delta }]);
    if (reply.pauseMs) await sleep(reply.pauseMs);
  }
  if (reply.end === "drop") setTimeout(() => response.destroy(), 20);
  if (reply.end === "early") response.end();
  if (reply.end) return;
  send([
    {
      index: 0,
      delta: {},
      finish_reason: reply.finish ?? (reply.calls?.length ? "tool_calls" : "stop"),
    },
  ]);
  const input = reply.promptTokens ?? 100;
  send([], {
    prompt_tokens: input,
    completion_tokens: 10,
    total_tokens: input + 10,
    ...(reply.cachedTokens && { prompt_tokens_details: { cached_tokens: reply.cachedTokens } }),
  });
  response.end("data: [DONE]\n\n");
}

function* deltas({ text = "", thinking = "", calls = [], size = 8 }, request) {
  const split = (whole) => whole.match(new RegExp(`.{1,${size}}`, "gsu")) ?? [];
  yield { role: "assistant" };
  for (const part of split(thinking)) yield { reasoning_content: part };
  for (const part of split(text)) yield { content: part };
  for (const [index, [name, args]] of calls.entries()) {
    yield {
      tool_calls: [{ index, id: `call_${request}_${index}`, type: "function", function: { name } }],
    };
    for (const part of split(typeof args === "string" ? args : JSON.stringify(args))) {
      yield { tool_calls: [{ index, function: { arguments: part } }] };
    }
  }
}
