import { expect, test } from "vitest";
import { bash, saidBy } from "../session/helpers.js";
import { promptIn, sessionIn, startSession } from "../support/host.js";
import { sandbox } from "../support/index.ts";

const flags = { "permission-mode": "plan" };
const write = (path) => ({ calls: [["write", { path, content: "" }]] });
const PLAN = "1. Write late.";

test("nothing changes until the plan is accepted, and then the earlier mode holds", async () => {
  const { box, session, questions } = await startSession(
    {
      script: [
        bash("cat f"),
        bash("sed -i d f"),
        write("early"),
        bash("cat .env"),
        PLAN,
        write("late"),
        "done",
      ],
      files: { f: "text", ".env": "KEY" },
      settings: {
        permissions: {
          mode: "ask",
          allow: ["write", "bash(sed *)"],
          ask: ["write(late)"],
          deny: ["read(.env)"],
        },
      },
    },
    { flags, answers: [/^Go ahead$/, /once/] },
  );
  await session.prompt("go");

  expect(saidBy("tool", box.sent()).slice(0, 4)).toEqual([
    expect.stringMatching(/^text/),
    expect.stringContaining("it changes files, and plan mode is on"),
    expect.stringContaining("plan mode is on"),
    expect.stringContaining("read(.env)"),
  ]);
  expect(questions[0].options).toEqual([
    "Go ahead",
    expect.stringContaining("fresh"),
    "Edit the plan",
    "Keep planning",
  ]);
  expect([box.read("f"), box.exists("early"), box.exists("late")]).toEqual(["text", false, true]);
});

test("entering and leaving only add to the end of the request", async () => {
  const { box, session } = await startSession({ script: ["a", PLAN, "c"] }, { answers: [/Keep/] });
  const requests = [];
  for (const prompts of [["one"], ["/plan", "two"], ["/plan", "three"]]) {
    for (const prompt of prompts) await session.prompt(prompt);
    requests.push(box.model.requests.at(-1).body);
  }

  const [before, during, after] = requests;
  expect(JSON.stringify(during.messages.at(-1))).toContain("Plan mode is on");
  expect(JSON.stringify(after.messages.at(-1))).toContain("Plan mode is off");
  for (const [earlier, later] of [
    [before, during],
    [during, after],
  ]) {
    expect(later.messages.slice(0, earlier.messages.length)).toEqual(earlier.messages);
    expect(later.tools).toEqual(earlier.tools);
  }
});

test("a fresh context holds the requests and the edited plan, and nothing else", async () => {
  const answers = [/Keep/, /Edit/, ({ prefill }) => `${prefill} EDITED`, /fresh/];
  const { box, session } = await startSession(
    { script: ["old answer", bash("echo FINDING"), "first draft", PLAN, "done"] },
    { answers },
  );
  for (const prompt of ["old topic", "/plan", "REQUEST", "CORRECTION"])
    await session.prompt(prompt);

  const sent = JSON.stringify(box.sent());
  expect(sent).toMatch(/REQUEST.*CORRECTION.*Write late\. EDITED.*Carry it out/);
  expect(sent.match(/EDITED/g)).toHaveLength(1);
  expect(sent).not.toMatch(/old topic|old answer|FINDING|first draft|Plan mode is on/);
  expect(session.getLastAssistantText()).toBe("done");
});

test("with nobody to ask the plan is the answer, and the mode lasts until a flag names another", async () => {
  const box = await sandbox({ script: [PLAN, write("a"), "no", write("b"), "done"] });
  expect((await promptIn(box, "go", { flags })).answer).toBe(PLAN);

  await promptIn(box, "more", { resume: true });
  await promptIn(box, "go ahead", { resume: true, flags: { "permission-mode": "allow" } });
  expect([box.exists("a"), box.exists("b")]).toEqual([false, true]);
});

test("an edited plan reaches the model, and read-only mode is pointed out", async () => {
  const { box, session, questions } = await startSession(
    { script: [PLAN, "done"], settings: { permissions: { mode: "read-only" } } },
    { flags, answers: [/Edit/, () => "1. MINE", /^Go ahead$/] },
  );
  await session.prompt("go");

  expect(JSON.stringify(questions[0])).toContain("returns to read-only mode");
  expect(JSON.stringify(box.sent())).toMatch(/Write late.*1\. MINE.*Carry it out/);
});

test("a template called plan wins", async () => {
  const { box, session } = await startSession({ files: { "~/prompts/plan.md": "MINE $1" } });
  await session.prompt("/plan a");
  expect(saidBy("user", box.sent())).toEqual(["MINE a"]);
});

test("/plan with a task sends it, in print mode too", async () => {
  const box = await sandbox({ script: [PLAN] });
  const { stdout, stderr } = await box.run(["-p", "/plan add a cache"]);

  expect([stdout, stderr]).toEqual([`${PLAN}\n`, ""]);
  expect(JSON.stringify(box.sent())).toMatch(/add a cache.*Plan mode is on/);
});

test("an extension's own command and flag win", async () => {
  const heard = [];
  function extension(pi) {
    pi.registerFlag("permission-mode", { type: "string" });
    pi.registerCommand("plan", { handler: () => heard.push(pi.getFlag("permission-mode")) });
  }
  const box = await sandbox({ script: [write("a"), "done"] });
  const { session, notices } = await sessionIn(box, { extension, flags });
  await session.prompt("/plan");
  await session.prompt("go");

  const names = session.getCommands().map(({ name }) => name);
  expect(names.filter((name) => name.startsWith("plan"))).toEqual(["plan"]);
  expect([heard, box.exists("a"), notices()]).toEqual([["plan"], true, []]);
});

test("a mistyped mode is refused, unless an extension owns the flag", async () => {
  const theirs = 'export default (pi) => pi.registerFlag("permission-mode", { type: "string" });';
  const box = await sandbox({ files: { "theirs.ts": theirs } });
  const args = ["-p", "--permission-mode", "plna", "go"];

  const { code, stderr } = await box.run(args);
  expect([code, stderr]).toEqual([1, expect.stringContaining("Use allow, ask, read-only, plan.")]);
  expect((await box.run(["-e", "theirs.ts", ...args])).code).toBe(0);
});
