import { expect, test } from "vitest";
import { startSession } from "../support/host.js";
import { saidBy } from "./helpers.js";

const files = { f: "one\ntwo\n", "it's here/f": "inner\n" };

/** Makes one call, and gives the sandbox and what the model was told. */
async function attempt(call, setUp, options) {
  const script = [{ calls: [call] }, "ok"];
  const { box, session } = await startSession({ script, files, ...setUp }, options);
  await session.prompt("go");
  return { box, said: saidBy("tool", box.sent())[0] };
}

test.each([
  ["Edit", { file_path: "f", old_string: "o", new_string: "0", replace_all: true }, "0ne\ntw0\n"],
  ["MultiEdit", { filePath: "f", edits: '[{"old_str":"one\n","new_str":""},]' }, "two\n"],
  ["edit", { path: "f", replaceAll: "true", edits: [{ oldText: "o", newText: "" }] }, "ne\ntw\n"],
  ["functions.write_file", { path: "f", file_path: "f", contents: "x", append: false }, "x"],
  ["write", '{"path":"f","content":"a,}\nb",}', "a,}\nb"],
  ["Bash", { cmd: "echo x > f", description: "Why", timeout_ms: 20_000 }, "x\n"],
  ["shell", { command: ["bash", "-lc", "echo x > f"], workdir: "." }, "x\n"],
  ["bash", { command: "true; cat f > ../f # note", workdir: "it's here" }, "inner\n"],
])("%s with %j is understood", async (name, args, after) => {
  const { box, said } = await attempt([name, args]);
  expect(box.read("f"), said).toBe(after);
});

test("a range of lines is read", async () => {
  const { said } = await attempt(["read_file", { target_file: "f", start_line: 1, end_line: 1 }]);
  expect(said).toMatch(/^one\n\n\[/);
});

test.each([
  [
    "write",
    { path: "f", content: "x", append: true },
    /not take append. It takes \{path, content\}/,
  ],
  ["write", { path: "f", file_path: "g", content: "x" }, /not take file_path/],
  ["edit", { path: "f", oldText: "one", newText: "x", regex: true }, /not take regex/],
  ["edit", { path: "f", edits: [{ oldText: "one", newText: "x", line: 2 }] }, /edits\.0\.line/],
  ["edit", { path: "f", old_string: "one" }, /newText.*\[\{oldText, newText, replaceAll\?\}\]/s],
  ["edit", { path: "f", edits: '[{"oldText":"one","newText":"x"}' }, /invalid/],
  ["bash", { command: "echo x > f", env: { A: "1" } }, /not take env/],
  ["bash", { command: "true; echo x > f", workdir: "absent" }, /absent: No such file/],
  ["Grep", { pattern: "one" }, /no tool named "Grep"/],
])("%s with %j changes nothing, and is told why", async (name, args, why) => {
  const { box, said } = await attempt([name, args]);
  expect([box.read("f"), said]).toEqual([files.f, expect.stringMatching(why)]);
});

test.each([
  ["Write", { file_path: "it's here/f", content: "x" }],
  ["run_command", { cmd: "echo x > 'it'\\''s here/f'" }],
  ["bash", { command: "echo x > f", workdir: "it's here" }],
])("rules judge %s with %j after its repair", async (name, args) => {
  const settings = { permissions: { deny: ["write(it's here/**)"] } };
  const { box, said } = await attempt([name, args], { settings });
  expect([box.read("it's here/f"), said]).toEqual(["inner\n", expect.stringMatching(/forbids/)]);
});

test("extensions see the repaired call", async () => {
  const seen = [];
  const extension = (pi) => {
    for (const type of ["tool_call", "tool_result"]) {
      pi.on(type, ({ toolName, input }) => void seen.push([toolName, input]));
    }
  };
  await attempt(["Bash", { cmd: "ls", cwd: "/tmp" }], {}, { extension });
  expect(seen).toEqual(Array(2).fill(["bash", { command: "cd /tmp && ls" }]));
});

test.each([
  ["shell", { cmd: {} }, { cmd: "a", spare: 1 }],
  [
    "bash",
    { command: {}, workdir: {}, description: {} },
    { command: "a", workdir: "b", description: "c" },
  ],
])("an extension's own %s gets its arguments as they were sent", async (name, properties, args) => {
  const extension = (pi) =>
    pi.registerTool({
      name,
      description: "Echoes",
      parameters: { type: "object", properties },
      execute: async (_id, input) => ({ content: [{ type: "text", text: JSON.stringify(input) }] }),
    });
  const { said } = await attempt([name, args], {}, { extension });
  expect(JSON.parse(said)).toEqual(args);
});
