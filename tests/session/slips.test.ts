// What the loop does about a model that slips, and about a small window.
import { describe, expect, test } from "vitest";
import { promptIn, startSession } from "../support/host.js";
import { sandbox } from "../support/index.ts";

const calls = (...list) => ({ calls: list });
const bash = (command) => ["bash", { command }];
const edit = (oldText, newText) => ["edit", { path: "f", edits: [{ oldText, newText }] }];
const read = (path) => ["read", { path }];
const textOf = ({ content }) => (typeof content === "string" ? content : JSON.stringify(content));
const sentAs = (box, role) =>
  box
    .sent()
    .filter((one) => one.role === role)
    .map(textOf);
const lines = (name, count) =>
  Array.from(
    { length: count },
    (_, n) => `export const ${name}${n + 1} = compute(${n}, options);\n`,
  ).join("");

test("a turn's calls take effect in the order written", async () => {
  const script = [
    calls(bash("sleep 0.2; echo one > f"), edit("one", "two"), read("f"), bash("cat f; rm f")),
    "ok",
  ];
  const box = await sandbox({ script });
  await promptIn(box, "go");
  expect(sentAs(box, "tool").slice(2)).toEqual([expect.stringContaining("two"), "two\n"]);
});

describe("a blank reply", () => {
  test.each([[""], [" \n"], [{ thinking: "Hm." }]])("%j is followed up", async (blank) => {
    const box = await sandbox({ script: [blank, "the answer"] });
    expect(await promptIn(box, "go")).toMatchObject({ answer: "the answer", error: undefined });
    expect(sentAs(box, "user").at(-1)).toContain("no text and no tool call");
  });

  test("whose thinking took the whole output limit is followed up", async () => {
    const box = await sandbox({ script: [{ thinking: "Hm.", finish: "length" }, "the answer"] });
    expect(await promptIn(box, "go")).toMatchObject({ answer: "the answer", error: undefined });
    expect(sentAs(box, "user").at(-1)).toContain("Think more briefly");
  });

  test("fails the run in the end", async () => {
    const box = await sandbox({ script: [""] });
    expect((await promptIn(box, "go")).error).toContain("4 empty replies");
    expect(box.model.requests).toHaveLength(4);
  });
});

describe("a repeated call", () => {
  const files = { f: "n=0;" };

  test("that fails alike is pointed out, and then stops the run", async () => {
    const failing = calls(bash("echo took 0.$RANDOM s; exit 1"), read("f"));
    const box = await sandbox({ script: [failing], files });
    expect((await promptIn(box, "go")).error).toContain("failed 6 times");
    const isTold = (index) => JSON.stringify(box.sent(index)).includes("failed 3 times");
    expect([box.model.requests.length, isTold(2), isTold(3)]).toEqual([6, false, true]);
  });

  const NOISE = [
    "duration_ms: 1.$RANDOM",
    "object at 0x7f00aa$RANDOM",
    "pid $$ (node:100$$)",
    "/tmp/tmp.$RANDOM/x",
    "2030-01-02T03_04_05_$RANDOM",
    "1234abcd-1234-abcd-1234-$(printf %012d $RANDOM)",
  ];
  const reordered = ["edit", { edits: [{ newText: "y", oldText: "x" }], path: "f" }];

  test.each([
    ["with other times, ids and addresses", () => calls(bash(`echo "${NOISE.join(" ")}"; exit 1`))],
    ["with its arguments in another order", (n) => calls(n % 2 ? edit("x", "y") : reordered)],
    ["between looks at the file", () => calls(bash("cat f"), edit("x", "y"))],
  ])("that fails %s is a loop", async (_, turn) => {
    const box = await sandbox({ script: (_, n) => (n < 6 ? turn(n) : "done"), files });
    expect((await promptIn(box, "go")).error).toContain("failed 6 times");
  });

  test.each([
    ["fails while it waits", () => calls(bash("sleep 0"), bash("exit 1"))],
    ["counts its progress", () => calls(bash("echo >> log; echo $(wc -l < log) of 9; exit 1"))],
    ["fails between edits", (n) => calls(bash("exit 1"), edit(`n=${n};`, `n=${n + 1};`))],
    ["fails in new ways", () => calls(bash("echo x >> log; cat log; exit 1"))],
    ["succeeds", () => calls(read("f"))],
  ])("that %s is no loop", async (_, turn) => {
    const box = await sandbox({ script: (_, n) => (n < 8 ? turn(n) : "done"), files });
    expect(await promptIn(box, "go")).toMatchObject({ answer: "done", error: undefined });
    expect(sentAs(box, "user")).toHaveLength(1);
  });
});

describe("a small window", () => {
  /** Counts tokens, refuses what does not fit with the output limit, and writes poor summaries. */
  function smallModel(contextWindow, replies) {
    let step = 0;
    function script(body) {
      const tokens = Math.ceil(Buffer.byteLength(JSON.stringify([body.messages, body.tools])) / 4);
      if (tokens + (body.max_completion_tokens ?? body.max_tokens) > contextWindow) {
        return { status: 400, error: `The maximum context length is ${contextWindow} tokens.` };
      }
      const reply = body.tools?.length ? (replies[step++] ?? { text: "done" }) : { text: "Stuff." };
      return { piece: 4000, promptTokens: tokens, ...reply };
    }
    return { contextWindow, script };
  }

  test("holds three big results, which the log keeps whole", async () => {
    const files = { a: lines("a", 900), b: lines("b", 900), c: "short" };
    const turn = calls(read("a"), bash("cat b"), read("c"));
    const { box, session, lastError } = await startSession({
      ...smallModel(16_384, [turn]),
      files,
    });
    await session.prompt("go");

    expect([lastError(), box.model.requests.length]).toEqual([undefined, 2]);
    const [a, b, c] = sentAs(box, "tool");
    expect(a).toMatch(/a1 [\s\S]*Read on with offset/);
    expect(b).toMatch(/b1 [\s\S]*left out[\s\S]*b900 /);
    expect(c).toContain("short");
    expect(box.read(session.sessionFile)).toContain("a900 ");
  });

  test("holds a result in a script that takes more tokens", async () => {
    const files = { a: "窗口很小，所以这个文件放不下。\n".repeat(1000) };
    const { box, session, lastError } = await startSession({
      ...smallModel(16_384, [calls(read("a"))]),
      files,
    });
    await session.prompt("go");
    expect([lastError(), box.model.requests.length]).toEqual([undefined, 2]);
    expect(sentAs(box, "tool")[0]).toMatch(/^窗口[\s\S]*Read on with offset/);
  });

  test("drops old results in rare batches, and between them each request extends the last", async () => {
    const turns = Array.from({ length: 40 }, (_, n) => calls(read(`f${n % 4}`)));
    const files = Object.fromEntries([0, 1, 2, 3].map((n) => [`f${n}`, lines(`v${n}_`, 150)]));
    const { box, session, events } = await startSession({ ...smallModel(32_000, turns), files });
    await session.prompt("go");

    const sent = box.model.requests.map(({ body }) => JSON.stringify(body.messages).slice(0, -1));
    const breaks = sent.filter((one, at) => at > 0 && !one.startsWith(sent[at - 1]));
    expect([sent.length, session.getLastAssistantText()]).toEqual([41, "done"]);
    expect(breaks.length).toBeGreaterThan(0);
    expect(breaks.length).toBeLessThan(7);
    expect(events.filter(({ type }) => type === "compaction_start")).toEqual([]);
  });

  test("keeps the user's requests word for word, once, through several poor summaries", async () => {
    const turns = Array.from({ length: 24 }, (_, n) => ({
      text: lines(`s${n}_`, 200),
      ...calls(read("f")),
    }));
    const { box, session, events } = await startSession({
      ...smallModel(32_000, turns),
      files: { f: "x" },
    });
    await session.prompt("Rename fetchUser, and leave legacy/ alone.");

    expect(events.filter(({ type }) => type === "compaction_end").length).toBeGreaterThan(1);
    expect(JSON.stringify(box.sent()).match(/leave legacy\/ alone/g)).toHaveLength(1);
  });
});
