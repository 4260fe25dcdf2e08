import { describe, expect, test } from "vitest";
import { promptIn, sessionIn } from "../support/host.js";
import { APIS, PNG, refuse, WIRES, withEveryApi } from "./wires.js";

const CHAT = "openai-completions";
const CLAUDE = "anthropic-messages";
const RESPONSES = "openai-responses";

/** Each number gives an image that can be told from the others in a request. */
const image = (number) => ({ type: "image", mimeType: "image/png", data: `${PNG}IMG${number}` });
const imagesIn = (body) => JSON.stringify(body).match(/IMG\d/g) ?? [];

/** A session with a service that answers "ok", unless `judge(body)` gives a refusal. */
async function judgedBy(api, judge, options) {
  const served = await withEveryApi(({ body }) => judge(body) || WIRES[api].say("ok"));
  return { ...served, ...(await sessionIn(served.box, { model: `${api}/m`, ...options })) };
}

function withTool(parameters, inputs = []) {
  const execute = async (_, input) => {
    inputs.push(input);
    return { content: [{ type: "text", text: "found" }] };
  };
  return { customTools: [{ name: "find", description: "Finds.", parameters, execute }] };
}

describe("an option that is refused is left out, with one notice, from then on", () => {
  const extra = { detail: [{ loc: ["body", "store"], msg: "Extra inputs are not permitted" }] };

  test.each([
    [CHAT, '"store"', { status: 422, json: { message: extra } }],
    [CHAT, "stream_options", refuse("Unrecognized request argument supplied: stream_options")],
    [CHAT, "max_completion_tokens", refuse("Unknown field: max_completion_tokens")],
    [CHAT, "reasoning_effort", refuse("`reasoning_effort` is not supported with this model")],
    [CHAT, "16384", refuse("Range of max_tokens should be [1, 8192]")],
    [CLAUDE, "16384", refuse("max_tokens: 16384 > 8192, which is the maximum allowed")],
    [CLAUDE, "eager_input", refuse("tools.0.custom.eager_input_streaming: Extra inputs")],
    [CLAUDE, "cache_control", refuse("system.0.cache_control: Extra inputs are not permitted")],
    [CLAUDE, "budget", refuse('"thinking.type.enabled" is not supported. Use "adaptive"')],
    [RESPONSES, "summary", refuse("You must be verified to generate reasoning summaries.")],
    [RESPONSES, "prompt_cache_key", refuse("Unknown parameter: 'prompt_cache_key'.")],
    ["google-generative-ai", "thinkingLevel", refuse("Thinking level is not supported.")],
  ])("%s, %s", async (api, field, refusal) => {
    const judge = (body) => JSON.stringify(body).includes(field) && refusal;
    const { session, service, notices, lastError } = await judgedBy(api, judge);

    await session.prompt("one");
    await session.prompt("two");
    expect([lastError(), service.requests.length]).toEqual([undefined, 3]);
    expect(notices()).toEqual([expect.stringContaining("models.json")]);
  });
});

test("a remedy that does not help is neither announced nor kept", async () => {
  const replies = [refuse("Unknown field: store"), refuse("No."), WIRES[CHAT].say("ok")];
  const { box, body } = await withEveryApi(replies);
  const { session, notices, lastError } = await sessionIn(box, { model: `${CHAT}/m` });

  await session.prompt("one");
  expect(lastError()).toContain("HTTP 400: No");
  await session.prompt("two");
  expect([body(2).store, notices()]).toEqual([false, []]);
});

test.each([
  ["the catalogue says so", { thinkingLevelMap: { off: null } }, ["low"]],
  ["only its service does", {}, ["none", "low"]],
])("a model that must think is asked for the least, when %s", async (_, traits, efforts) => {
  const mandatory = refuse("Reasoning is mandatory for this endpoint and cannot be disabled.");
  const judge = ({ reasoning }) => reasoning.effort === "none" && mandatory;
  const { session, service } = await judgedBy(CHAT, judge);

  const model = { ...session.model, ...traits, compat: { thinkingFormat: "openrouter" } };
  const messages = [{ role: "user", content: "hi", timestamp: 0 }];
  expect((await session.modelRuntime.complete(model, { messages })).stopReason).toBe("stop");
  expect(service.requests.map(({ body }) => body.reasoning.effort)).toEqual(efforts);
});

describe.each(APIS)("images over %s", (api) => {
  test("only the one that is refused is left out", async () => {
    const judge = (body) => imagesIn(body).includes("IMG2") && refuse("Could not process image");
    const { session, body, notices, lastError } = await judgedBy(api, judge);

    for (const number of [1, 2, 3]) await session.prompt("look", { images: [image(number)] });
    expect([lastError(), imagesIn(body(-1))]).toEqual([undefined, ["IMG1", "IMG3"]]);
    expect(notices()).toEqual([expect.stringMatching(/Could not process image.*without 1 image/)]);
  });

  test.each([refuse("Entity Too Large", 413), refuse("Too many images provided")])(
    "the oldest make room after status $status",
    async (refusal) => {
      const { session, body } = await judgedBy(api, (sent) => imagesIn(sent).length > 3 && refusal);

      for (const number of [1, 2, 3, 4]) await session.prompt("look", { images: [image(number)] });
      expect(imagesIn(body(-1))).toEqual(["IMG3", "IMG4"]);
    },
  );
});

test.each([
  [CHAT, "gives no reason", refuse("Provider returned error")],
  [CHAT, "comes inside the stream", [{ error: { code: 400, message: "Invalid image." } }]],
  [
    RESPONSES,
    "comes inside the stream",
    [{ type: "error", code: "invalid_image", message: "No." }],
  ],
])("over %s, an image is left out after a refusal that %s", async (api, _, refusal) => {
  const judge = (body) => imagesIn(body).length > 0 && refusal;
  const { session, events, notices } = await judgedBy(api, judge);

  await session.prompt("look", { images: [image(1)] });
  const starts = events.filter(
    ({ type, message }) => type === "message_start" && message.role === "assistant",
  );
  expect([session.getLastAssistantText(), starts.length]).toEqual(["ok", 1]);
  expect(notices()).toEqual([expect.stringContaining("without 1 image")]);
});

test("after a restart, an old image that is refused does not take a new one with it", async () => {
  const judge = (body) => imagesIn(body).includes("IMG1") && refuse("Invalid image data.");
  const { session, body } = await judgedBy(CHAT, judge);

  const messages = [1, 2].map((n) => ({ role: "user", content: [image(n)], timestamp: n }));
  const silent = await session.modelRuntime.complete(session.model, { messages });
  expect(silent.stopReason).toBe("error");

  await session.modelRuntime.complete(session.model, { messages }, { onNotice() {} });
  expect(imagesIn(body(-1))).toEqual(["IMG2"]);
});

describe("tools", () => {
  const text = { type: "string" };

  test("a union at the root is sent as one object", async () => {
    const form = (kind, name) => ({
      properties: { kind: { const: kind }, [name]: text },
      required: ["kind", name],
    });
    const $defs = { b: form("b", "slug") };
    const parameters = { oneOf: [form("a", "id"), { $ref: "#/$defs/b" }], $defs };
    const { session, body } = await judgedBy(CLAUDE, () => {}, withTool(parameters));

    await session.prompt("go");
    expect(body(0).tools.at(-1).input_schema).toEqual({
      type: "object",
      properties: { kind: { anyOf: [{ const: "a" }, { const: "b" }] }, id: text, slug: text },
      required: ["kind"],
      $defs,
    });
  });

  test("Claude gets stand-ins for odd argument names, and the tool gets its own", async () => {
    const inputs = [];
    const parameters = { properties: { $top: text, "ids[]": text }, required: ["$top"] };
    const sent = { _top: "1", ids__: "2" };
    const { box, body } = await withEveryApi([
      WIRES[CLAUDE].use("find", sent),
      WIRES[CLAUDE].say("ok"),
    ]);

    await promptIn(box, "go", { model: `${CLAUDE}/m`, ...withTool(parameters, inputs) });
    expect(body(0).tools.at(-1).input_schema).toMatchObject({
      properties: { _top: text, ids__: text },
      required: ["_top"],
    });
    expect(inputs).toEqual([{ $top: "1", "ids[]": "2" }]);
    expect(body(1).messages[1].content.at(-1).input).toEqual(sent);
  });

  test.each([
    [CHAT, "Invalid schema for function 'find': array schema missing items."],
    [CHAT, "JSON schema conversion failed"],
    [CLAUDE, "tools.4.custom.input_schema: JSON schema is invalid."],
    ["google-generative-ai", "Request.tools[0].function_declarations[4].parameters: missing field"],
  ])("%s gets a simpler schema after: %s", async (api, wording) => {
    const parameters = { type: "object", properties: { ids: { type: "array", odd: 1 } } };
    const judge = (body) => JSON.stringify(body).includes('"odd"') && refuse(wording);
    const { session, body, notices } = await judgedBy(api, judge, withTool(parameters));

    await session.prompt("go");
    expect(JSON.stringify(body(1))).toContain('"ids":{"type":"array","items":{"type":"string"}}');
    expect(notices()).toEqual([expect.stringMatching(/simpler schema for (find|each tool)/)]);
  });

  test.each([
    ["Invalid schema for function 'find'.", 4],
    ["Invalid 'tools': array too long. Expected an array with maximum length 4.", 4],
    ["library/gemma does not support tools", 0],
  ])("those that cannot be sent are left out after: %s", async (wording, kept) => {
    const judge = ({ tools = [] }) => tools.length > kept && refuse(wording);
    const { session, body, notices, lastError } = await judgedBy(CHAT, judge, withTool({}));

    await session.prompt("go");
    expect([lastError(), body(-1).tools?.length ?? 0]).toEqual([undefined, kept]);
    expect(notices()).toEqual([expect.stringMatching(/goes on without.*find/)]);
  });

  test("the image of a failed call reaches Claude after the results", async () => {
    const options = withTool({});
    const content = [{ type: "text", text: "No button." }, image(1)];
    options.customTools[0].execute = async () => ({ content, isError: true });
    const { box, body } = await withEveryApi([
      WIRES[CLAUDE].use("find", {}),
      WIRES[CLAUDE].say("ok"),
    ]);

    await promptIn(box, "go", { model: `${CLAUDE}/m`, ...options });
    expect(body(1).messages[2].content).toMatchObject([
      { is_error: true, content: [content[0]] },
      { type: "image" },
    ]);
  });
});
