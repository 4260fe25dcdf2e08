import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, onTestFinished, test, vi } from "vitest";
import { execCommand } from "../../src/support/processes.ts";
import { runCommand } from "../../src/tools/shell.ts";
import { startSession } from "../support/host.js";
import { waitFor } from "../support/index.ts";

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

test("time limits outlast a garbage collection", async () => {
  const { signal } = new AbortController();
  const running = [
    execCommand("sleep", ["20"], { timeout: 500, signal }),
    runCommand("sleep 20", ".", { timeout: 0.5, signal }),
  ];
  await sleep(20);
  collectGarbage();
  expect(await Promise.all(running)).toMatchObject([{ killed: true }, { timedOut: true }]);
});

test("a finished command leaves no timer behind", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(vi.useRealTimers);
  await execCommand("true", [], { timeout: 100_000 });
  await runCommand("true", ".", {
    timeout: 100,
    operations: { exec: async () => ({ exitCode: 0 }) },
  });
  expect(vi.getTimerCount()).toBe(0);
});

test("an abort still ends a stalled stream after a garbage collection", async () => {
  const { session, events } = await startSession({ script: [{ text: "partial", end: "hang" }] });
  void session.prompt("go");
  await waitFor(() => events.some(({ type }) => type === "message_update"));
  await sleep(20);
  collectGarbage();

  await session.abort();
  expect(events.at(-1)).toEqual({ type: "agent_settled", aborted: true });
});
