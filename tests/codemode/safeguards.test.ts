import path from "node:path";
import { expect, test } from "vitest";
import { needBubblewrap } from "../sandbox/helpers.js";
import { completed, scripting } from "./helpers.js";

/** A script that makes the calls, and returns how each one ended. */
function trying(...calls) {
  return `return (await Promise.allSettled([${calls}])).map((one) => one.status).join()`;
}
const write = (file) => `tools.write({ path: ${JSON.stringify(file)}, content: "new" })`;
const bash = (command) => `tools.bash({ command: ${JSON.stringify(command)} })`;
const read = (file) => `tools.read({ path: "${file}" })`;

test("deny rules hold for each call, however the tool is spelled", async () => {
  const { run, box } = await scripting({
    settings: { permissions: { deny: ["bash(rm *)", "read(.env)", "write(locked)"] } },
    files: { ".env": "secret", a: "a" },
  });

  const calls = [bash("rm a"), "tools.BASH({ command: 'rm a' })", read(".env"), write("locked")];
  expect(await run(trying(...calls, read("a")))).toBe(
    completed(`${"rejected,".repeat(4)}fulfilled`),
  );
  expect(box.exists("locked")).toBe(false);
});

test("a rule can forbid scripts themselves", async () => {
  const { run } = await scripting({ settings: { permissions: { deny: ["codemode"] } } });
  expect(await run("return 1")).toContain("blocked");
});

test("ask mode asks about each call in turn, and not about the script", async () => {
  const { run, box, questions } = await scripting(
    {},
    { flags: { "permission-mode": "ask" }, answers: [/^Allow once/, undefined] },
  );

  expect(await run(trying(write("a"), write("b")))).toBe(completed("fulfilled,rejected"));
  expect([box.exists("a"), box.exists("b"), questions.length]).toEqual([true, false, 2]);
});

test("a question is withdrawn when its script runs out of time", async () => {
  const { run, box, questions } = await scripting(
    {},
    { flags: { "permission-mode": "ask" }, answers: [() => new Promise(() => {})] },
  );

  expect(await run(`// @options: {"timeout_ms": 6000}\nawait ${write("a")}`)).toContain(
    "timeout_ms",
  );
  expect(questions[0].signal.aborted).toBe(true);
  expect(box.exists("a")).toBe(false);
});

test.each(["plan", "read-only"])("in %s mode a script reads and cannot write", async (mode) => {
  const { run, box } = await scripting(
    { files: { a: "a" } },
    { flags: { "permission-mode": mode } },
  );

  expect(await run(trying(read("a"), write("b"), bash("touch c")))).toBe(
    completed("fulfilled,rejected,rejected"),
  );
  expect([box.exists("b"), box.exists("c")]).toEqual([false, false]);
});

test("the sandbox holds a script's commands and file tools", async (context) => {
  needBubblewrap(context);
  const { run, box } = await scripting({}, { flags: { sandbox: true } });
  const outside = path.join(box.home, "outside");

  expect(await run(trying(write(outside), write("inside")))).toBe(completed("rejected,fulfilled"));
  await run(`await ${bash(`touch ${outside}; touch ran`)}`);
  expect([box.exists(outside), box.exists("ran")]).toEqual([false, true]);
});

test("undo takes back what a script did, though the script failed", async () => {
  const files = { a: "old", b: "old", c: "old" };
  const { run, box, session } = await scripting({ files }, { answers: [] });

  const calls = [write("a"), write("new"), bash("rm b"), bash("echo new > c")];
  await run(`await Promise.all([${calls}]); throw new Error("late")`);
  expect([box.read("a"), box.exists("b"), box.read("c")]).toEqual(["new", false, "new\n"]);

  await session.prompt("/undo");
  expect(["a", "b", "c"].map((name) => box.read(name))).toEqual(["old", "old", "old"]);
  expect(box.exists("new")).toBe(false);
});

test("a script gets a result as an extension has rewritten it", async () => {
  const content = [{ type: "text", text: "redacted" }];
  const extension = (pi) =>
    pi.on("tool_result", (event) => (event.parentToolCallId ? { content } : undefined));
  const { run } = await scripting({ files: { a: "secret" } }, { extension });

  expect(await run(`return [await ${read("a")}, (await ${bash("cat a")}).output]`)).toBe(
    completed('["redacted","redacted"]'),
  );
});
