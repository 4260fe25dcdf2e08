import { expect, test } from "vitest";
import { defaultsOf } from "../../src/models/catalogue/defaults.ts";
import { isLocalProvider, PROVIDERS } from "../../src/models/providers.ts";
import { ModelRuntime } from "../../src/models/runtime.ts";
import { resolveModel, resolveScope } from "../../src/models/select.ts";
import { chat, refuse } from "../providers/wires.js";
import { promptIn } from "../support/host.js";
import { sandbox } from "../support/index.ts";
import { serve } from "../support/server.js";

const VENDORS = Object.keys(PROVIDERS).filter((id) => !isLocalProvider(id));

async function runtimeFor(provider) {
  const runtime = await ModelRuntime.create({ agentDir: (await sandbox()).agentDir });
  if (provider) runtime.setRuntimeApiKey(provider, "key");
  return runtime;
}

async function resolve(name) {
  const warnings = [];
  const runtime = await runtimeFor(name.split("/")[0]);
  const { model } = resolveModel(runtime, name, undefined, (text) => warnings.push(text));
  return { model, warning: warnings.join("\n") };
}

test("every provider's defaults are in its list, and the first comes first", async () => {
  const runtime = await runtimeFor();
  for (const provider of VENDORS) {
    const ids = runtime.getModels(provider).map(({ id }) => id);
    const defaults = defaultsOf(provider);
    expect([provider, defaults.length > 0]).toEqual([provider, true]);
    expect([provider, ...ids.slice(0, defaults.length)]).toEqual([provider, ...defaults]);
  }
});

test("every listed model leaves room for a prompt beside its longest reply", async () => {
  const models = (await runtimeFor()).getModels();
  expect(models.filter(({ maxTokens, contextWindow }) => !(maxTokens < contextWindow))).toEqual([]);
});

test.each([
  ["github-copilot/gpt-9.1-sol", "gpt-6", { api: "openai-responses", reasoning: true }],
  ["zai/glm-4.7", "glm-4.7", { provider: "zai", id: "glm-4.7", reasoning: true }],
  ["amazon-bedrock/xx.anthropic.claude-opus-5-5", "claude-opus-5-5", { contextWindow: 1e6 }],
  [
    "openrouter/anthropic/claude-sonnet-5.5:nitro",
    "anthropic/claude-sonnet-5.5",
    { id: "anthropic/claude-sonnet-5.5:nitro", input: ["text", "image"] },
  ],
  ["openrouter/openai/gpt-6.1-sol:free", "openai/gpt-6.1-sol", { cost: { input: 0, output: 0 } }],
])("the unlisted %s borrows from %s", async (name, lender, traits) => {
  const { model, warning } = await resolve(name);
  expect(model).toMatchObject(traits);
  expect(warning.split("borrowed from ")[1]).toContain(lender);
});

test("a model like no other gets cautious defaults, and a mistyped level is no variant", async () => {
  expect(await resolve("groq/novel-1")).toMatchObject({
    model: { contextWindow: 128_000, reasoning: false },
    warning: expect.stringContaining("cautious defaults"),
  });
  expect(await resolve("openrouter/openai/gpt-6.1-sol:hihg")).toMatchObject({
    model: { id: "openai/gpt-6.1-sol" },
    warning: expect.stringContaining("hihg"),
  });
});

test("the cycle keeps an unlisted model that is like a listed one, but not a slip", async () => {
  const patterns = ["openai/gpt-9-astra:high", "openai/gtp-4o", "google/gemini-9-flash"];
  const warnings = [];
  const scope = resolveScope(await runtimeFor("openai"), patterns, (text) => warnings.push(text));
  expect(scope).toMatchObject([{ model: { id: "gpt-9-astra" }, thinkingLevel: "high" }]);
  expect(warnings).toHaveLength(2);
});

test("an unlisted model goes to the address in models.json, whatever its API", async () => {
  const baseUrl = "http://127.0.0.1:1/own";
  const box = await sandbox({
    files: { "~/models.json": { providers: { opencode: { baseUrl } } } },
  });
  const runtime = await ModelRuntime.create({ agentDir: box.agentDir });
  expect(runtime.improviseModel("opencode", "claude-sonnet-9")).toMatchObject({
    api: "anthropic-messages",
    baseUrl,
  });
});

test("a search that only a provider without credentials fits names that provider", async () => {
  const { stderr } = await (await sandbox()).run(["--list-models", "gemini"]);
  expect(stderr).toContain("pink auth login google");
});

test("a fetched list that is no list leaves the old one", async () => {
  const mirror = await serve(() => ({ json: { groq: { models: "none" } } }));
  const box = await sandbox();
  const env = { PINK_MODELS_URL: mirror.url, GROQ_API_KEY: "k", PI_OFFLINE: "" };
  expect((await box.run(["update", "--models"], { env })).stderr).toContain("old list stays");
  expect((await box.run(["--list-models"], { env })).stdout).toContain(defaultsOf("groq")[0]);
});

async function withFirstDefaultGone(settings) {
  const [gone] = defaultsOf("groq");
  const service = await serve(({ body }) => {
    if (body.model === gone) return refuse(`The model ${gone} has been decommissioned`);
    return { events: chat([{ content: "ok" }], "stop") };
  });
  const providers = { groq: { baseUrl: service.url, apiKey: "key" } };
  const files = { "~/models.json": { providers }, "~/settings.json": settings };
  return promptIn(await sandbox({ files }), "hi");
}

test("a default model that is gone gives way to the next, with a notice", async () => {
  const [gone, next] = defaultsOf("groq");
  const { answer, notices } = await withFirstDefaultGone({});
  expect(answer).toBe("ok");
  expect(notices()).toEqual([expect.stringMatching(`${gone}.*${next}`)]);
});

test("a model that the user named is never replaced", async () => {
  const settings = { defaultProvider: "groq", defaultModel: defaultsOf("groq")[0] };
  expect((await withFirstDefaultGone(settings)).error).toContain("decommissioned");
});
