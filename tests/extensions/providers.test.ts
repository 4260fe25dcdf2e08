import { expect, test } from "vitest";
import { login } from "../../src/models/sign-in/login.ts";
import { emptyUsage } from "../../src/protocol/messages.ts";
import { scriptedDialogs } from "../support/dialogs.js";
import { startSession } from "../support/host.js";
import { waitFor } from "../support/index.ts";

const reply = (model, fields) => ({
  role: "assistant",
  content: [],
  api: model.api,
  provider: model.provider,
  model: model.id,
  usage: emptyUsage(),
  stopReason: "stop",
  timestamp: 1,
  ...fields,
});
const said = (model, text) => ({
  type: "done",
  reason: "stop",
  message: reply(model, { content: [{ type: "text", text }] }),
});
const failed = (model, errorMessage) => ({
  type: "error",
  reason: "error",
  error: reply(model, { stopReason: "error", errorMessage }),
});

function withProvider(config) {
  const whole = { api: "own", apiKey: "secret-key-1", models: [{ id: "m" }], ...config };
  return startSession(
    {},
    { model: "acme/m", extension: (pi) => pi.registerProvider("acme", whole) },
  );
}

test("a stream function gets the key and a transcript, and ends with its session", async () => {
  let got;
  const { session } = await withProvider({
    async *streamSimple(model, context, options) {
      got = { context, options };
      yield said(model, "Hello");
    },
  });
  await session.prompt("go");

  expect(session.getLastAssistantText()).toBe("Hello");
  expect(got.options.apiKey).toBe("secret-key-1");
  const [head, prompt] = got.context.messages;
  expect(head.toolsAdded.map(({ name }) => name)).toContain("read");
  expect([head.content, prompt.role]).toEqual([got.context.systemPrompt, "user"]);

  session.dispose();
  expect(session.modelRuntime.getModel("acme", "m")).toBeUndefined();
});

test.each([
  ["529 overloaded", 2],
  ["fetch failed", 2],
  ["401 the key secret-key-1 is wrong", 1],
  ["Unknown model", 1],
])("after the failure %j a stream function has been called %i times", async (text, wanted) => {
  let calls = 0;
  const { session } = await withProvider({
    async *streamSimple(model) {
      yield ++calls === 1 ? failed(model, text) : said(model, "ok");
    },
  });
  await session.prompt("go");

  expect(calls).toBe(wanted);
  expect(JSON.stringify(session.sessionManager.getEntries())).not.toContain("secret-key-1");
});

test("a stream function that throws, or ignores an abort, still ends its run", async () => {
  let calls = 0;
  const { session, lastError } = await withProvider({
    streamSimple() {
      if (++calls === 1) throw new Error("Not set up");
      return { [Symbol.asyncIterator]: () => ({ next: () => new Promise(() => {}) }) };
    },
  });
  await session.prompt("go");
  expect(lastError()).toBe("Not set up");

  const running = session.prompt("again");
  await waitFor(() => calls === 2);
  await session.abort();
  await running;
  expect(session.messages.at(-1).stopReason).toBe("aborted");
});

test("a provider's own sign-in is saved, and renewed when it has expired", async () => {
  const { session, box } = await withProvider({
    apiKey: undefined,
    oauth: {
      login: async ({ onPrompt }) => ({
        access: await onPrompt({ message: "Code" }),
        refresh: "r",
        expires: 0,
      }),
      refreshToken: async ({ access }) => ({ access: `${access}+`, expires: Date.now() + 1e6 }),
      getApiKey: ({ access }) => access,
    },
    async *streamSimple(model, _, { apiKey }) {
      yield said(model, apiKey);
    },
  });
  expect(session.modelRuntime.hasConfiguredAuth("acme")).toBe(false);

  const { dialogs } = scriptedDialogs(["typed"], () => {});
  await login(session.modelRuntime, { provider: "acme", method: "account" }, { dialogs });
  await session.prompt("go");
  expect(session.getLastAssistantText()).toBe("typed+");
  expect(JSON.parse(box.read("~/auth.json")).acme).toMatchObject({
    access: "typed+",
    refresh: "r",
  });
});

test("a whole provider finds its own key and models before the model is chosen", async () => {
  const models = [];
  const provider = {
    id: "acme",
    auth: { apiKey: { resolve: async () => ({ auth: { apiKey: "found" } }) } },
    getModels: () => models,
    refreshModels: ({ publish }) =>
      publish({ persist: { ids: ["m"] }, update: () => models.push({ id: "m", api: "own" }) }),
    async *streamSimple(model, _, { apiKey }) {
      yield said(model, apiKey);
    },
  };
  const extension = (pi) => pi.registerProvider(provider);
  const { session, box } = await startSession({}, { model: "acme/m", extension });
  await session.prompt("go");

  expect(session.getLastAssistantText()).toBe("found");
  expect(JSON.parse(box.read("~/pink/added-models.json"))).toEqual({ acme: { ids: ["m"] } });
});

function withRouter(script, route) {
  const extension = (pi) => pi.registerVirtualModel({ provider: "router", id: "auto", route });
  return startSession({ script, contextWindow: 64_000 }, { model: "router/auto", extension });
}

test("a virtual model routes each request, and keeps its state on the branch", async () => {
  const asked = [];
  const script = [{ status: 500 }, { calls: [["bash", { command: "true" }]] }, "done", "aside"];
  const { session, box } = await withRouter(script, (request, ctx) => {
    const { reason, state, previous, failed } = request;
    asked.push([reason, state, previous?.model.id, failed?.model.id]);
    const model = ctx.modelRegistry.find("local", reason === "user" ? "one" : "two");
    return { model, thinkingLevel: "high", state: (state ?? 0) + 1 };
  });
  await session.prompt("go");
  await session.modelRuntime.complete(session.model, { messages: [] });

  expect(asked).toEqual([
    ["user", undefined, undefined, undefined],
    ["retry", 1, undefined, "one"],
    ["continuation", 2, "two", undefined],
    ["direct", undefined, undefined, undefined],
  ]);
  expect(box.model.requests.map(({ body }) => body.model)).toEqual(["one", "two", "two", "two"]);
  expect(session.messages.at(-1)).toMatchObject({ model: "two", thinkingLevel: "off" });
  expect(session.model).toMatchObject({ id: "auto", contextWindow: 64_000 });
});

test("a route to no real model is a failed reply", async () => {
  const { session, lastError } = await withRouter(["ok"], ({ model }) => ({ model }));
  await session.prompt("go");

  expect(lastError()).toMatch(/router\/auto must route to a real model/);
  expect(session.messages.at(-1).stopReason).toBe("error");
});
