import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { bash, saidBy } from "../session/helpers.js";
import { promptIn, startSession } from "../support/host.js";
import { sandbox } from "../support/index.ts";

test("grep, find and ls leave out what may not be read", async () => {
  const calls = [
    ["grep", { pattern: "KEY" }],
    ["find", { pattern: "*" }],
    ["ls", {}],
  ];
  const box = await sandbox({
    script: [{ calls }, "ok"],
    files: { "secrets/a": "KEY", "app/.env": "KEY", "app/open": "KEY" },
    settings: { permissions: { mode: "read-only", deny: ["read(secrets)"], ask: ["read(.env)"] } },
  });
  await promptIn(box, "go");
  expect(saidBy("tool", box.sent())).toEqual(["app/open:1: KEY", "app/open", "app/"]);
});

test("read-only mode lends the search tools for as long as it lasts", async () => {
  const flags = { "permission-mode": "read-only" };
  const { session } = await startSession({}, { flags, tools: ["+ls"], excludeTools: ["find"] });
  const searching = () => session.getActiveToolNames().filter((name) => /grep|find|ls/.test(name));
  expect(searching()).toEqual(["ls", "grep"]);

  await session.prompt("/permissions allow");
  expect(searching()).toEqual(["ls"]);
});

test.each([
  ['{"permissions":{"block":["bash(rm *)"]}}', "permissions.block is not a known key"],
  ['{"permission":{"deny":["bash(rm *)"]}}', "Did you mean permissions"],
  ['{"deny":["bash(rm *)"]}', "rules under deny"],
  ['{"security":{"deny":["Bash(rm *)"]}}', "rules under security"],
  ['{"permissions":{"deny":["bash(rm *)"],"deny":[]}}', "permissions.deny is there twice"],
  ['{"permissions":{"deny":["bash(rm *)"]},"permissions":{}}', "permissions is there twice"],
  ['{"permissions":{"deny":["shell(rm *)"]}}', "Did you mean bash"],
])("%s is reported, and fails safe", async (text, report) => {
  const box = await sandbox({
    script: [bash("rm f"), "ok"],
    files: { f: "", "~/settings.json": text },
  });
  const { notices } = await promptIn(box, "go", { model: "local/one" });
  expect(box.exists("f")).toBe(true);
  expect(notices().join("\n")).toContain(report);
});

test("a pattern on a tool that declares nothing asks about every call", async () => {
  const execute = async () => ({ content: [] });
  const customTools = [
    { name: "deploy", description: "", parameters: { type: "object" }, execute },
  ];
  const box = await sandbox({
    script: [{ calls: [["deploy", { to: "prod" }]] }, "ok"],
    settings: { permissions: { deny: ["deploy(prod)"] } },
  });
  const { notices } = await promptIn(box, "go", { customTools });
  expect(notices()).toEqual([expect.stringMatching(/^Blocked deploy: it cannot be checked/)]);
});

test.each([[["-p"]], [["--mode", "json"]]])(
  "with %j, a blocked call is said on stderr",
  async (flags) => {
    const settings = { permissions: { deny: ["bash(rm *)"] } };
    const box = await sandbox({ script: [bash("rm\tf"), "ok"], settings });
    const { stderr, code } = await box.run([...flags, "go"]);
    expect([stderr, code]).toEqual([
      "pink: Blocked bash(rm f): the user's rule bash(rm *) forbids it.\n",
      0,
    ]);
  },
);

test.runIf(existsSync("/dev/full"))("an answer that cannot be written is a failure", async () => {
  const { cwd, env } = await sandbox({ script: ["ok"] });
  const program = path.resolve("bin/pink.js");
  const args = [
    "-c",
    'exec "$@" < /dev/null > /dev/full',
    "-",
    process.execPath,
    program,
    "-p",
    "go",
  ];
  await expect(promisify(execFile)("sh", args, { cwd, env })).rejects.toMatchObject({
    code: 1,
    stderr: expect.stringContaining("could not be written to stdout"),
  });
});
