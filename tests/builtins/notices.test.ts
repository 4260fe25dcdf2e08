import { expect, test } from "vitest";
import { promptIn, startSession } from "../support/host.js";
import { sandbox } from "../support/index.ts";

const cached = (cachedTokens) => ({ text: "ok", promptTokens: 20_000, cachedTokens });

test.each([
  [true, ["The prompt cache missed 20k tokens after the change of model."]],
  [false, []],
])("with cacheMisses %s, a lost cache gives %j", async (cacheMisses, wanted) => {
  const { session, notices } = await startSession({
    script: [cached(0), cached(19_000), cached(19_500), cached(0)],
    settings: { notices: { cacheMisses } },
  });

  for (const text of ["one", "two", "three"]) await session.prompt(text);
  await session.setModel(session.modelRuntime.getModel("local", "two"));
  await session.prompt("four");
  expect(notices()).toEqual(wanted);
});

test("compactionCosts says what a compaction took", async () => {
  const { session, notices } = await startSession({
    settings: { notices: { compactionCosts: true }, compaction: { keepRecentTokens: 1 } },
  });

  for (const text of ["one", "two"]) await session.prompt(text);
  await session.compact();
  expect(notices()).toEqual(["Compacting took 110 tokens ($0.0001)."]);
});

test.each([
  [true, 1],
  [false, 0],
])("with reasoningDrops %s, refused reasoning gives %i notices", async (reasoningDrops, count) => {
  const refusal = { status: 400, error: "Invalid signature in thinking block" };
  const { session, notices, lastError } = await startSession({
    script: [{ thinking: "hm", text: "ok" }, refusal, "ok"],
    settings: { notices: { reasoningDrops } },
  });

  for (const text of ["one", "two", "three"]) await session.prompt(text);
  expect([lastError(), notices().length]).toEqual([undefined, count]);
});

test.each([
  [{ enabled: false }, 3],
  [{ maxRetries: 1 }, 4],
])("two provider retries and %j make %i requests", async (retry, count) => {
  const box = await sandbox({
    script: [{ status: 503 }],
    settings: { retry: { ...retry, baseDelayMs: 1, provider: { maxRetries: 2 } } },
  });
  await promptIn(box, "go");
  expect(box.model.requests).toHaveLength(count);
});
