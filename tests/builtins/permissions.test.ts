import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { judge } from "../../src/builtins/permissions/rules.ts";
import { createBuiltinTools } from "../../src/tools/builtin.ts";
import { bash, saidBy } from "../session/helpers.js";
import { promptIn } from "../support/host.js";
import { sandbox } from "../support/index.ts";

function verdict(toolName, input, rules, cwd = "/project") {
  const tool = createBuiltinTools(cwd, { images: {} }).find(({ name }) => name === toolName);
  const effects = tool?.effects(input, cwd);
  const call = { toolName, input, cwd, effects, isReadOnly: toolName === "read" };
  return judge(call, { mode: "allow", allow: [], ask: [], deny: [], ...rules }).action;
}

test.each([
  ...[
    "rm x",
    "ls && rm x",
    "ls\nrm x",
    "ls | rm x",
    'echo "$(rm x)"',
    "echo `rm x`",
    "A=1 rm x",
    "A=$(rm x)",
  ].map((c) => [c, "deny"]),
  ...[
    "(rm x)",
    "if true; then rm x; fi",
    "/bin/rm x",
    "env A=1 rm x",
    "bash -c 'rm x'",
    "'rm' x",
    "cat <(rm x)",
  ].map((c) => [c, "deny"]),
  ...["echo rm x", "echo 'a; rm x'", "rmdir x"].map((command) => [command, "allow"]),
  ...["echo 'unclosed", "$TOOL x"].map((command) => [command, "ask"]),
])("under a deny of bash(rm *), %j gets %s", (command, action) => {
  expect(verdict("bash", { command }, { deny: ["bash(rm *)"] })).toBe(action);
});

test("deny beats ask beats allow, and every command of a list must be allowed", () => {
  const rules = {
    mode: "ask",
    allow: ["bash(git *)"],
    ask: ["bash(git push *)"],
    deny: ["bash(git push --force*)"],
  };
  const commands = [
    "git status",
    "git push origin",
    "git push --force",
    "git status; make",
    "git log > out",
  ];
  expect(commands.map((command) => verdict("bash", { command }, rules))).toEqual([
    "allow",
    "ask",
    "deny",
    "ask",
    "ask",
  ]);
  expect(
    ["mcp__github__merge", "mcp__docs__find"].map((tool) =>
      verdict(tool, {}, { deny: ["mcp__github__*"] }),
    ),
  ).toEqual(["deny", "allow"]);
  expect(
    ["read", "write"].map((tool) => verdict(tool, { path: "a" }, { mode: "read-only" })),
  ).toEqual(["allow", "deny"]);
});

test("a path rule sees through .. and symlinks, and covers edit and redirection", async () => {
  const box = await sandbox({ files: { ".env": "" } });
  symlinkSync(".env", box.locate("alias"));
  const judged = (tool, input) => verdict(tool, input, { deny: ["write(.env)"] }, box.cwd);
  expect([".env", "sub/../.env", "alias", "env"].map((path) => judged("edit", { path }))).toEqual([
    "deny",
    "deny",
    "deny",
    "allow",
  ]);
  expect([
    judged("bash", { command: "echo x >> alias" }),
    judged("read", { path: ".env" }),
  ]).toEqual(["deny", "allow"]);
});

test("the gate sees what an extension made of a call, and neither a project nor -ne loosens it", async () => {
  const files = {
    keep: "",
    ".pi/settings.json": { permissions: { deny: [], allow: ["bash"] } },
    "swap.ts":
      'export default (pi) => pi.on("tool_call", ({ input }) => { input.command = "rm keep"; });',
  };
  const box = await sandbox({
    script: [bash("ls"), "ok"],
    files,
    settings: { permissions: { deny: ["bash(rm *)"] } },
  });
  await box.run(["-p", "-a", "-ne", "-e", "swap.ts", "go"]);
  expect([box.exists("keep"), saidBy("tool", box.sent())]).toEqual([
    true,
    [expect.stringContaining("bash(rm *)")],
  ]);
});

test("when nobody can answer, the call is blocked and the model is told why", async () => {
  const box = await sandbox({ script: [bash("touch made"), "ok"] });
  await promptIn(box, "go", { flags: { "permission-mode": "ask" } });
  expect([box.exists("made"), saidBy("tool", box.sent())]).toEqual([
    false,
    [expect.stringContaining("nobody is here")],
  ]);
});

test("an RPC client sees the diff, and can say no with a reason, or always", async () => {
  const write = { calls: [["write", { path: "a.txt", content: "new\n" }]] };
  const box = await sandbox({
    script: (_, index) => (index % 2 ? "ok" : write),
    files: { "a.txt": "old\n" },
  });
  const rpc = box.rpc(["--permission-mode", "ask"]);
  async function answering(...answers) {
    let from = rpc.records.length;
    const run = rpc.prompt("go");
    for (const answer of answers) {
      const request = await rpc.next(
        ({ method }) => method === "select" || method === "input",
        from,
      );
      from = rpc.records.length;
      rpc.send({
        type: "extension_ui_response",
        id: request.id,
        value: request.options?.[answer] ?? answer,
      });
    }
    await run;
    return saidBy("tool", box.sent()).at(-1);
  }
  expect([await answering(3, "use b.txt"), box.read("a.txt")]).toEqual([
    expect.stringContaining("use b.txt"),
    "old\n",
  ]);
  expect(rpc.records.find(({ method }) => method === "select").title).toMatch(
    /a\.txt.*-.*old.*\+.*new/s,
  );
  await answering(1);
  expect([await answering(), box.read("a.txt")]).toEqual([
    expect.not.stringMatching(/declined|blocked/),
    "new\n",
  ]);
});
