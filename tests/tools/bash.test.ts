import fs from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { bash, isRunning, saidBy } from "../session/helpers.js";
import { sandbox, waitFor } from "../support/index.ts";
import { numbered, peakMemory, workshop } from "./helpers.js";

const WITH_CHILD = "sleep 60 & echo $! > pid";
const childOf = (box) => waitFor(() => box.exists("pid") && Number(box.read("pid")));

test.each([
  ["echo out; sleep 0.05; echo err >&2", "out\nerr\n", false],
  ["cat", "(no output)", false],
  ["printf '\\033[31mred\\033[0m'", "red", false],
  ["printf '\\346\\227'; sleep 0.05; printf '\\245'", "日", false],
  ["echo no; exit 3", "no\n\n[Exit status 3.]", true],
  ["kill -TERM $$", "[Exit status 143.]", true],
])("bash runs %s", async (command, text, isError) => {
  expect(await (await workshop()).use("bash", { command })).toMatchObject({ text, isError });
});

test("a command too long for the system is refused with a way out", async () => {
  const command = `: ${"x".repeat(200_000)}`;
  await expect((await workshop()).use("bash", { command })).rejects.toThrow(/Write it to a file/);
});

test("long output keeps its start and its end, and names a private file with all of it", async () => {
  const { text, details } = await (await workshop()).use("bash", { command: "seq 100000" });
  onTestFinished(() => fs.rmSync(details.fullOutputPath));
  const note = `[This is the start and the end of 100000 lines. The full output is in ${details.fullOutputPath}.]`;
  const gap = "[… The middle of the output is left out …]\n";
  expect(text).toBe(`${numbered(1, 500)}${gap}${numbered(98_501, 100_000)}\n${note}`);
  expect(details.truncation).toMatchObject({
    truncatedBy: "lines",
    totalLines: 100_000,
    outputLines: 2000,
  });
  expect(fs.readFileSync(details.fullOutputPath, "utf8")).toBe(numbered(1, 100_000));
  expect(fs.statSync(details.fullOutputPath).mode & 0o777).toBe(0o600);
});

test("200 MB of output takes bounded memory", async () => {
  const command = "seq -f %0999g 200000";
  const { megabytes, text } = await peakMemory(["bash", { command }]);
  expect(text).toContain("the end of 200000 lines");
  expect(megabytes).toBeLessThan(200);
});

test.each([
  ["a timeout", 1, "so far\n\n[Timed out after 1 s.]"],
  ["an abort", undefined, "so far\n\n[Aborted.]"],
])("%s ends a command with its children, and keeps the output", async (_, timeout, text) => {
  const box = await workshop();
  const controller = new AbortController();
  const onUpdate = ({ content }) => !timeout && content[0] && controller.abort();
  const input = { command: `${WITH_CHILD}; echo so far; wait`, timeout };
  expect(await box.use("bash", input, controller.signal, onUpdate)).toMatchObject({
    text,
    isError: true,
  });
  const pid = await childOf(box);
  await waitFor(() => !isRunning(pid));
});

test.each([
  ["SIGINT", 130],
  ["SIGTERM", 143],
  ["SIGHUP", 129],
])("%s ends the program with status %i, and what its tools started", async (signal, code) => {
  const box = await sandbox({ script: [bash(`${WITH_CHILD}; wait`)] });
  const running = box.start(["-p", "go"]);
  running.child.stdin.end();
  const pid = await childOf(box);
  running.child.kill(signal);
  expect(await running.exited).toMatchObject({ code, stdout: "", stderr: "" });
  await waitFor(() => !isRunning(pid));
});

test("a background child holds nothing up, serves later commands, and ends with the program", async () => {
  const box = await sandbox({
    script: [bash(WITH_CHILD), bash("kill -0 $(cat pid) && echo alive"), "ok"],
  });
  await box.run(["-p", "go"]);
  expect(saidBy("tool", box.sent())).toEqual(["(no output)", "alive\n"]);
  const pid = await childOf(box);
  await waitFor(() => !isRunning(pid));
});

test("the model's commands see the session as it is now, and the user's do not", async () => {
  const command =
    "echo $AI_AGENT $PI_CODING_AGENT $PI_SESSION_ID $PI_SESSION_FILE $PI_PROVIDER $PI_MODEL $PI_REASONING_LEVEL";
  const box = await sandbox({ script: [bash(command), "ok", bash(command), "ok"] });
  const rpc = box.rpc([], { env: { PI_MODEL: "from-an-outer-agent" } });
  await rpc.prompt("one");
  await rpc.call("cycle_model");
  await rpc.prompt("two");
  const { sessionId, sessionFile } = (await rpc.call("get_state")).data;
  const start = `pi true ${sessionId} ${sessionFile} local`;
  expect(saidBy("tool", box.sent())).toEqual([`${start} one medium\n`, `${start} two off\n`]);
  expect((await rpc.call("bash", { command })).data.output).toBe("pi true\n");
});

test("folded output names its log, and programs get it as it was printed", async () => {
  const command = "yes warning | head -n 50";
  const { text, details, structuredContent } = await (await workshop()).use("bash", { command });
  onTestFinished(() => fs.rmSync(details.fullOutputPath));

  const note = `[The full output is in ${details.fullOutputPath}.]`;
  expect(text).toBe(`warning\n[That line came 50 times in a row.]\n\n${note}`);
  expect(fs.readFileSync(details.fullOutputPath, "utf8")).toBe("warning\n".repeat(50));
  expect(structuredContent.output).toBe("warning\n".repeat(50));
});

test("git opens none of the user's editors, but does obey the command's own", async () => {
  for (const name of ["EDITOR", "VISUAL", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR", "PAGER"]) {
    vi.stubEnv(name, "touch opened; :");
  }
  const command = `set -e; git init -q; git config user.name a; git config user.email a@example.com
    git config core.editor 'touch opened; :'; git config sequence.editor 'touch opened; :'
    git commit -q --allow-empty -m one; git commit -q --allow-empty --amend; git rebase -qi --root
    git -c core.editor='echo two >' commit -q --allow-empty --amend
    $EDITOR file; git log --format=%s | $PAGER`;
  const box = await workshop();
  expect((await box.use("bash", { command })).text).toBe("two\n");
  expect(box.exists("opened")).toBe(false);
});

test("a bash tool outside a session refuses to run in the background", async () => {
  const input = { command: "true", background: true };
  await expect((await workshop()).use("bash", input)).rejects.toThrow(/no background jobs/);
});
