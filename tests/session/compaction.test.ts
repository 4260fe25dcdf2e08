import fc from "fast-check";
import { expect, test } from "vitest";
import { findCut } from "../../src/session/compaction/prepare.ts";
import { SessionManager } from "../../src/session/log/manager.ts";
import { sessionIn, startSession } from "../support/host.js";
import { waitFor } from "../support/index.ts";
import {
  assistant,
  bash,
  call,
  expectValidRequests,
  isSummary,
  ofType,
  result,
  saidBy,
  user,
} from "./helpers.js";

const OVERFLOW = { status: 400, error: "The maximum context length is exceeded." };
const LONG = "word ".repeat(200);

/** Answers turns from one list and summaries from another. The last of each repeats. */
function startWith(turns, summaries = ["NOTES"], compaction = {}) {
  const next = (list) => (list.length > 1 ? list.shift() : list[0]);
  return startSession({
    script: (body) => next(isSummary(body) ? summaries : turns),
    settings: { compaction: { keepRecentTokens: 200, ...compaction } },
  });
}
const lastSummaryRequest = (box) =>
  JSON.stringify(box.model.requests.findLast(({ body }) => isSummary(body)).body);

test("a manual compaction takes instructions, lists files, builds on the last one and outlasts a restart", async () => {
  const write = { calls: [["write", { path: "made.txt", content: "x" }]] };
  const { box, session } = await startWith([write, LONG], ["FIRST-NOTES", "SECOND-NOTES"]);
  for (const text of ["oldest", "middle"]) await session.prompt(text);
  const done = await session.compact("MIND-THE-TESTS");
  expect(lastSummaryRequest(box)).toMatch(/oldest.*MIND-THE-TESTS/);
  expect(done.details).toEqual({ readFiles: [], modifiedFiles: ["made.txt"] });
  expect(session.getContextUsage().tokens).toBeNull();
  await expect(session.compact()).rejects.toThrow(/nothing to compact/);

  await session.prompt("newest");
  await session.compact();
  expect(lastSummaryRequest(box)).toContain("FIRST-NOTES");
  const resumed = await sessionIn(box, {
    sessionManager: SessionManager.open(session.sessionFile),
  });
  await resumed.session.prompt("after");
  expect(saidBy("user", box.sent())).toEqual([
    expect.stringMatching(/SECOND-NOTES.*made\.txt/s),
    "after",
  ]);
  expectValidRequests(box);
});

test.each([
  [true, ["threshold"]],
  [false, []],
])(
  "with compaction.enabled %s, a full context between two turns gives %j",
  async (enabled, reasons) => {
    const turns = [LONG, { ...bash(`echo ${LONG}`), promptTokens: 120_000 }, "done"];
    const { box, session, events } = await startWith(turns, undefined, { enabled });
    for (const text of ["oldest", "work"]) await session.prompt(text);
    expect(ofType(events, "compaction_end").map(({ reason }) => reason)).toEqual(reasons);
    expect(saidBy("user", box.sent())[0]).toMatch(enabled ? /NOTES/ : /^oldest$/);
    expect(box.sent().at(-1).role).toBe("tool");
    expectValidRequests(box);
  },
);

test.each([
  ["is refused as too large", OVERFLOW],
  ["is cut off by a full window", { text: "cut", finish: "length", promptTokens: 127_990 }],
])("a request that %s is sent again after a compaction", async (_, fault) => {
  const { box, session, events } = await startWith([LONG, fault, "recovered"]);
  for (const text of ["oldest", "newest"]) await session.prompt(text);
  expect(ofType(events, "compaction_end")).toMatchObject([{ reason: "overflow", willRetry: true }]);
  expect(saidBy("user", box.sent())).toEqual([expect.stringContaining("NOTES"), "newest"]);
  expect([session.getLastAssistantText(), events.at(-1).error]).toEqual(["recovered", undefined]);
  expectValidRequests(box);
});

test.each([
  ["it still does not fit", "NOTES", /does not fit/, 1],
  ["the summary fails", { status: 401 }, /compacting it failed/, 0],
  ["the summary is empty", "", /summary was empty/, 0],
  ["the summary is cut off", { text: "NOT", finish: "length" }, /summary was cut off/, 0],
])("recovery is tried once, and says so when %s", async (_, summary, error, compactions) => {
  const { session, events } = await startWith([LONG, OVERFLOW], [summary]);
  for (const text of ["oldest", "newest"]) await session.prompt(text);
  expect(events.at(-1).error).toMatch(error);
  expect(ofType(session.sessionManager.getEntries(), "compaction")).toHaveLength(compactions);
});

test("a summary is retried, and shortened when it is itself too large", async () => {
  const { box, session, events } = await startWith([LONG], [{ status: 500 }, OVERFLOW, "NOTES"]);
  for (const text of ["one", "two"]) await session.prompt(text);
  expect((await session.compact()).summary).toMatch(/^NOTES/);
  expect(lastSummaryRequest(box)).toContain("characters left out");
  expect(events.flatMap(({ type }) => /^summarization_retry_(.*)/.exec(type)?.[1] ?? [])).toEqual([
    "scheduled",
    "attempt_start",
    "finished",
  ]);
});

test("an aborted compaction changes nothing", async () => {
  const { box, session, events } = await startWith([LONG], [{ end: "hang" }]);
  for (const text of ["one", "two"]) await session.prompt(text);
  const before = session.messages;
  const refused = expect(session.compact()).rejects.toThrow(/aborted/);
  await waitFor(() => box.model.requests.length === 3);
  await session.abort();
  await refused;
  expect([session.messages, events.at(-1).aborted]).toEqual([before, true]);
});

test("leaving a branch can carry a summary of it along", async () => {
  const { box, session } = await startWith(["ok"], ["WHAT-WAS-TRIED"]);
  for (const text of ["shared", "dead end"]) await session.prompt(text);
  const { entryId } = session.getUserMessagesForForking()[1];
  const { editorText, summaryEntry } = await session.navigateTree(entryId, {
    summarize: true,
    label: "second try",
  });
  expect([editorText, session.sessionManager.getLabel(summaryEntry.id)]).toEqual([
    "dead end",
    "second try",
  ]);
  expect(lastSummaryRequest(box)).not.toContain("shared");
  await session.prompt("another way");
  expect(saidBy("user", box.sent())).toEqual([
    "shared",
    expect.stringContaining("WHAT-WAS-TRIED"),
    "another way",
  ]);
});

test("no cut parts a call from its result", () => {
  const text = fc.string({ maxLength: 200 });
  const exchange = fc.oneof(
    text.map((words) => [user(words)]),
    text.map((words) => [assistant(words)]),
    fc
      .array(text, { minLength: 1 })
      .map((outputs) => [call("c", "bash", {}), ...outputs.map((o) => result("c", o))]),
  );
  const holds = (exchanges, keep) => {
    const messages = exchanges.flat().map(({ message }) => message);
    return messages[findCut(messages, keep)]?.role !== "toolResult";
  };
  fc.assert(fc.property(fc.array(exchange), fc.nat(60), holds), { seed: 1, numRuns: 300 });
});
