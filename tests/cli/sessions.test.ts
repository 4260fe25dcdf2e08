import fs from "node:fs";
import { expect, test } from "vitest";
import { rounds, saidBy, sessionText } from "../session/helpers.js";
import { jsonLines, sandbox } from "../support/index.ts";

test("-c, --session, --session-id and --fork each find their session", async () => {
  const box = await sandbox();
  const steps = [
    [["-c"], ["a"]],
    [["-c"], ["a", "b"]],
    [["--session-id", "job-1"], ["c"]],
    [
      ["--session-id", "job-1"],
      ["c", "d"],
    ],
    [
      ["--fork", "job", "--session-id", "job-2"],
      ["c", "d", "e"],
    ],
    [
      ["--session", "job-1"],
      ["c", "d", "f"],
    ],
    [["--no-session"], ["g"]],
    [["-c"], ["c", "d", "f", "h"]],
  ];
  for (const [flags, asked] of steps) {
    expect((await box.run([...flags, "-p", asked.at(-1)])).stderr).toBe("");
    expect(saidBy("user", box.sent())).toEqual(asked);
  }
  expect(box.sessionFiles()).toHaveLength(3);
  expect((await box.run(["--session", "job", "-p", "x"])).stderr).toMatch(/Several sessions.*job-/);
});

test("a resumed session keeps its name, model and thinking level, in the folder that was chosen", async () => {
  const box = await sandbox({ settings: { defaultModel: "two" } });
  await box.run(["--session-dir", "logs", "--name", "audit", "--model", "one:high", "-p", "hi"]);
  const { data } = await box.rpc(["--session-dir", "logs", "-c"]).call("get_state");
  expect(data).toMatchObject({ sessionName: "audit", model: { id: "one" }, thinkingLevel: "high" });
  expect([fs.readdirSync(box.locate("logs")).length, box.sessionFiles()]).toEqual([1, []]);
});

test.each([
  [["--session", "nothing"], /No session id starts with "nothing"/],
  [["--session", "./notes.md"], /not a session file/],
  [["--fork", "./gone.jsonl"], /no session file at/],
  [["--session-id", "../up"], /cannot be a session id/],
  [["--resume"], /needs a terminal/],
])("%j is refused", async (flags, why) => {
  const box = await sandbox({ files: { "notes.md": "mine" } });
  expect(await box.run([...flags, "-p", "hi"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(why),
  });
  expect([box.model.requests, box.sessionFiles(), box.read("notes.md")]).toEqual([[], [], "mine"]);
});

test("a session whose directory is gone says so, and the way out works", async () => {
  const box = await sandbox({ files: { "s.jsonl": sessionText("/no/such/folder", rounds(1)) } });
  const { code, stderr } = await box.run(["--session", "s.jsonl", "-p", "hi"]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("/no/such/folder, no longer exists")]);
  await box.run(["--fork", /--fork (.*)/.exec(stderr)[1], "-p", "hi"]);
  expect(saidBy("user", box.sent())).toEqual(["ask 0", "hi"]);
  expect(jsonLines(box.read(box.sessionFiles()[0]))[0].cwd).toBe(box.cwd);
});

test("a damaged line is named on stderr, and the history around it is sent", async () => {
  const box = await sandbox();
  box.write("s.jsonl", sessionText(box.cwd, rounds(2)).replace('out 0"', "out"));
  expect((await box.run(["--session", "s.jsonl", "-p", "hi"])).stderr).toMatch(
    /s\.jsonl, line 4: damaged/,
  );
  expect(saidBy("assistant", box.sent()).filter(Boolean)).toEqual(["reply 0", "reply 1"]);
});

test("--export writes a private page, and never over the session", async () => {
  const content = sessionText("/elsewhere", rounds(1));
  const box = await sandbox({ files: { "s.jsonl": content } });
  expect((await box.run(["--export", "s.jsonl", "out.html"])).stdout).toContain(
    box.locate("out.html"),
  );
  expect(box.read("out.html")).toContain("reply 0");
  expect(fs.statSync(box.locate("out.html")).mode & 0o777).toBe(0o600);
  expect([(await box.run(["--export", "s.jsonl", "s.jsonl"])).code, box.read("s.jsonl")]).toEqual([
    1,
    content,
  ]);
});
