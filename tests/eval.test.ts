import { execFile } from "node:child_process";
import fs from "node:fs";
import { tmpdir, userInfo } from "node:os";
import path from "node:path";
import { expect, test, vi } from "vitest";
import { listTasks, missingProgram, runScript, setUp } from "../scripts/eval/tasks.js";
import { sandbox } from "./support/index.ts";

test.for(listTasks())("$name fails untouched, and passes when solved", async (task, context) => {
  // Tests have a home of their own, in which rustup would find no compiler.
  const rustup = path.join(userInfo().homedir, ".rustup");
  if (fs.existsSync(rustup)) vi.stubEnv("RUSTUP_HOME", rustup);

  const missing = missingProgram(task);
  context.skip(missing !== undefined, `needs ${missing}`);

  async function passes({ isSolved }) {
    const root = fs.mkdtempSync(path.join(tmpdir(), "pink-eval-"));
    context.onTestFinished(() => fs.rmSync(root, { recursive: true }));

    await setUp(task, root);
    if (isSolved) expect(await runScript(task, "solution", root)).toBe(true);
    return runScript(task, "check", root);
  }
  const outcomes = await Promise.all([passes({ isSolved: false }), passes({ isSolved: true })]);
  expect(outcomes).toEqual([false, true]);
});

async function evaluate(script, args, prepare = () => ({})) {
  const box = await sandbox({ script });
  const env = { ...box.env, TMPDIR: box.root, ...prepare(box) };
  return new Promise((resolve) => {
    execFile(process.execPath, ["scripts/eval.js", ...args], { env }, (error, stdout, stderr) =>
      resolve({ box, code: error?.code ?? 0, stdout: stdout.replace(/ +/g, " "), stderr }),
    );
  });
}

test("the report counts passes, turns, tool errors, tokens and cost, and names skips", async () => {
  const answer = ["write", { path: "answer.txt", content: "client-23\n" }];
  const script = [{ calls: [["read", { path: "absent" }], answer], promptTokens: 1000 }, "done"];
  const withBrokenSqlite = (box) => {
    box.write("bin/sqlite3", "exit 1");
    fs.chmodSync(box.locate("bin/sqlite3"), 0o755);
    return { PATH: `${box.locate("bin")}:${box.env.PATH}` };
  };

  const args = ["--model", "local/two", "--only", "^shell|^sql"];
  const { stdout, code } = await evaluate(script, args, withBrokenSqlite);

  expect(code).toBe(0);
  expect(stdout).toContain("| shell-log-search | pass | 2 | 1 | 1100 | 20 | 0.0011 |");
  expect(stdout).toContain("| Total | 1 of 2 | 3 | 1 | 1200 | 30 | 0.0013 |");
  expect(stdout).toContain("sql-report was skipped: it needs sqlite3.");
  const [, kept] = /shell-spaces failed.* in (.*)/.exec(stdout);
  expect(fs.readdirSync(kept)).toEqual(expect.arrayContaining(["check.log", "events.jsonl"]));
});

test("another agent is stopped at the time limit", async () => {
  const args = [
    "--model",
    "a/b",
    "--only",
    "spaces",
    "--agent",
    "sh -c 'sleep 60'",
    "--timeout",
    "1",
  ];
  const { stdout } = await evaluate([], args);
  expect(stdout).toMatch(/Total \| 0 of 1.*cut short: out of time/s);
});

test.each([
  [[], /Name a model/],
  [["--model", "local/two", "--only", "cobol"], /No task/],
  [["--model", "local/two"], /no score: .*bad key/],
  [["--model", "local/two", "--agent", "absent-agent"], /no score: .*absent-agent.*not found/],
])("%j gives a reason and no score", async (args, why) => {
  const { code, stdout, stderr } = await evaluate([{ status: 401, error: "bad key" }], args);
  expect([code, stdout.includes("Total"), stderr]).toEqual([1, false, expect.stringMatching(why)]);
});
