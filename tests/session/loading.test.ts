import fs from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { renderSessionHtml } from "../../src/export/html.ts";
import { SessionManager } from "../../src/session/log/manager.ts";
import { parseSession } from "../../src/session/log/read.ts";
import { sessionStats } from "../../src/session/log/stats.ts";
import { convertToLlm } from "../../src/session/to-llm.ts";
import { jsonLines, sandbox } from "../support/index.ts";
import { assistant, rounds, saidBy, sessionText, TIME, user } from "./helpers.js";

const CLEAN = sessionText("/", rounds(3));
const ASKED = ["ask 0", "ask 1", "ask 2"];
const asked = (log) => saidBy("user", log.buildSessionContext().messages);
/** Changes one line, counted from 1. */
const withLine = (number, change) =>
  CLEAN.split("\n")
    .map((line, at) => (at + 1 === number ? change(line) : line))
    .join("\n");

async function stored(content) {
  return (await sandbox({ files: { "s.jsonl": content } })).locate("s.jsonl");
}

describe("an untidy file keeps its history, and can be added to and opened again", () => {
  test.each([
    ["a byte-order mark and CRLF", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`],
    ["blank lines", CLEAN.replaceAll("\n", "\n\n")],
    ["no final newline", CLEAN.trimEnd()],
    ["a torn last line", CLEAN.slice(0, -30), /s\.jsonl, line 13: damaged/],
    ["a line cut before its id", withLine(5, (line) => line.slice(0, 12)), /line 5: damaged/],
    ["a line cut after its id", withLine(5, (line) => line.slice(0, 70)), /line 5: damaged/],
    ["a line of NUL bytes", withLine(5, (line) => "\0".repeat(line.length)), /line 5: damaged/],
    [
      "an entry without content",
      withLine(5, (line) => line.replace('"content"', '"x"')),
      /line 5: damaged/,
    ],
    [
      "an entry joined to a torn one",
      withLine(5, () => '{"type":"mess@').replace("@\n", ""),
      /line 5: damaged/,
    ],
    ["a deleted line", withLine(5, () => ""), /line 6: the entry before it is missing/],
    ["a damaged header", withLine(1, (line) => line.slice(0, 25)), /line 1: damaged/],
    ["a cycle", withLine(2, (line) => line.replace("null", '"e11"')), /line 2/],
    [
      "an entry that is its own parent",
      withLine(6, (line) => line.replace('"e3"', '"e4"')),
      /line 6/,
    ],
    ["a repeated last line", withLine(13, (line) => `${line}\n${line}`)],
  ])("with %s", async (_, content, warning = undefined) => {
    const file = await stored(content);
    const log = SessionManager.open(file);
    expect(asked(log)).toEqual(ASKED);
    expect(log.warnings).toEqual(warning ? [expect.stringMatching(warning)] : []);
    expect(fs.readFileSync(file, "utf8")).toBe(content);
    log.appendMessage(user("more").message);
    expect(asked(SessionManager.open(file))).toEqual([...ASKED, "more"]);
  });
});

test.each([
  ["is no session", "# Notes\n", /not a session file/],
  ["is from a newer format", sessionText("/", [], { version: 9 }), /version 9.*Update pink/],
  ["is UTF-16", Buffer.from(`\ufeff${CLEAN}`, "utf16le"), /UTF-8/],
])("a file that %s is refused", async (_, content, why) => {
  const file = await stored(content);
  expect(() => SessionManager.open(file)).toThrow(why);
});

test.each([1, 2])(
  "version %i migrates at its first change, and leaves a backup",
  async (version) => {
    const hook = {
      type: "message",
      message: { role: "hookMessage", customType: "x", content: "hooked" },
    };
    const kept = version === 1 ? { firstKeptEntryIndex: 3 } : { firstKeptEntryId: "e2" };
    const drafts = [
      user("old"),
      assistant("a"),
      user("kept"),
      { type: "compaction", summary: "S", ...kept },
      hook,
    ];
    const modern = sessionText("/", drafts, { version: version === 1 ? undefined : version });
    const content = version === 1 ? modern.replace(/"id":"e\d","parentId":[^,]+,/g, "") : modern;
    const file = await stored(content);
    const log = SessionManager.open(file);
    expect(fs.readFileSync(file, "utf8")).toBe(content);
    log.appendMessage(user("new").message);
    const reopened = SessionManager.open(file);
    expect(
      reopened.getContext().messages.map((m) => m.summary ?? `${m.role} ${m.content}`),
    ).toEqual([...["S", "user kept", "custom hooked", "user new"]]);
    expect(jsonLines(fs.readFileSync(file, "utf8"))[0].version).toBe(3);
    expect(fs.readFileSync(`${file}.bak`, "utf8")).toBe(content);
  },
);

test("every kind of entry has its effect, and unknown ones survive a fork", async () => {
  const file = await stored(
    sessionText("/", [
      ...[user("edited"), user("removed"), { ...user("plain"), extra: { kept: true } }],
      { type: "context_edit", targetId: "e0", replacement: { content: "replaced" } },
      { type: "context_edit", targetId: "e1", replacement: null },
      { type: "custom_message", customType: "x", content: "custom", display: true },
      { type: "custom", customType: "x", data: "not for the model" },
      { type: "branch_summary", fromId: "e1", summary: "elsewhere" },
      { type: "model_change", provider: "p", modelId: "m" },
      { type: "thinking_level_change", thinkingLevel: "high" },
      { type: "label", targetId: "e2", label: "mark" },
      { type: "session_info", name: "named" },
      { type: "from_the_future", value: 1 },
    ]),
  );
  const log = SessionManager.open(
    SessionManager.forkFrom(file, "/", `${file}.forks`).getSessionFile(),
  );
  const { messages, ...choices } = log.buildSessionContext();
  const sent = saidBy("user", convertToLlm(messages));
  expect(sent).toEqual(["replaced", "plain", "custom", expect.stringContaining("elsewhere")]);
  expect(choices).toEqual({ model: { provider: "p", modelId: "m" }, thinkingLevel: "high" });
  expect([log.getLabel("e2"), log.getSessionName(), log.getHeader().parentSession]).toEqual([
    "mark",
    "named",
    file,
  ]);
  expect(log.getEntries()).toEqual(jsonLines(fs.readFileSync(file, "utf8")).slice(1));
});

describe("fuzzing the loader", () => {
  const RICH = sessionText("/", [
    {
      type: "message",
      message: { role: "system", content: "", sections: { a: "b" }, toolsAdded: [{ name: "t" }] },
    },
    ...rounds(2),
    {
      type: "message",
      message: { role: "bashExecution", command: "ls", output: "x", exitCode: 0 },
    },
    {
      type: "compaction",
      summary: "S",
      firstKeptEntryId: "e1",
      systemMessage: { role: "system", content: "" },
    },
    { type: "context_edit", targetId: "e4", replacement: { content: "new" } },
    {
      type: "custom_message",
      customType: "x",
      content: [{ type: "text", text: "t" }],
      display: true,
    },
    { type: "label", targetId: "e1", label: "L" },
    { type: "usage", usage: { input: 1, cost: { total: 1 } } },
    ...rounds(1),
  ]);

  /** Parents come first and ids are unique, so walks end; and everything that reads a session can read this one. */
  function expectUsable(text) {
    const { header, entries } = parseSession(Buffer.from(text), "f.jsonl");
    const earlier = new Set([null]);
    for (const { id, parentId } of entries) {
      expect([earlier.has(parentId), earlier.has(id)]).toEqual([true, false]);
      earlier.add(id);
    }
    const log = SessionManager.inMemory("/", undefined, entries);
    convertToLlm(log.getContext().messages);
    expect(sessionStats(log, { contextWindow: 1000 }).totalMessages).toBeGreaterThan(0);
    renderSessionHtml({ header, entries, leafId: log.getLeafId() });
    return log;
  }

  test("spans of bytes that are lost, repeated or overwritten", () => {
    const position = fc.nat(RICH.length);
    const damage = fc.tuple(
      position,
      fc.nat(300),
      position,
      fc.nat(300),
      fc.string({ unit: "binary" }),
    );
    const splice = (text, [at, lost, from, copied, noise]) =>
      text.slice(0, at) + text.slice(from, from + copied) + noise + text.slice(at + lost);
    const holds = (damages) => void expectUsable(damages.reduce(splice, RICH));
    fc.assert(fc.property(fc.array(damage, { maxLength: 4 }), holds), { seed: 2, numRuns: 400 });
  });

  test("any field with a value of any other type", () => {
    const records = jsonLines(RICH);
    const fields = (holder) =>
      Object.entries(holder).flatMap(([key, value]) => [
        [holder, key, value],
        ...(value && typeof value === "object" ? fields(value) : []),
      ]);
    for (const [holder, key, original] of records.flatMap(fields)) {
      for (const value of [undefined, null, 7, "", "e3", [], [null], {}]) {
        holder[key] = value;
        const text = records.map((record) => JSON.stringify(record)).join("\n");
        if (key !== "version")
          expect(() => expectUsable(text), `${key}: ${JSON.stringify(value)}`).not.toThrow();
      }
      holder[key] = original;
    }
  });

  test("ids and parents drawn at random, then an entry added", () => {
    const id = fc.constantFrom("", "a", "b", "c", "a-3", "a-4");
    const holds = (links) => {
      const text = sessionText(
        "/",
        links.map((link) => ({ ...user("x"), ...link })),
      );
      const added = {
        ...user("y"),
        id: "new",
        parentId: expectUsable(text).getLeafId(),
        timestamp: TIME,
      };
      expect(asked(expectUsable(text + JSON.stringify(added)))).toEqual([
        ...asked(expectUsable(text)),
        "y",
      ]);
    };
    const links = fc.array(fc.record({ id, parentId: fc.option(id) }), { minLength: 1 });
    fc.assert(fc.property(links, holds), { seed: 3, numRuns: 300 });
  });
});
