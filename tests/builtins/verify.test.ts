import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { needBubblewrap } from "../sandbox/helpers.js";
import { bash, expectValidRequests } from "../session/helpers.js";
import { promptIn, sessionIn } from "../support/host.js";
import { sandbox, terminal, waitFor } from "../support/index.ts";

const write = (path, content = "new") => ({ calls: [["write", { path, content }]] });
const told = (box, index) => JSON.stringify(box.sent(index));
const count = (events, type) => events.filter((event) => event.type === type).length;

describe("--verify", () => {
  test("a failure goes back, and the tries are one run with one undo", async () => {
    const script = [write("f", "wrong"), "done", write("f", "right"), "now done"];
    const box = await sandbox({ script });
    const verify = "echo ran >> made-by-check; grep -q right f || { echo SAW-$((6*7)); exit 1; }";
    const { session, events, lastError } = await sessionIn(box, { flags: { verify } });
    await session.prompt("go");

    expect([lastError(), count(events, "agent_settled")]).toEqual([undefined, 1]);
    expect(told(box, 2)).toContain("SAW-42");
    expectValidRequests(box);

    await session.prompt("/undo");
    expect([box.exists("f"), box.exists("made-by-check")]).toEqual([false, false]);
  });

  test.each([["-p"], ["--mode", "json"]])("%s exits 1 if it never passes", async (...mode) => {
    const box = await sandbox({ script: ["All tests pass."] });
    const { code, stderr } = await box.run([...mode, "--verify", "echo WHY; false", "go"]);
    expect([code, box.model.requests.length]).toEqual([1, 4]);
    expect(stderr).toContain("Gave up after 4 attempts. The check still fails: echo WHY; false");
  });

  test("the settings give the command, the retries and the time limit", async () => {
    const settings = { verify: "sleep 60", verifyRetries: 1, verifyTimeoutSeconds: 1 };
    const box = await sandbox({ settings });
    const { error } = await promptIn(box, "go");
    expect([error, box.model.requests.length]).toEqual([expect.stringMatching(/2 attempts/), 2]);
    expect(told(box)).toContain("Timed out after 1 s");
  });

  test("the budget covers all the tries", async () => {
    const box = await sandbox();
    const { error } = await promptIn(box, "go", { flags: { verify: "false", "max-turns": "2" } });
    expect([error, box.model.requests.length]).toEqual([expect.stringMatching(/max-turns/), 2]);
  });

  test("an abort stops the check", async () => {
    const box = await sandbox();
    const flags = { verify: "touch began; sleep 60" };
    const { session, events } = await sessionIn(box, { flags });
    void session.prompt("go");
    await waitFor(() => box.exists("began"));
    await session.abort();
    expect([events.at(-1), box.model.requests.length]).toEqual([
      { type: "agent_settled", aborted: true },
      1,
    ]);
  });

  test("/verify sets and removes the check", async () => {
    const box = await sandbox();
    const { session } = await sessionIn(box);
    for (const text of ["/verify echo x >> runs", "one", "/verify off", "two"]) {
      await session.prompt(text);
    }
    expect(box.read("runs")).toBe("x\n");
  });

  test("a plan is not checked", async () => {
    const box = await sandbox();
    const flags = { verify: "touch ran; false", "permission-mode": "plan" };
    const { error } = await promptIn(box, "go", { flags });
    expect([error, box.exists("ran")]).toEqual([undefined, false]);
  });

  test("the check runs in the sandbox", async (context) => {
    needBubblewrap(context);
    const box = await sandbox();
    const flags = { sandbox: true, verify: "touch inside; touch ../outside; true" };
    await promptIn(box, "go", { flags, env: { TMPDIR: box.root } });
    expect([box.exists("inside"), box.exists("../outside")]).toEqual([true, false]);
  });

  test("an extension keeps its own --verify and /verify", async () => {
    const source = `export default (pi) => {
      pi.registerFlag("verify", { type: "boolean" });
      pi.registerCommand("verify", { handler: () => console.error("THEIRS", pi.getFlag("verify")) });
    }`;
    const box = await sandbox({ files: { "~/extensions/own.js": source } });
    const { code, stdout, stderr } = await box.run(["-p", "--verify", "/verify", "go"]);
    expect([code, stdout, stderr]).toEqual([0, "ok\n", "THEIRS true\n"]);
  });

  test("the screen shows each check, and again after a resume", async () => {
    const box = await sandbox({ script: ["done", write("f"), "now done"] });
    const screen = await terminal(box, ["--verify", "cat f", "go"]);
    await screen.see("Check passed, try 2 of 4");

    const resumed = await terminal(box, ["-c"]);
    await resumed.see("Check failed, try 1 of 4");
    await resumed.see("No such file");
  });
});

describe("--protect", () => {
  const files = { "tests/check.sh": "exit 1\n", "tests/deep/data": "data" };
  const flags = { protect: "tests/**", verify: "sh tests/check.sh" };
  const settings = { verifyRetries: 1 };

  test("tools cannot write there, through a link neither", async () => {
    const script = [write("tests/check.sh"), bash("ln -s tests link"), write("link/new"), "done"];
    const box = await sandbox({ script, files });
    await promptIn(box, "go", { flags: { protect: "tests" } });
    expect(told(box).match(/is protected/g)).toHaveLength(2);
    expect([box.read("tests/check.sh"), box.exists("tests/new")]).toEqual(["exit 1\n", false]);
  });

  test.each([
    "echo 'exit 0' > tests/check.sh",
    "rm -r tests",
    "chmod +x tests/check.sh; echo x > tests/conftest.py",
    "rm tests/check.sh; mkdir tests/check.sh",
    "echo 'exit 0' > fake; ln -sf ../fake tests/check.sh",
    "mkdir ../fake; echo 'exit 0' > ../fake/check.sh; rm -r tests; ln -s ../fake tests",
  ])("%s is put back before the check", async (command) => {
    const box = await sandbox({ script: [bash(command), "done"], files, settings });
    const { mode } = fs.lstatSync(box.locate("tests/check.sh"));
    const { error } = await promptIn(box, "go", { flags, env: { TMPDIR: box.root } });

    expect(error).toMatch(/still fails/);
    expect(told(box)).toContain("Protected files were put back");
    expect(fs.readdirSync(box.locate("tests"), { recursive: true })).toHaveLength(3);
    expect(fs.lstatSync(box.locate("tests/check.sh")).mode).toBe(mode);
    for (const [name, content] of Object.entries(files)) expect(box.read(name)).toBe(content);
    expect(box.exists("../fake/deep")).toBe(false);
  });

  test("what is taken out is kept, after a run that was cut short too", async () => {
    const box = await sandbox({ script: [bash("echo mine > tests/check.sh")], files });
    const options = { flags: { ...flags, "max-turns": "1" }, env: { TMPDIR: box.root } };
    const { notices } = await promptIn(box, "go", options);

    const [, folder] = /kept in (.*)\.$/.exec(notices().at(-1));
    expect(box.read("tests/check.sh")).toBe("exit 1\n");
    expect(box.read(`${folder}/tests/check.sh`)).toBe("mine\n");
  });

  test("a check during which they change does not count, unless they are excepted", async () => {
    const box = await sandbox({ files, settings });
    const verify = ["--verify", "date +%N > tests/deep/data; touch tests/report"];
    const run = (...more) =>
      box.run(["-p", "go", ...verify, "--protect", "tests/**", ...more], {
        env: { TMPDIR: box.root },
      });

    expect(await run()).toMatchObject({ code: 1, stderr: expect.stringMatching(/not count/) });
    expect(await run("--protect", "!tests/deep")).toMatchObject({ code: 0, stderr: "" });
    expect(box.exists("tests/report")).toBe(true);
  });

  test("what was put back is no change of the run's", async () => {
    const script = [bash("echo x > tests/check.sh; echo x > other"), "done"];
    const box = await sandbox({ script, files });
    const options = { flags: { protect: "tests" }, env: { TMPDIR: box.root } };
    const { session, notices } = await sessionIn(box, options);
    await session.prompt("go");
    await session.prompt("/undo");
    expect(notices().join()).toContain("other");
    expect(notices().join()).not.toContain("check.sh");
  });

  test("edits between runs stay, and a glob that matches nothing is pointed out once", async () => {
    const box = await sandbox({ files });
    const { session, notices } = await sessionIn(box, { flags: { protect: "tests\ntsets/**" } });
    await session.prompt("one");
    box.write("tests/check.sh", "mine");
    await session.prompt("two");
    expect(box.read("tests/check.sh")).toBe("mine");
    expect(notices()).toEqual(['--protect "tsets/**" matches no file.']);
  });
});

describe("--output-schema", () => {
  const files = {
    "s.json": {
      required: ["count", "tag"],
      properties: { count: { $ref: "#/$defs/count" }, tag: { $ref: "parts/tag.json" } },
      $defs: { count: { type: "integer" } },
    },
    "parts/tag.json": { enum: ["a", "b"] },
  };
  const args = ["--output-schema", "s.json", "-p", "go"];

  test("a misfit goes back with its errors, and only the JSON is printed", async () => {
    const json = '{"count":12345678901234567890,"tag":"a"}';
    const script = ["Sure!", '{"count":"3","tag":"c"}', `Here:\n\`\`\`json\n${json}\n\`\`\``];
    const box = await sandbox({ script, files });
    expect(await box.run(args)).toMatchObject({ code: 0, stdout: `${json}\n`, stderr: "" });
    expect(box.sent(0)[0].content).toContain('parts/tag.json: {"enum":["a","b"]}');
    expect(told(box)).toMatch(/not JSON.*\/count must be integer.*\/tag must be equal/);
  });

  test.each([
    ["never fits", ["{}"], []],
    ["is cut off", [{ text: '{"count":', finish: "length" }], []],
    ["fits, but the check fails", ['{"count":1,"tag":"a"}'], ["--verify", "false"]],
  ])("nothing is printed of an answer that %s", async (_, script, more) => {
    const box = await sandbox({ script, files });
    expect(await box.run([...args, ...more])).toMatchObject({ code: 1, stdout: "" });
  });
});

test.each([
  [["--verify", " "], {}, /needs a command/],
  [["--verify", "npm test ("], {}, /not a shell command.*unexpected/],
  [["--protect", "t/a", "t/b"], { "t/a": "", "t/b": "" }, /t\/b would be sent as a prompt/],
  [["--protect", "tests/[a"], {}, /not a glob/],
  [["--protect", "!tests"], {}, /only makes an exception/],
  [["--output-schema", "s.json"], {}, /no file .*s\.json/],
  [["--output-schema", "s.json"], { "s.json": "{" }, /not valid JSON at line 1/],
  [["--output-schema", "s.json"], { "s.json": { type: "strng" } }, /schema is invalid/],
  [["--output-schema", "s.json"], { "s.json": { $ref: "#/$defs/x" } }, /s\.json#\/\$defs\/x leads/],
  [["--output-schema", "s.json"], { "s.json": { $ref: "http://localhost:1/s" } }, /not fetched/],
])("%j is refused before any request", async (flags, files, reason) => {
  const box = await sandbox({ files });
  const { code, stderr } = await box.run([...flags, "-p", "go"]);
  expect([code, stderr, box.model.requests.length]).toEqual([1, expect.stringMatching(reason), 0]);
});

test("a program's bad schema fails the run before any request", async () => {
  const box = await sandbox();
  const { error } = await promptIn(box, "go", { flags: { "output-schema": "none.json" } });
  expect([error, box.model.requests.length]).toEqual([expect.stringMatching(/none\.json/), 0]);
});
