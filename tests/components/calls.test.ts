import fc from "fast-check";
import { expect, test } from "vitest";
import { draftLines } from "../../src/components/transcript/draft.ts";
import { Painter } from "../../src/components/transcript/painter.tsx";
import { advance, emptyBlockOf } from "../../src/components/transcript/streaming.ts";
import { unstyled, visibleWidth } from "../../src/terminal/text.ts";

const lines = (count, make) => Array.from({ length: count }, (_, n) => make(n)).join("\n");

function shown(name, text, { details, isError } = {}) {
  const result = { content: [{ type: "text", text }], details };
  const block = { kind: "tool", id: "1", name, args: {}, stage: "done", result, isError };
  const rows = new Painter().rows(block, 60, false);

  expect(rows.filter((row) => visibleWidth(row) > 60)).toEqual([]);
  return unstyled(rows.join(" ")).replace(/[\s▎]+/g, " ");
}

test.each([
  "AssertionError [ERR_ASSERTION]: 675 == 900",
  "src/checkout/CartSummary.tsx(31,17): error TS2339: Property 'quantity' does not exist on type 'LineItem'.",
  "error[E0308]: mismatched types",
  "E   assert 675 == 900",
  "thread 'total' panicked at src/lib.rs:9:5",
  "--- FAIL: TestTotal (0.00s)",
  "not ok 3 - total",
  "java.lang.IllegalStateException: no total",
])("a failed command shows its first error whole, wherever it is: %s", (error) => {
  const passes = lines(30, (n) => `✓ rejects with TypeError: case ${n}`);
  const output = `${passes}\n${error}\n${lines(30, (n) => `  at frame ${n}`)}\n1 failed`;
  const text = shown("bash", output, { isError: true });

  expect(text).toContain(error.replace(/ +/g, " "));
  expect(text).toContain("1 failed");
  expect(text).not.toContain("frame 10");
});

test.each([
  [
    "node --test",
    "not ok 9 - total\n  error: |-\n    Not equal:\n    + actual - expected\n\n      {\n    +   a: 675\n    -   a: 900",
    "+ a: 675 - a: 900",
  ],
  [
    "unittest",
    `ERROR: test_b (a.T.test_b)\n${lines(8, (n) => `  File "a.py", line ${n}`)}\nKeyError: 'k'`,
    "KeyError: 'k'",
  ],
])("a failure under %s shows what went wrong, not only where", (_, failure, cause) => {
  const output = `${failure}\n${lines(30, (n) => `  at frame ${n}`)}`;
  expect(shown("bash", output, { isError: true })).toContain(cause);
});

test.each([
  ["bash", { truncation: { truncated: true, outputLines: 20, totalLines: 90 } }, "20 of 90 lines"],
  [
    "read",
    { truncation: { truncated: true, totalLines: 1, outputBytes: 1024, totalBytes: 4096 } },
    "1.0KB of 4.0KB",
  ],
  ["grep", { matchLimitReached: 100 }, "only a part"],
])("%s says what the model got of an output that was cut", (name, details, part) => {
  expect(shown(name, "output", { details })).toContain(`the model got ${part}`);
  expect(shown(name, "output")).not.toContain("the model got");
});

test("a write shows its latest line at any point, however its text is escaped", () => {
  const line = fc.array(fc.constantFrom("x", '"', "\\", "\\n", "é", '"content":"'), {
    minLength: 1,
  });
  const holds = (written) => {
    const json = JSON.stringify({ path: "a.js", content: written.join("\n") });
    let block = emptyBlockOf({ type: "toolCall", id: "1", name: "write" }, 0);
    for (const delta of json.slice(0, -2).match(/.{1,7}/g)) {
      block = advance(block, { contentIndex: 0, delta });
      draftLines(block.draft);
    }
    expect(draftLines(block.draft).slice(-3)).toEqual(written.slice(-3));
  };
  const text = fc.array(
    line.map((parts) => parts.join("")),
    { minLength: 1, maxLength: 200, size: "max" },
  );
  fc.assert(fc.property(text, holds), { seed: 1, numRuns: 15 });
});
