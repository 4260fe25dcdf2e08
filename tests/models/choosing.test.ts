import { expect, test } from "vitest";
import { ModelRuntime } from "../../src/models/runtime.ts";
import { resolveModel, resolveScope } from "../../src/models/select.ts";
import { promptIn, sessionIn } from "../support/host.js";
import { sandbox } from "../support/index.ts";
import { serve } from "../support/server.js";

async function runtimeWith(files = {}) {
  const keys = { anthropic: { type: "api_key", key: "a" }, openai: { type: "api_key", key: "o" } };
  const box = await sandbox({ files: { "~/auth.json": keys, ...files } });
  return ModelRuntime.create({ agentDir: box.agentDir });
}
const named = ({ model, thinkingLevel }) =>
  [model.provider, model.id, thinkingLevel].filter(Boolean).join(" ");

test.each([
  ["gpt-4o", "openai gpt-4o", []],
  ["sonnet:high", "anthropic claude-sonnet-5-5 high", []],
  ["anthropic/haiku-4", "anthropic claude-haiku-4-5", []],
  ["openrouter/anthropic/claude-sonnet-5.5", "openrouter anthropic/claude-sonnet-5.5", []],
  ["gpt-4o:ultra", "openai gpt-4o", [/ultra.*off, minimal/]],
  ["local/qwen3:8b", "local qwen3:8b", [/cautious defaults/]],
])("--model %s is %s", async (pattern, wanted, warnings) => {
  const warned = [];
  expect(
    named(resolveModel(await runtimeWith(), pattern, undefined, (text) => warned.push(text))),
  ).toBe(wanted);
  expect(warned).toEqual(warnings.map((warning) => expect.stringMatching(warning)));
});

test("an unknown model gets near matches, and --models keeps the order of its patterns", async () => {
  const runtime = await runtimeWith();
  expect(() => resolveModel(runtime, "gtp-4o", undefined, () => {})).toThrow(
    "Did you mean openai/gpt-4o",
  );
  expect(resolveScope(runtime, ["gpt-4o", "claude-haiku-*-5:low"], () => {}).map(named)).toEqual([
    "openai gpt-4o",
    "anthropic claude-haiku-5-5 low",
    "anthropic claude-haiku-4-5 low",
  ]);
});

test("the wanted thinking level outlasts a model that cannot think, and a restart", async () => {
  const box = await sandbox();
  const rpc = box.rpc(["--thinking", "high"]);
  await rpc.call("set_model", { provider: "local", modelId: "two" });
  expect((await rpc.call("get_state")).data.thinkingLevel).toBe("off");
  await rpc.prompt("hi");
  await rpc.close();
  await promptIn(box, "again", { resume: true, model: "local/one" });
  expect(box.model.requests.map(({ body }) => body.reasoning_effort)).toEqual([undefined, "high"]);
});

test("an unknown level warns, lists the valid ones and is ignored", async () => {
  const box = await sandbox({ settings: { defaultThinkingLevel: "deep" } });
  const { stderr } = await box.run(["-p", "--thinking", "ultra", "hi"]);
  expect(stderr).toMatch(/ultra.*xhigh/);
  expect(stderr).toMatch(/defaultThinkingLevel.*xhigh/);
  expect(box.model.requests[0].body.reasoning_effort).toBe("medium");
});

test("models.json resolves variables and commands, and applies overrides and compat", async () => {
  const box = await sandbox();
  const { local } = JSON.parse(box.read("~/models.json")).providers;
  const more = {
    apiKey: "!echo from-command",
    headers: { "x-team": "$TEAM" },
    compat: { maxTokensField: "max_tokens" },
  };
  const modelOverrides = { one: { maxTokens: 77, thinkingLevelMap: { medium: "some" } } };
  box.write("~/models.json", { providers: { local: { ...local, ...more, modelOverrides } } });
  await promptIn(box, "hi", { env: { TEAM: "blue" } });
  expect(box.model.requests[0]).toMatchObject({
    headers: { authorization: "Bearer from-command", "x-team": "blue" },
    body: { max_tokens: 77, reasoning_effort: "some" },
  });
  await box.run(["-p", "--model", "one", "--api-key", "given", "hi"], { env: { TEAM: "blue" } });
  expect(box.model.requests[1].headers.authorization).toBe("Bearer given");
});

test("spaces pasted around an id, an address or a key in models.json are not sent", async () => {
  const box = await sandbox();
  const local = {
    baseUrl: `${box.model.url} `,
    api: "openai-completions",
    apiKey: "key ",
    models: [{ id: " one " }],
  };
  box.write("~/models.json", { providers: { local } });
  expect((await promptIn(box, "hi")).notices()).toEqual([]);
  expect(box.model.requests).toMatchObject([
    {
      url: "/v1/chat/completions",
      headers: { authorization: "Bearer key" },
      body: { model: "one" },
    },
  ]);
});

test("a provider without credentials names the ways to get some", async () => {
  const { code, stderr } = await (await sandbox()).run(["-p", "--model", "openai/gpt-4o", "hi"]);
  expect([code, stderr]).toEqual([
    1,
    expect.stringMatching(/openai has no credentials.*auth login openai.*OPENAI_API_KEY/),
  ]);
});

test("only update --models fetches the catalogue, and never offline", async () => {
  const listing = {
    id: "fresh",
    tool_call: true,
    limit: { context: 64_000, output: 8000 },
    cost: { input: 1 },
  };
  const models = { fresh: listing, toolless: { ...listing, id: "toolless", tool_call: false } };
  const catalogue = await serve(() => ({ json: { groq: { models } } }));
  const box = await sandbox();
  const env = { PINK_MODELS_URL: catalogue.url, GROQ_API_KEY: "k", PI_OFFLINE: "" };
  await box.run(["-p", "hi"], { env });
  expect((await box.run(["update", "--models", "--offline"], { env })).stderr).toContain("offline");
  expect(catalogue.requests).toEqual([]);
  expect((await box.run(["update", "--models"], { env })).code).toBe(0);
  const { stdout } = await box.run(["--list-models", "groq"], { env });
  expect(stdout).toMatch(/groq +fresh +64/);
  expect(stdout).not.toContain("toolless");
});

test("a fetched Claude model offers off only where the service accepts that", async () => {
  const listing = { tool_call: true, reasoning: true, limit: { context: 64_000, output: 8000 } };
  const ids = ["claude-opus-4-7", "claude-fable-5-1"];
  const models = Object.fromEntries(ids.map((id) => [id, { ...listing, id }]));
  const catalogue = await serve(() => ({ json: { anthropic: { models } } }));
  const box = await sandbox();
  const env = { PINK_MODELS_URL: catalogue.url, ANTHROPIC_API_KEY: "k", PI_OFFLINE: "" };
  await box.run(["update", "--models"], { env });

  const lowest = [];
  for (const id of ids) {
    const options = { model: `anthropic/${id}`, env: { ...env, PI_OFFLINE: "1" } };
    const { session } = await sessionIn(box, options);
    lowest.push(session.getAvailableThinkingLevels()[0]);
  }
  expect(lowest).toEqual(["off", "minimal"]);
});
