import { expect, test, vi } from "vitest";
import {
  ModelRuntime,
  readStoredCredential,
  resolveModelScopeWithDiagnostics,
} from "../../src/index.ts";
import { sandbox } from "../support/index.ts";
import { serve } from "../support/server.js";

const answering = (answer) => ({ prompt: async () => answer, notify() {} });

async function runtimeIn(files, options) {
  const box = await sandbox({ files });
  for (const [name, value] of Object.entries(box.env)) vi.stubEnv(name, value);
  return { box, runtime: await ModelRuntime.create({ agentDir: box.agentDir, ...options }) };
}

function keychain(entries) {
  return {
    read: async (id) => entries[id],
    list: async () => Object.keys(entries).map((providerId) => ({ providerId })),
    async modify(id, revise) {
      entries[id] = (await revise(entries[id])) ?? entries[id];
    },
    async delete(id) {
      delete entries[id];
    },
  };
}

test("a host signs in with a key, sees where it stands, and signs out", async () => {
  const { box, runtime } = await runtimeIn();
  expect(await runtime.getAuth("groq")).toBeUndefined();

  await runtime.login("groq", "api_key", answering("sk-1"));
  expect(readStoredCredential("groq", box.locate("~/auth.json")).key).toBe("sk-1");
  expect(await runtime.listCredentials()).toEqual([{ providerId: "groq", type: "api_key" }]);
  expect(runtime.getAvailable("groq")).toEqual(runtime.getProvider("groq").getModels());

  await runtime.setRuntimeApiKey("groq", "sk-2");
  expect(runtime.getProviderAuthStatus("groq").source).toBe("runtime");
  await runtime.removeRuntimeApiKey("groq");
  expect((await runtime.getAuth("groq")).auth.apiKey).toBe("sk-1");

  await runtime.logout("groq");
  expect(await runtime.checkAuth("groq")).toBeUndefined();
});

test("a host that repeats an unfit key is told why, and nothing is saved", async () => {
  const { box, runtime } = await runtimeIn();
  const login = runtime.login("groq", "api_key", answering("KEY = x"));

  await expect(login).rejects.toThrow(/more than a key/);
  expect(box.exists("~/auth.json")).toBe(false);
});

test("a host is handed the address of an account's sign-in, and gives the code", async () => {
  const server = await serve(() => ({ json: { key: "sk-or" } }));
  const openrouter = { authorizeUrl: `${server.url}/authorize`, tokenUrl: `${server.url}/token` };
  const { runtime } = await runtimeIn({ "~/sign-in.json": { openrouter } });
  expect(Object.keys(runtime.getProvider("groq").auth)).toEqual(["apiKey"]);

  const events = [];
  const credential = await runtime.getProvider("openrouter").auth.oauth.login({
    notify: (event) => events.push(event),
    async prompt({ type }) {
      expect(type).toBe("manual_code");
      return `${new URL(events[0].url).searchParams.get("callback_url")}&code=good`;
    },
  });
  expect([events[0].type, credential.key]).toEqual(["auth_url", "sk-or"]);
});

test("a host's own store holds plain keys and renewed tokens, and auth.json is not used", async () => {
  const tokens = { access_token: "new", token_type: "Bearer", expires_in: 3600 };
  const server = await serve(() => ({ json: tokens }));
  const pink = { clientId: "id", tokenUrl: `${server.url}/token` };
  const entries = {
    groq: { type: "api_key", key: "!echo ran" },
    xai: { type: "oauth", access: "old", refresh: "r", expires: 0, pink },
  };
  const { box, runtime } = await runtimeIn({}, { credentials: keychain(entries) });
  const keyOf = async (provider) => (await runtime.getAuth(provider)).auth.apiKey;

  await runtime.login("mistral", "api_key", answering("a$b"));
  expect([await keyOf("groq"), await keyOf("mistral"), await keyOf("xai")]).toEqual([
    "!echo ran",
    "a$b",
    "new",
  ]);
  await runtime.logout("groq");
  expect(entries).toEqual({
    mistral: { type: "api_key", key: "a$b" },
    xai: expect.objectContaining({ access: "new" }),
  });
  expect(box.exists("~/auth.json")).toBe(false);
});

test("a null modelsPath reads no models.json", async () => {
  const { runtime } = await runtimeIn({}, { modelsPath: null });
  expect([runtime.getModel("local", "one"), runtime.getError()]).toEqual([undefined, undefined]);
});

test("a scope names the pattern that matches nothing", async () => {
  const { runtime } = await runtimeIn();
  const scope = await resolveModelScopeWithDiagnostics(["local/two", "nothing"], runtime);

  expect(scope.scopedModels).toMatchObject([{ model: { id: "two" } }]);
  expect(scope.diagnostics).toMatchObject([{ code: "no-match", pattern: "nothing" }]);
});
