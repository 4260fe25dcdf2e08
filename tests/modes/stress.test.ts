// One long RPC session under random commands and faults. STRESS_TURNS=2000 makes it the full run.
import fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { SessionManager } from "../../src/session/log/manager.ts";
import { bash, isRunning, isSummary, ofType, requestFault } from "../session/helpers.js";
import { sandbox, waitFor } from "../support/index.ts";

const TURNS = Number(process.env.STRESS_TURNS ?? 200);
const SEED = Number(process.env.STRESS_SEED ?? 8);
const PROBE =
  'process.on("SIGUSR2", () => { gc(); gc(); console.error(JSON.stringify(process.memoryUsage())); });';

const TEXT = { thinking: "Let me see.", text: "Some words 🙂 ".repeat(30), size: 60 };
const FAULTS = [
  { status: 429 },
  { status: 503 },
  { status: 401 },
  { ...TEXT, end: "drop" },
  { ...TEXT, end: "early" },
];
const REPLIES = [
  ...[TEXT, TEXT, TEXT, TEXT, TEXT, TEXT, { ...TEXT, pauseMs: 3 }, { ...TEXT, finish: "length" }],
  ...[
    bash("seq 100"),
    bash("sleep 0.03; exit 1"),
    bash("sleep 600 >/dev/null 2>&1 & echo $! >> pids"),
  ],
  {
    calls: [
      ["write", { path: "f", content: "x" }],
      ["read", { path: "f" }],
      ["nothing", {}],
      ["edit", '{"pa'],
    ],
  },
  ...[
    { ...bash("true"), promptTokens: 127_000 },
    { status: 400, error: "maximum context length exceeded" },
  ],
  ...FAULTS,
];
const COMMANDS = [
  ...["steer", "follow_up"].map((type) => [type, { message: type }]),
  ["prompt", { message: "queued or started", streamingBehavior: "steer" }],
  ["bash", { command: "echo mine" }],
  ...["all", "one-at-a-time"].map((mode) => ["set_steering_mode", { mode }]),
  ...["abort", "abort_retry", "compact", "cycle_model", "cycle_thinking_level", "clear_queue"].map(
    (type) => [type],
  ),
];

function picker(seed) {
  const numbers = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: TURNS * 10 });
  let count = 0;
  return (choices) => choices[numbers[count++ % numbers.length] % choices.length];
}

test(`${TURNS} turns of random commands and faults`, {
  timeout: 120_000 + TURNS * 300,
}, async () => {
  const [modelPick, pick] = [picker(SEED), picker(SEED + 1)];
  const box = await sandbox({
    script: (body) =>
      modelPick(isSummary(body) ? ["NOTES", "NOTES", "NOTES", ...FAULTS.slice(1, 4)] : REPLIES),
    settings: { compaction: { keepRecentTokens: 1000 } },
    files: { "probe.cjs": PROBE, pids: "" },
  });
  const rpc = box.rpc([], { env: { NODE_OPTIONS: "--expose-gc --require ./probe.cjs" } });
  const count = (type) => ofType(rpc.records, type).length;
  const accepted = () => rpc.records.filter(({ data }) => data?.disposition === "started").length;
  const samples = [];
  async function measure() {
    rpc.child.kill("SIGUSR2");
    const { heapUsed, rss } = JSON.parse(
      await waitFor(() => rpc.stderr.match(/^\{.*\}$/gm)?.[samples.length]),
    );
    samples.push({
      turns: count("turn_end"),
      heapUsed,
      rss,
      log: fs.statSync(box.sessionFiles()[0]).size,
    });
  }

  for (const goal of [1, 2, 3, 4].map((quarter) => (TURNS * quarter) / 4)) {
    while (count("turn_end") < goal) {
      const responses = [await rpc.call("prompt", { message: "go on" })];
      for (let left = pick([0, 1, 2, 3]); left > 0; left--)
        responses.push(await rpc.call(...pick(COMMANDS)));
      expect(responses.filter(({ success, command }) => !success && command !== "compact")).toEqual(
        [],
      );
      await waitFor(() => count("agent_settled") >= accepted());
    }
    await measure();
  }
  const { entries } = (await rpc.call("get_entries")).data;
  expect((await rpc.close()).code).toBe(0);
  if (process.env.STRESS_TURNS) {
    console.table(samples);
    console.log({
      runs: accepted(),
      retries: count("auto_retry_start"),
      compactions: ofType(entries, "compaction").length,
    });
  }

  expect(count("agent_settled")).toBe(accepted());
  for (const pair of ["agent", "turn", "message", "tool_execution", "compaction"])
    expect(count(`${pair}_end`), pair).toBe(count(`${pair}_start`));
  expect(
    box.model.requests.flatMap(({ body }) => (body.messages && requestFault(body.messages)) ?? []),
  ).toEqual([]);
  expect(SessionManager.open(box.sessionFiles()[0]).getEntries()).toEqual(entries);
  expect(rpc.stderr.replace(/^\{.*\n/gm, "")).toBe("");
  await waitFor(() => !box.read("pids").match(/\d+/g).map(Number).some(isRunning));
  // The log is in memory too, at up to three times its size on disk. The rest is room for compiled code.
  const [first, last] = [samples[0], samples.at(-1)];
  expect(last.heapUsed - first.heapUsed).toBeLessThan(3 * (last.log - first.log) + 3e6);
});
