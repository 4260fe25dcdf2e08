// Mistakes that people make in flags and files. Each gets its cause and the way out, and costs
// nothing.
import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { assistant, bash, sessionText, user } from "../session/helpers.js";
import { promptIn, startSession } from "../support/host.js";
import { sandbox } from "../support/index.ts";

test.each([
  ["--modle one -p hi", /Did you mean --model\?/],
  ["--provider locl -p hi", /no provider "locl". Did you mean local\?/],
  ["instal npm:thing", /Did you mean pink install\?/],
  ["login", /Did you mean pink auth login\?/],
  ["auth login groq --api-key sk-secret", /^pink: Name only the provider.*pipe/],
  ["mcp add x npx -y thing", /'-y'.*put -- before/],
  ["mcp add x http://127.0.0.1/mcp", /Put --url before it/],
])("pink %s is refused", async (line, said) => {
  const box = await sandbox();
  const { code, stderr } = await box.run(line.split(" "));
  expect([code, stderr, box.model.requests]).toEqual([1, expect.stringMatching(said), []]);
});

test.each([
  ["-xt bsh hi", {}, /no tool "bsh". Did you mean bash\?/],
  ["hi", { settings: { defaultTools: ["raed"] } }, /no tool "raed". Did you mean read\?/],
  ["hi", { settings: { httpProxy: "proxy:80" } }, /httpProxy: must start with http/],
  ["--system-prompt ./nope.md hi", {}, /no file at .*nope.md/],
  ["--session nope.jsonl hi", {}, /no session at .*nope.jsonl/],
  ["fix the bug", {}, /3 prompts.*quotes/],
  [
    "/reveiw",
    { files: { "~/prompts/review.md": "Review" } },
    /sent as text. Did you mean \/review\?/,
  ],
])("pink -p %s with %j warns, and goes on", async (line, setUp, said) => {
  const { code, stderr } = await (await sandbox(setUp)).run(["-p", ...line.split(" ")]);
  expect([code, stderr.trim().split("\n")]).toEqual([0, [expect.stringMatching(said)]]);
});

test.each([
  [{ settings: { retry: { maxRetires: 1 } } }, /retry.maxRetires is not a known key.*maxRetries\?/],
  [
    { files: { "~/extensions/e.ts": 'export default (pi) => pi.on("toolcall", () => {});' } },
    /mean tool_call\?/,
  ],
])("a session with %j warns, and goes on", async (setUp, said) => {
  const { answer, notices } = await promptIn(await sandbox(setUp), "hi");
  expect([answer, notices()]).toEqual(["ok", [expect.stringMatching(said)]]);
});

test("what only pi or another set-up knows is no slip", async () => {
  const settings = {
    transport: "sse",
    terminal: { images: false },
    defaultTools: ["read", "codemode"],
  };
  expect(
    (await (await sandbox({ settings })).run(["-p", "-xt", "powershell", "--", "login"])).stderr,
  ).toBe("");
});

test.each([
  '{ "permission": { "deny": ["bash(rm *)"] } }',
  '{ "permissions": { "denny": ["bash(rm *)"] } }',
  '{ "permissions": { "deny": ["bsh(rm *)"] } }',
  '{ "permissions": { "deny": ["bash(rm *"] } }',
  '{ "permissions": { "deny": "bash(rm *)" } }',
  '{ "permissions": { "mode": "readonly" } }',
  '{ "theme": "dark" "permissions": { "deny": ["bash(rm *)"] } }',
])("the faulty settings %s still protect", async (text) => {
  const box = await sandbox({
    script: [bash("rm kept"), "ok"],
    files: { kept: "x", "~/settings.json": text },
  });
  const { notices } = await promptIn(box, "go");
  expect([box.exists("kept"), notices().join("\n")]).toEqual([
    true,
    expect.stringContaining("the permission mode is ask"),
  ]);
});

test("an export replaces an earlier one, but no other session or file", async () => {
  const box = await sandbox({
    files: { "notes.md": "mine", "other.jsonl": '{"type":"session","id":"other"}\n' },
  });
  box.write("s.jsonl", sessionText(box.cwd, [user("hi"), assistant("hello")]));
  const exportTo = async (...targets) => (await box.run(["--export", "s.jsonl", ...targets])).code;
  for (const name of ["notes.md", "other.jsonl"]) {
    const content = box.read(name);
    expect([await exportTo(name), box.read(name)]).toEqual([1, content]);
  }
  for (const name of ["out.html", "out.jsonl"])
    expect([await exportTo(name), await exportTo(name)]).toEqual([0, 0]);
  expect([box.read("out.jsonl"), await exportTo("a.html", "b.html")]).toEqual([
    box.read("s.jsonl"),
    1,
  ]);
  await box.run(["--session", "out.jsonl", "-p", "new work"]);
  symlinkSync("out.jsonl", box.locate("link.html"));
  expect([await exportTo("out.jsonl"), await exportTo("link.html")]).toEqual([1, 1]);
  expect(box.read("out.jsonl")).toContain("new work");
});

test("defaultModel may name its provider", async () => {
  const box = await sandbox({ files: { "~/settings.json": { defaultModel: "local/two" } } });
  const { notices } = await promptIn(box, "hi");
  expect([notices(), box.model.requests[0].body.model]).toEqual([[], "two"]);
});

test("the variable that the only provider lacks is named", async () => {
  const box = await sandbox();
  box.write("~/models.json", box.read("~/models.json").replace("scripted-key", "$WORK_KEY"));
  await expect(promptIn(box, "hi")).rejects.toThrow(/local has no credentials.*set WORK_KEY/);
});

test("a local server's remembered models count only while that server is set up", async () => {
  const { session } = await startSession({
    files: { "~/pink/models.json": { ollama: [{ id: "old" }] }, "~/settings.json": {} },
  });
  expect(session.modelRuntime.getAvailable().map(({ id }) => id)).toEqual(["one", "two"]);
});

test("a prompt or a tool may have the name of something that every object has", async () => {
  const extension = `export default (pi) => pi.registerTool({
    name: "constructor",
    description: "Builds",
    parameters: { type: "object" },
    execute: async () => ({ content: [] }),
  });`;
  const box = await sandbox({ files: { "~/extensions/builder.js": extension } });

  const { code, stderr } = await box.run(["-p", "constructor"]);

  expect([code, stderr]).toEqual([0, ""]);
  expect(JSON.stringify(box.sent().at(-1).content)).toContain('"constructor"');
  expect(box.model.requests[0].body.tools.at(-1).function.name).toBe("constructor");
  expect(box.sent()[0].content).not.toContain("native code");
});

test("a model that stays blank fails the run, with one line that says so", async () => {
  const { code, stderr } = await (await sandbox({ script: [""] })).run(["-p", "hi"]);
  expect([code, stderr.trim().split("\n")]).toEqual([
    1,
    [expect.stringMatching(/no answer|blank|empty/)],
  ]);
});
