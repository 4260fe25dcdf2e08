import fc from "fast-check";
import { expect, test } from "vitest";
import { parseModelJson } from "../../src/support/json-repair.ts";

const PIECES = [
  "a",
  " ",
  "\n",
  "\t",
  '"',
  "'",
  "\\",
  ",",
  "}",
  "]",
  "{",
  ":",
  "//",
  "...",
  "“",
  "+",
];
const code = fc.array(fc.constantFrom(...PIECES)).map((pieces) => pieces.join(""));
const call = fc.record({
  path: code,
  edits: fc.array(fc.record({ oldText: code }), { maxLength: 2 }),
});

/** JSON with raw line ends and tabs, and a trailing comma. */
function untidy(value) {
  const raw = { "\\n": "\n", "\\t": "\t" };
  const json = JSON.stringify(value).replace(/\\./g, (escaped) => raw[escaped] ?? escaped);
  return `${json.slice(0, -1)},}`;
}

test.each([
  ['{"a":"x,}\ny\\n",}', { a: "x,}\ny\n" }],
  ['{"a":[1,2,],"b":"\t"}', { a: [1, 2], b: "\t" }],
  ['{"a":"if (x) {\n" /* why */}', { a: "if (x) {\n" }],
])("%j has one meaning", (text, value) => {
  expect(parseModelJson(text)).toEqual(value);
});

test.each([
  ['{"content":"function f() { return 1; }'],
  ['{"edits":[{"oldText":"a","newText":"b"}'],
  ['{"edits":[{"oldText":"a","newText":"b"}, ...]}'],
  ['{"command":"grep \\d f"}'],
  ['{"command":"echo "a" b"}'],
  ['{"content":}'],
  ['{"command":"a"}{"command":"b"}'],
])("%j is not guessed at", (text) => {
  expect(() => parseModelJson(text)).toThrow(SyntaxError);
});

test("a repair gives back exactly what was meant", () => {
  const holds = (value) => void expect(parseModelJson(untidy(value))).toEqual(value);
  fc.assert(fc.property(call, holds), { seed: 1, numRuns: 500 });
});

test("no call that was cut short is completed, wherever the cut is", () => {
  const holds = (value) => {
    const text = untidy(value);
    for (let end = 1; end < text.length; end++) {
      expect(() => parseModelJson(text.slice(0, end))).toThrow();
    }
  };
  fc.assert(fc.property(call, holds), { seed: 2, numRuns: 25 });
});
