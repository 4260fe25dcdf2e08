import { expect, test } from "vitest";
import { bash } from "../session/helpers.js";
import { KEYS, sandbox, terminal } from "../support/index.ts";

const WAIT = "until [ -e go ]; do sleep 0.02; done";
const inShell = (line) => ["bash", "-c", line, "bash"];

test("the line names the running call, and only the answer is left", async () => {
  const box = await sandbox({ script: [bash(WAIT), "Done."] });
  const tty = await terminal(box, ["-p", "go"], { ready: `bash ${WAIT}` });
  expect(tty.everything().trim()).toMatch(/^\S \d:\d\d · bash until[^\n]*done$/);
  // At the top of a tmux pane, this would fill the history with copies of the line.
  expect(tty.output).not.toContain("\r\x1b[J");

  box.write("go", "");
  expect(await tty.exited).toBe(0);
  expect(tty.everything().trim()).toBe("Done.");
});

test("a redirected stdout gets only the answer", async () => {
  const box = await sandbox({ script: [bash(WAIT), "Done."] });
  const tty = await terminal(box, ["-p", "go"], { ready: WAIT, wrapper: inShell('"$@" >out') });

  box.write("go", "");
  await tty.exited;
  expect([box.read("out"), tty.everything().trim()]).toEqual(["Done.\n", ""]);
});

test("a command stays text, on one row, and Ctrl+C leaves nothing of it", async () => {
  const box = await sandbox({ script: [bash(`# \x1b[2J\n# ${"寬".repeat(60)}\n${WAIT}`)] });
  const tty = await terminal(box, ["-p", "go"], { ready: "…", cols: 40 });
  expect(tty.everything().trim()).toMatch(/^[^\n]*bash # ␛\[2J # 寬+…$/);

  tty.type(KEYS.ctrl("c"));
  expect(await tty.exited).toBe(130);
  expect(tty.everything().trim()).toBe("");
});

test("what an extension prints meanwhile is kept whole", async () => {
  const extension = `export default (pi) => pi.on("tool_result", async () => {
    console.log("from stdout");
    process.stderr.write("one ");
    await new Promise((resolve) => setTimeout(resolve, 300));
    process.stderr.write(Buffer.from("line\\n"));
  });`;
  const box = await sandbox({ script: [bash(WAIT), "Done."], files: { "e.js": extension } });
  const tty = await terminal(box, ["-e", "./e.js", "-p", "go"], { ready: WAIT });

  box.write("go", "");
  await tty.exited;
  expect(tty.everything().trim()).toBe("from stdout\none line\nDone.");
});

test("a retry is shown with its reason", async () => {
  const box = await sandbox({
    script: [{ status: 503, error: "overloaded" }],
    settings: { retry: { baseDelayMs: 30_000 } },
  });
  const tty = await terminal(box, ["-p", "go"], { ready: "Retry" });
  expect(tty.screen()).toMatch(/Retry 1 of \d+: .*overloaded/);
});

test.each([
  ["in JSON mode", ["--mode", "json"], {}],
  ["on a dumb terminal", ["-p"], { env: { TERM: "dumb" } }],
  ["in the background", ["-p"], { wrapper: inShell('set -m; "$@" </dev/null & wait') }],
])("nothing is drawn %s", async (_, args, options) => {
  const box = await sandbox({ script: [bash("sleep 0.5"), "Done."] });
  const tty = await terminal(box, [...args, "go"], { ready: "", ...options });
  await tty.exited;
  expect(tty.output).toContain("Done.");
  expect(tty.output).not.toContain("\x1b[J");
});
