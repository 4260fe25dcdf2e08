import { expect, test } from "vitest";
import { chat } from "../providers/wires.js";
import { sandbox } from "../support/index.ts";
import { serve } from "../support/server.js";

/** Does what each probe asks for. */
function capableModel({ body: { messages, tools } }) {
  const last = messages.at(-1);
  if (last.role === "tool") return { events: chat([{ content: last.content }], "stop") };
  if (!tools) {
    return { events: chat([{ reasoning_content: "Hm." }, { content: "Red." }], "stop") };
  }

  const call = {
    index: 0,
    id: "c1",
    function: { name: "get_code", arguments: '{"door":"front"}' },
  };
  return { events: chat([{ tool_calls: [call] }], "tool_calls") };
}

async function doctor(box, flags = [], env = {}) {
  const { stdout, code } = await box.run(["doctor", "--json", ...flags], { env });
  const { findings } = JSON.parse(stdout);
  const lines = findings.map(({ status, check, detail }) => `${status} ${check}: ${detail}`);
  return { code, findings, report: lines.join("\n") };
}

async function deadAddress() {
  const { url, close } = await serve(() => {});
  close();
  return url;
}

test("a sound setup gets a line for each check, and leaves no session", async () => {
  const { url } = await serve(capableModel);
  const models = [{ id: "one", reasoning: true, input: ["text", "image"] }];
  const providers = { local: { baseUrl: url, api: "openai-completions", models } };
  const box = await sandbox({ files: { "~/models.json": { providers } } });

  const { code, stdout } = await box.run(["doctor"]);
  expect([...stdout.matchAll(/^ok +(\w+)/gm)].map(([, check]) => check).join(" ")).toBe(
    "pink git ripgrep settings model credentials text tools thinking image cache cost",
  );
  expect([code, box.sessionFiles()]).toEqual([0, []]);
});

test("a model that only talks fails the tools, and each doubt names its fix", async () => {
  const { code, report } = await doctor(await sandbox());
  expect(code).toBe(1);
  expect(report).toMatch(/^fail tools: .*Choose one/m);
  for (const check of ["thinking", "image", "cache"]) {
    expect(report).toMatch(new RegExp(`^warn ${check}: .*models\\.json`, "m"));
  }
});

test("a refused key stops the probes, is not shown, and is traced to its place", async () => {
  const service = await serve(({ headers }) => ({
    status: 401,
    json: { error: { message: `Bad key ${headers.authorization}` } },
  }));
  const files = {
    "~/models.json": { providers: { groq: { baseUrl: service.url } } },
    "~/auth.json": { groq: { type: "api_key", key: "stale-secret" } },
  };
  const box = await sandbox({ files });
  const { report } = await doctor(box, ["--provider", "groq"], { GROQ_API_KEY: "fresh-secret" });

  expect(report).toContain("Taken from auth.json, which wins over GROQ_API_KEY");
  expect(report).toMatch(/^fail text: .*refused the credentials.*auth login groq/m);
  expect(report).not.toContain("-secret");
  expect(service.requests).toHaveLength(1);
});

test("broken files and servers are each named, without their secrets or the home", async () => {
  const script = "console.error('refused', process.env.PIN); process.exit(1)";
  const mcpServers = {
    crash: { command: process.execPath, args: ["-e", script], env: { PIN: "open-sesame" } },
    web: { url: `${await deadAddress()}/?key=open-sesame-too` },
  };
  const box = await sandbox({
    files: { "~/settings.json": "{oops", "~/mcp.json": { mcpServers } },
  });
  const { code, report } = await doctor(box);

  expect(code).toBe(1);
  expect(report).toMatch(/^fail settings: ~\/\.pi\/agent\/settings\.json .*line 1/m);
  expect(report).toMatch(/^fail mcp: crash: .*refused \[hidden\]/m);
  expect(report).toMatch(/^fail mcp: web: .*ECONNREFUSED/m);
  expect(report).not.toContain("sesame");
  expect(report).not.toContain(box.home);
});

test("a local server that is down is named as the cause", async () => {
  const box = await sandbox({ files: { "~/models.json": {}, "~/settings.json": {} } });
  const { report } = await doctor(box, [], { OLLAMA_HOST: await deadAddress() });
  expect(report).toMatch(/^ok settings/m);
  expect(report).toMatch(/^warn server: ollama: .*cannot be reached/m);
  expect(report).toMatch(/^fail model: ollama has offered no model/m);
});

test("an unlisted model in the settings is pointed out", async () => {
  const { report } = await doctor(await sandbox({ settings: { defaultModel: "onee" } }));
  expect(report).toMatch(/^warn model: local\/onee is not in the model list.*mean one\?/m);
});

test("a prompt that begins with the word is told how to get through", async () => {
  const { stderr } = await (await sandbox()).run(["doctor", "my", "tests"]);
  expect(stderr).toContain("put -- before it");
});
