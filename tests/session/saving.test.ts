import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { SessionManager } from "../../src/session/log/manager.ts";
import { sessionIn, startSession } from "../support/host.js";
import { jsonLines, sandbox, waitFor } from "../support/index.ts";
import { bash, expectValidRequests, isSummary, requestFault, saidBy } from "./helpers.js";

const asked = (file) => saidBy("user", SessionManager.open(file).getContext().messages);

test("a session is private, in pi's place and format, and begins only with a prompt", async () => {
  const { box, session } = await startSession();
  expect(box.sessionFiles()).toEqual([]);
  await session.prompt("hi");
  const [file] = box.sessionFiles();
  expect(path.basename(path.dirname(file))).toBe(`--${box.cwd.slice(1).replaceAll("/", "-")}--`);
  expect([file, path.dirname(file)].map((name) => fs.statSync(name).mode & 0o777)).toEqual([
    0o600, 0o700,
  ]);
  const [header, ...entries] = jsonLines(box.read(file));
  expect(header).toMatchObject({
    type: "session",
    version: 3,
    id: session.sessionId,
    cwd: box.cwd,
  });
  expect(entries.map((entry) => entry.message?.role ?? entry.type)).toEqual([
    ...["model_change", "thinking_level_change", "system", "user", "assistant"],
  ]);
  expect(entries.map(({ parentId }) => parentId)).toEqual([
    null,
    ...entries.slice(0, -1).map(({ id }) => id),
  ]);
});

test("a real session that is cut at any byte resumes with every whole line and a valid request", async () => {
  const twoCalls = {
    thinking: "Hmm 🤔",
    calls: [...bash("echo 日本語 🙂").calls, ["read", { path: "missing" }]],
  };
  const turns = [
    twoCalls,
    { text: "broken", end: "drop" },
    "first 🎉",
    twoCalls,
    "second",
    twoCalls,
    "third",
  ];
  const { box, session } = await startSession({
    script: (body) => (isSummary(body) ? "NOTES" : (turns.shift() ?? "resumed")),
    settings: { compaction: { keepRecentTokens: 40 } },
  });
  for (const text of ["one 👋", "two é"]) await session.prompt(text);
  await session.compact();
  await session.prompt("three");
  const whole = fs.readFileSync(session.sessionFile);
  const lineEnds = [...whole.keys()].filter((at) => whole[at] === 0x0a);
  const inCharacters = [...whole.keys()].filter((at) => whole[at] === 0x9f);
  const cuts = [
    0,
    9,
    ...lineEnds,
    ...inCharacters,
    ...fc.sample(fc.noBias(fc.nat(whole.length)), { seed: 4, numRuns: 50 }),
  ];

  for (const cut of cuts) {
    const file = box.locate(`cut-${cut}.jsonl`);
    fs.writeFileSync(file, whole.subarray(0, cut));
    const resumed = await sessionIn(box, {
      sessionManager: SessionManager.open(file, undefined, box.cwd),
    });
    await resumed.session.prompt("go on");
    expect(requestFault(box.sent()), `cut at ${cut}`).toBeUndefined();
    const intact = jsonLines(
      whole.toString("utf8", 0, lineEnds.findLast((end) => end <= cut) ?? 0),
    ).slice(1);
    const branch = SessionManager.open(file).getBranch();
    expect(branch.slice(0, intact.length), `cut at ${cut}`).toEqual(intact);
    expect(branch.at(-1).message.content).toEqual([{ type: "text", text: "resumed" }]);
  }
});

test("after kill -9 in the middle of a call, the call is answered as interrupted", async () => {
  const box = await sandbox({ script: [bash("kill -9 $PPID"), "ok"] });
  expect((await box.run(["-p", "first"])).signal).toBe("SIGKILL");
  expect((await box.run(["-c", "-p", "second"])).stdout).toBe("ok\n");
  expect(saidBy("tool", box.sent())).toEqual([expect.stringContaining("interrupted")]);
  expectValidRequests(box);
});

describe("when the session cannot be written", () => {
  test("the answer is still printed, the user is told, and the file holds only whole lines", async () => {
    const answer = "long ".repeat(20_000);
    const box = await sandbox({ script: [{ text: answer, size: 50_000 }] });
    // A limit on the size of files takes part of a write and refuses the rest, as a full disk does.
    const done = await box.run(["-p", "hi"], {
      wrapper: ["bash", "-c", 'ulimit -f 32; exec "$@"', "bash"],
    });
    expect(done).toMatchObject({
      code: 0,
      stdout: `${answer}\n`,
      stderr: expect.stringMatching(/is not saved to/),
    });
    expect(jsonLines(box.read(box.sessionFiles()[0])).at(-1).message.role).toBe("user");
  });

  test("saving catches up by itself", async () => {
    const { box, session, notices } = await startSession();
    await session.prompt("before");
    const folder = path.dirname(session.sessionFile);
    fs.renameSync(folder, `${folder}.away`);
    box.write(folder, "in the way");
    for (const text of ["during", "still"]) await session.prompt(text);
    fs.rmSync(folder);
    fs.renameSync(`${folder}.away`, folder);
    await waitFor(() => notices().length > 1);
    expect(notices()).toEqual([
      expect.stringMatching(/not saved/),
      expect.stringMatching(/saved again/),
    ]);
    expect(asked(session.sessionFile)).toEqual(["before", "during", "still"]);
  });

  test("a file that was deleted is written again, whole", async () => {
    const { session } = await startSession();
    await session.prompt("before");
    fs.rmSync(session.sessionFile);
    await session.prompt("after");
    expect(asked(session.sessionFile)).toEqual(["before", "after"]);
  });
});

test.each([
  ["an existing file", ["shared"]],
  ["a new path", []],
])("two processes on %s are noticed, and both conversations are kept", async (_, shared) => {
  const box = await sandbox();
  const args = ["--session", "./s.jsonl"];
  for (const text of shared) await box.run([...args, "-p", text]);
  const late = box.rpc(args);
  await late.call("get_state");
  await box.run([...args, "-p", "early"]);
  await late.prompt("late");
  const { sessionFile } = (await late.call("get_state")).data;
  expect(await late.next(({ method }) => method === "notify")).toMatchObject({
    message: expect.stringMatching(/Another process.*Both conversations are kept/),
  });
  expect([asked(box.locate("s.jsonl")), asked(sessionFile)]).toEqual([
    [...shared, "early"],
    [...shared, "late"],
  ]);
});

test("a rename from elsewhere is no reason to leave the file", async () => {
  const { session, notices } = await startSession();
  await session.prompt("one");
  SessionManager.open(session.sessionFile).appendSessionInfo("renamed");
  await session.prompt("two");
  expect([notices(), asked(session.sessionFile)]).toEqual([[], ["one", "two"]]);
  expect(SessionManager.open(session.sessionFile).getSessionName()).toBe("renamed");
});
