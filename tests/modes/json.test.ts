import fc from "fast-check";
import { expect, test } from "vitest";
import { readLines, toJsonLine } from "../../src/modes/json-lines.ts";
import { bash, ofType } from "../session/helpers.js";
import { jsonLines, sandbox, waitFor } from "../support/index.ts";

test("the header comes first, and deltas alone rebuild a message", async () => {
  const text = "line\u2028and\u2029more 漢字 🙂";
  const box = await sandbox({
    script: [{ thinking: "Plan.", text, ...bash("true"), size: 2 }, "!"],
  });
  const { stdout, code } = await box.run(["--mode", "json", "go"]);
  const records = jsonLines(stdout);
  expect([code, records[0]]).toEqual([0, jsonLines(box.read(box.sessionFiles()[0]))[0]]);
  expect(stdout).not.toMatch(/[\u2028\u2029]|"partial"/);
  const blocks = [];
  for (const { type: _, assistantMessageEvent: event, ...rest } of ofType(
    records,
    "message_update",
  )) {
    expect(Object.keys(rest)).toEqual(["usage"]);
    blocks[event.contentIndex] =
      (blocks[event.contentIndex] ?? "") + (event.delta ?? event.toolName ?? "");
  }
  expect(blocks).toEqual(["Plan.!", text, 'bash{"command":"true"}']);
});

test("a failed run exits 1, and its last event says why", async () => {
  const box = await sandbox({ script: [{ status: 401, error: "wrong key" }] });
  const { stdout, code } = await box.run(["--mode", "json", "go"]);
  const settled = {
    type: "agent_settled",
    aborted: false,
    error: expect.stringContaining("wrong key"),
  };
  expect([code, jsonLines(stdout).at(-1)]).toEqual([1, settled]);
});

test("a reader that goes away ends the run quietly", async () => {
  const box = await sandbox({ script: [{ text: "more ".repeat(50_000), pauseMs: 5 }] });
  const running = box.start(["--mode", "json", "go"]);
  running.child.stdin.end();
  await waitFor(() => running.stdout.includes("text_delta"));
  running.child.stdout.destroy();
  expect(await running.exited).toMatchObject({ code: 0, stderr: "" });
});

test("records survive any chunking, and a line over the limit costs only itself", async () => {
  const LIMIT = 120;
  const record = fc.oneof(
    fc.jsonValue(),
    fc.string({ unit: "binary" }),
    fc.constant("\u2028\r\n\u2029"),
  );
  const holds = async (records, cuts) => {
    const lines = records.map(toJsonLine);
    const bytes = Buffer.from(lines.join(""));
    const ends = [
      ...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b),
      bytes.length,
    ];
    const chunks = ends.map((end, at) => bytes.subarray(ends[at - 1] ?? 0, end));
    const read = [];
    for await (const line of readLines(chunks, LIMIT))
      read.push(line && JSON.stringify(JSON.parse(line)));
    const fits = (at) => Buffer.byteLength(lines[at]) <= LIMIT + 1;
    expect(read).toEqual(records.map((one, at) => (fits(at) ? JSON.stringify(one) : null)));
  };
  await fc.assert(fc.asyncProperty(fc.array(record), fc.array(fc.nat()), holds), {
    seed: 6,
    numRuns: 300,
  });
});

test("a record too deep for JSON.stringify is written all the same", () => {
  const core = {
    text: '"\n',
    list: [1, null, undefined, {}],
    absent: undefined,
    when: new Date(0),
  };
  const deep = Array.from({ length: 20_000 }).reduce((inner) => ({ a: [inner] }), core);
  expect(toJsonLine(deep)).toBe(
    `${'{"a":['.repeat(20_000)}${JSON.stringify(core)}${"]}".repeat(20_000)}\n`,
  );
});
