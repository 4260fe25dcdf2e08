import fc from "fast-check";
import { expect, test } from "vitest";
import { ThinkTags } from "../../src/providers/think-tags.ts";
import { usageOf } from "../../src/providers/usage.ts";
import { chunkedText } from "../support/chunks.js";
import { promptIn } from "../support/host.js";
import { ARGS, chat, refuse, WIRES, withEveryApi } from "./wires.js";

const api = "openai-completions";
const OK = WIRES[api].say("ok");
const MARK = { type: "ephemeral" };

const read = (more) => ({
  tool_calls: [
    { index: 0, id: "a", function: { name: "read", arguments: JSON.stringify(ARGS) }, ...more },
  ],
});

/** One prompt to a provider of that name, at an address that is not its own. */
async function askAs(provider, id, replies) {
  const served = await withEveryApi(replies);
  const models = [{ id, reasoning: true, input: ["text", "image"] }];
  const config = { api, baseUrl: served.service.url, apiKey: "k", models };
  served.box.write("~/models.json", { providers: { [provider]: config } });
  return { ...served, ...(await promptIn(served.box, "go", { model: `${provider}/${id}` })) };
}

const signed = { extra_content: { google: { thought_signature: "SEALED" } } };
const part = { type: "thinking", thinking: [{ type: "text", text: "PLAN" }] };
const opaque = { reasoning_text: "PLAN", reasoning_opaque: "SEALED" };
const details = { reasoning_details: [{ type: "reasoning.encrypted", data: "SEALED" }] };

test.each([
  ["Gemini's signature", [read(signed)], { tool_calls: [signed] }],
  ["Mistral's thinking part", [{ content: [part] }, read()], { content: [part] }],
  ["Copilot's opaque reasoning", [opaque, read()], opaque],
  ["OpenRouter's details", [details, read()], details],
  [
    "a <think> block",
    [{ content: "<think>PLAN</think>Well." }, read()],
    { content: "<think>\nPLAN</think>\n\nWell." },
  ],
])("%s goes back as it came, after a restart too", async (_, deltas, expected) => {
  const { box, body } = await askAs("acme", "m", [chat(deltas, "tool_calls"), OK, OK]);
  await promptIn(box, "again", { resume: true });
  expect([body(1).messages[2], body(2).messages[2]]).toMatchObject([expected, expected]);
});

test("a call that Gemini did not sign gets the stand-in, once Gemini asks for one", async () => {
  const unsigned = refuse("Function call is missing a thought_signature in functionCall parts.");
  const { body, answer } = await askAs("acme", "m", [chat([read()], "tool_calls"), unsigned, OK]);
  expect([answer, body(2).messages[2].tool_calls[0].extra_content.google]).toEqual([
    "ok",
    { thought_signature: "skip_thought_signature_validator" },
  ]);
});

test("only a leading <think> block is thinking, however the stream is cut", () => {
  const parts = ["<think>", "</think>", "<", "</th", " ", "\n", "word"];
  const property = fc.property(chunkedText(parts, 8), (chunks) => {
    const tags = new ThinkTags();
    const got = { thinking: "", text: "" };
    const pieces = [...chunks.flatMap((chunk) => tags.read(chunk)), ...tags.flush()];
    for (const { kind, text } of pieces) got[kind] += text;

    const whole = chunks.join("");
    const match = /^\s*<think>\s*(.*?)(?:<\/think>\s*(.*))?$/s.exec(whole);
    const [, thinking, text = ""] = match ?? [whole, "", whole];
    expect(got).toEqual({ thinking, text });
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("a provider keeps its dialect at another address", async () => {
  const { body } = await askAs("mistral", "m", [OK]);
  expect(Object.keys(body(0))).toContain("max_tokens");
  expect(Object.keys(body(0))).not.toContain("store");
});

test("Claude's cache is marked at any provider, where this request and the last one end", async () => {
  const { body } = await askAs("acme", "us.anthropic.claude-x", [WIRES[api].call, OK]);
  const marks = body(1).messages.map(({ content }) => content?.at(-1).cache_control);
  expect(marks).toEqual([MARK, MARK, undefined, undefined, MARK]);
});

test("Copilot is told who began a request and of its images, and has its own cache mark", async () => {
  const { service, body } = await askAs("github-copilot", "claude-x", [WIRES[api].call, OK]);
  const told = service.requests.map(({ headers }) => [
    headers["x-initiator"],
    headers["copilot-vision-request"],
  ]);
  expect(told).toEqual([
    ["user", undefined],
    ["agent", "true"],
  ]);
  expect(body(0).messages.at(-1).copilot_cache_control).toEqual(MARK);
});

test("thinking that is counted only in the total is paid for as output", async () => {
  const usage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 150 };
  const { session } = await askAs("acme", "m", [[...OK, { choices: [], usage }]]);
  expect(session.messages.at(-1).usage.output).toBe(50);
});

test("cached tokens count towards a price tier, which holds for the whole request", () => {
  const prices = (input) => ({ input, output: input * 10, cacheRead: input / 10, cacheWrite: 0 });
  const model = { cost: { ...prices(1), tiers: [{ ...prices(2), inputTokensAbove: 200_000 }] } };
  const total = (cacheRead) =>
    usageOf(model, { input: 100_000, output: 1000, cacheRead }).cost.total;
  expect([total(100_000), total(150_000)]).toEqual([expect.closeTo(0.12), expect.closeTo(0.25)]);
});
