import fc from "fast-check";
import { expect, test } from "vitest";
import { applyEdits } from "../../src/tools/replace.ts";
import { numbered, workshop } from "./helpers.js";

const latin1 = (text) => Buffer.from(text, "latin1");
const edits = (...pairs) => pairs.map(([oldText, newText]) => ({ oldText, newText }));

test.each([
  ["Latin-1 bytes", latin1("caf\xe9 = 1\n"), ["= 1", "= 2"], latin1("caf\xe9 = 2\n")],
  ["a byte-order mark", "\ufeffa\nb\n", ["a", "x"], "\ufeffx\nb\n"],
  ["CRLF, which new lines take too", "a\r\nb\r\nc", ["a\nb", "x\ny\nz"], "x\r\ny\r\nz\r\nc"],
  ["mixed line ends", "a\r\nb\nc\r\nd\n", ["a\nb\nc", "A\nB\nC"], "A\r\nB\nC\r\nd\n"],
  ["replacement patterns as plain text", "a b", ["a", "$& $1 $$"], "$& $1 $$ b"],
  [
    "typography outside a loose match",
    "it’s ok — “kept” ½",
    ["it's ok", "fine"],
    "fine — “kept” ½",
  ],
  ["trailing blanks outside a loose match", "a  \nb\nc  \n", ["a\nb", "x"], "x\nc  \n"],
  ["a lookalike beside an exact match", "'a' ‘a’", ["'a'", "b"], "b ‘a’"],
])("an edit keeps %s", async (_, before, pair, after) => {
  const { use, read } = await workshop({ f: before });
  await use("edit", { path: "f", edits: edits(pair) });
  expect(read("f", null)).toEqual(Buffer.from(after));
});

test.each([
  [
    "text that is not there",
    "a\n",
    edits(["a", "b"], ["z", "y"]),
    /edits\[1\]\.oldText was not found/,
  ],
  ["text that is there twice", "a\nb\na\n", edits(["a", "b"]), /more than once \(lines 1 and 3\)/],
  ["overlapping spans", "abc", edits(["ab", "x"], ["bc", "y"]), /overlaps/],
  ["empty text", "a", edits(["", "x"]), /is empty/],
  ["no change", "a", edits(["a", "a"]), /the same/],
  ["UTF-8 in a legacy file", latin1("a \xe9"), edits(["a", "ü"]), /not UTF-8/],
  ["a span over legacy bytes", latin1("a \xe9"), edits(["a \ufffd", "b"]), /not UTF-8/],
  ["a UTF-16 file", Buffer.from("\ufeffa", "utf16le"), edits(["a", "b"]), /UTF-16/],
  ["a binary file", "a\0", edits(["a", "b"]), /binary/],
])("an edit refuses %s, and leaves the file alone", async (_, before, list, why) => {
  const { use, read } = await workshop({ f: before });
  await expect(use("edit", { path: "f", edits: list })).rejects.toThrow(why);
  expect(read("f", null)).toEqual(Buffer.from(before));
});

test("edits match the original in any order, and the details show them", async () => {
  const { use } = await workshop({ f: numbered(1, 3) });
  const { details } = await use("edit", { path: "f", edits: edits(["3", "2"], ["2", "3"]) });
  expect(details).toMatchObject({
    firstChangedLine: 2,
    patch: expect.stringContaining("--- f\n+++ f\n@@ -1,3 +1,3 @@"),
  });
  expect(details.diff).toBe(" 1 1\n-2 2\n 3 3\n+3 2");
});

test("whatever bytes lie around the span stay as they are", () => {
  const piece = fc.oneof(
    fc.constantFrom("\r\n", " \n", "\t", "’", "\u00a0", "—"),
    fc.uint8Array({ min: 128 }),
  );
  const bytes = fc
    .array(piece)
    .map((pieces) => Buffer.concat(pieces.map((one) => Buffer.from(one))));
  const holds = (head, tail, span) =>
    applyEdits(Buffer.concat([head, Buffer.from(span), tail]), edits(["<it's>", "<new>"])).equals(
      Buffer.concat([head, Buffer.from("<new>"), tail]),
    );
  fc.assert(fc.property(bytes, bytes, fc.constantFrom("<it's>", "<it’s>"), holds), {
    seed: 5,
    numRuns: 500,
  });
});
