import { once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { streamReply } from "../../src/providers/stream.ts";
import { serve } from "../support/server.js";
import { APIS, anthropic, chat, google, refuse, responses, WIRES } from "./wires.js";

const CHAT = "openai-completions";

async function lastEventAt(baseUrl, api, options = {}) {
  const cost = { input: 1, output: 1, cacheRead: 0, cacheWrite: 0 };
  const limits = { contextWindow: 100_000, maxTokens: 100 };
  const model = { id: "m", provider: "acme", api, baseUrl, input: ["text"], cost, ...limits };
  const context = { messages: [{ role: "user", content: "hi", timestamp: 0 }] };

  let last;
  for await (last of streamReply(model, context, options, async () => ({ model, headers: {} })));
  return last;
}

/** The kind of failure that an answer leads to, and its message. */
async function failureOf(api, answer) {
  const { url } = await serve(() => (Array.isArray(answer) ? { events: answer } : answer));
  const { failure, error } = await lastEventAt(url, api);
  return [failure?.kind, error?.errorMessage];
}

test.each([
  [CHAT, chat([{ content: "Half" }], "insufficient_system_resource"), "transient", "insufficient"],
  [CHAT, chat([{ content: "Half" }], "brand_new"), "fatal", "brand_new"],
  [CHAT, chat([{ refusal: "Not " }, { refusal: "that." }], "stop"), "fatal", "Not that"],
  [CHAT, [{ error: { code: 403, message: "Flagged" } }], "fatal", "Flagged"],
  ["anthropic-messages", anthropic([], "brand_new"), "fatal", "brand_new"],
  ["anthropic-messages", anthropic([], "refusal", { explanation: "Why." }), "fatal", "Why"],
  ["openai-responses", responses([], { reason: "brand_new" }), "fatal", "brand_new"],
  ["google-generative-ai", google([], "MALFORMED_FUNCTION_CALL"), "transient", "MALFORMED"],
  ["google-generative-ai", google([], "RECITATION"), "fatal", "RECITATION"],
])("a reply that did not end well is a failure: %s, case %#", async (api, events, kind, cause) => {
  expect(await failureOf(api, events)).toEqual([kind, expect.stringContaining(cause)]);
});

describe.each([CHAT, "openai-responses"])("loosely framed events, %s", (api) => {
  const records = WIRES[api].say("ok").map((event) => `data: ${JSON.stringify(event)}`);
  const whole = records.join("\n\n");
  const streamOf = (text) => ({ text, headers: { "content-type": "text/event-stream" } });

  test.each([
    ["one line end at the last", `${whole}\n`],
    ["no line end at the last", whole],
    ["CR LF", `${whole}\n\n`.replaceAll("\n", "\r\n")],
    ["CR alone", `${whole}\n\n`.replaceAll("\n", "\r")],
    ["null for data", `data: null\n\n${whole}\n\n`],
    ["a ping in words", `event: ping\ndata: still here\n\n${whole}\n\n`],
  ])("give the whole reply with %s", async (_, text) => {
    const { url } = await serve(() => streamOf(text));
    const { message } = await lastEventAt(url, api);
    expect(message).toMatchObject({ content: [{ text: "ok" }], usage: { totalTokens: 110 } });
  });

  test.each([
    ['data: {"error":{"message":"Boom"}}\n', "transient", "Boom"],
    ['event: error\ndata: {"message":"Boom"}\n\n', "transient", "Boom"],
    ['data: {"type":"error","code":null,"message":"Boom"}\n\n', "transient", "Boom"],
    ["event: error\ndata: Boom\n\n", "transient", "Boom"],
    ['event: error\ndata: {"code":"invalid_prompt","message":"No"}', "fatal", "invalid_prompt: No"],
    ['data: {"choices":[{"del', "transient", "cut short"],
  ])("fail when they end in %j", async (ending, kind, cause) => {
    const answer = streamOf(`${records[0]}\n\n${ending}`);
    expect(await failureOf(api, answer)).toEqual([kind, expect.stringContaining(cause)]);
  });
});

describe.each(APIS)("an error in the middle of a reply is named, %s", (api) => {
  const [first] = WIRES[api].say("ok");
  const opening = `${first.type ? `event: ${first.type}\n` : ""}data: ${JSON.stringify(first)}\n\n`;
  const sent = { error: { code: 403, message: "Boom" } };

  test.each([
    ["as an event", `data: ${JSON.stringify(sent)}\n\n`],
    ["with no blank line", `event: error\ndata: ${JSON.stringify(sent)}\n`],
    ["as bare JSON", JSON.stringify(sent, null, 2)],
  ])("%s", async (_, ending) => {
    const answer = { text: opening + ending, headers: { "content-type": "text/event-stream" } };
    expect(await failureOf(api, answer)).toEqual(["fatal", expect.stringContaining("Boom")]);
  });
});

test("an error event after the finish reason is still a failure", async () => {
  const events = [...chat([{ content: "Half" }], "stop"), { type: "error", message: "Boom" }];
  expect(await failureOf(CHAT, events)).toEqual(["transient", expect.stringContaining("Boom")]);
});

test("a reply that fails is still paid for", async () => {
  const { url } = await serve(() => ({ events: chat([{ content: "Half" }], "content_filter") }));
  expect((await lastEventAt(url, CHAT)).error.usage.totalTokens).toBe(110);
});

describe.each(APIS)("under status 200, %s", (api) => {
  test.each([
    [{ text: "<!doctype html><title>Guest network</title>" }, "fatal", /web page.*Guest network/],
    [{ json: { error: { message: "No such route" } } }, "fatal", /No such route/],
    [{ json: { error: { code: 502, message: "Upstream" } } }, "transient", /Upstream/],
    [{ json: { error: { message: "prompt is too long" } } }, "overflow", /too long/],
    [{ json: { choices: [{ message: {} }] } }, "fatal", /other than a stream/],
  ])("names the cause in %j", async (answer, kind, cause) => {
    expect(await failureOf(api, answer)).toEqual([kind, expect.stringMatching(cause)]);
  });
});

test.each([
  [400, "Prompt exceeds max length", "overflow"],
  [400, "Range of input length should be [1, 129024]", "overflow"],
  [400, "input length and `max_tokens` exceed context limit: 190000 + 32000 > 200000", "overflow"],
  [400, "Input length 9000 exceeds the maximum allowed input length of 8192 tokens", "overflow"],
  [400, "The decoder prompt is longer than the maximum model length of 4096", "overflow"],
  [400, "the request exceeds the available context size", "overflow"],
  [400, "prompt token count of 130000 exceeds the limit of 128000", "overflow"],
  [422, "`inputs` tokens + `max_new_tokens` must be <= 8192", "overflow"],
  [429, "Request too large for m on tokens per min (TPM): Limit 30000", "overflow"],
  [429, "Too many tokens, please wait before trying again.", "transient"],
  [429, "Quota exceeded for metric: free_tier_requests, limit: 0, model: m", "fatal"],
  [429, "Quota exceeded for metric: free_tier_requests, limit: 10, model: m", "transient"],
])("status %i with %j is %s", async (status, wording, kind) => {
  expect((await failureOf(CHAT, refuse(wording, status)))[0]).toBe(kind);
});

/** A service that sends only pings, and after `count` of them its reply. */
async function pinging(count) {
  const records = WIRES["anthropic-messages"]
    .say("ok")
    .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  const server = createServer((_, response) => {
    let left = count;
    const timer = setInterval(() => {
      if (left-- > 0) return response.write("event: ping\ndata: {}\n\n");
      clearInterval(timer);
      response.end(records.join(""));
    }, 20);
    response.on("close", () => clearInterval(timer));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test("pings count as life, but not for ever", async () => {
  const ask = async (count, idleTimeoutMs) =>
    lastEventAt(await pinging(count), "anthropic-messages", { idleTimeoutMs });

  const [slow, stuck] = await Promise.all([ask(75, 1000), ask(Number.POSITIVE_INFINITY, 150)]);
  expect([slow.reason, stuck.failure.kind]).toEqual(["stop", "transient"]);
});
