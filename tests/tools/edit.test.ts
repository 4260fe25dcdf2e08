import fc from "fast-check";
import { expect, test } from "vitest";
import { applyEdits } from "../../src/tools/replace/apply.ts";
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
  [
    "text that is there twice",
    "a\nb\na\n",
    edits(["a", "b"]),
    /2 times \(lines 1, 3\).*replaceAll/,
  ],
  ["text that overlaps itself", "aaa", edits(["aa", "b"]), /2 times/],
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
    applyEdits(
      Buffer.concat([head, Buffer.from(span), tail]),
      edits(["<it's>", "<new>"]),
    ).bytes.equals(Buffer.concat([head, Buffer.from("<new>"), tail]));
  fc.assert(fc.property(bytes, bytes, fc.constantFrom("<it's>", "<it’s>"), holds), {
    seed: 5,
    numRuns: 500,
  });
});

const edited = (before, ...pair) => String(applyEdits(Buffer.from(before), edits(pair)).bytes);

test("replaceAll changes every match, and the result counts them", async () => {
  const { use, read } = await workshop({ f: "aaa\r\nb aa\r\n" });
  const list = [{ oldText: "aa", newText: "x\n", replaceAll: true }, ...edits(["b", "c"])];
  const { text } = await use("edit", { path: "f", edits: list });
  expect([read("f"), text]).toEqual(["x\r\na\r\nc x\r\n\r\n", "Made 3 edits in f."]);
});

test.each([
  [
    "spaces for tabs",
    "\tif {\n\t\ta\n\t}\n",
    "    if {\n        a\n    }",
    "    if {\n        if {\n            b\n    }",
    "\tif {\n\t\tif {\n\t\t\tb\n\t}\n",
  ],
  ["tabs for spaces", "f:\n  a\n  b\n", "\ta\n\tb", "\ta:\n\t\tb", "f:\n  a:\n    b\n"],
  [
    "four spaces for two",
    "f:\n  a:\n    b\n",
    "    a:\n        b",
    "    a:\n        b:\n            c",
    "f:\n  a:\n    b:\n      c\n",
  ],
  [
    "no outer indentation",
    "f:\n    a:\n        b\n",
    "a:\n    b",
    "a:\n    b\nc",
    "f:\n    a:\n        b\n    c\n",
  ],
  [
    "a bare first line",
    "\ta {\n\t\tb\n\t}\n",
    "a {\n        b\n    }",
    "x {\n        y\n    }",
    "\tx {\n\t\ty\n\t}\n",
  ],
  [
    "a start within a line",
    "\tx = f(\n\t\tb)\n",
    "f(\n        b)",
    "g(\n        c)",
    "\tx = g(\n\t\tc)\n",
  ],
  ["a shallower new line", "\t\ta\n", "        a", "        a\n    b", "\t\ta\n\tb\n"],
  ["whole lines to delete", "\ta\n\tb\n\tc\n", "  b\n", "", "\ta\n\tc\n"],
  [
    "blank lines, in CRLF",
    "\ta\r\n\t\r\n\tb\r\n",
    "  a\n\n  b",
    "  a\n\n  c",
    "\ta\r\n\r\n\tc\r\n",
  ],
  [
    "aligned text",
    "\t/*\n\t * a\n",
    "    /*\n     * a",
    "    /*\n     * b\n     */",
    "\t/*\n\t * b\n\t */\n",
  ],
  [
    "tabs, then spaces",
    "\tcall(a,\n\t     b)\n",
    "    call(a,\n         b)",
    "    call(x,\n         y)",
    "\tcall(x,\n\t     y)\n",
  ],
  [
    "a Makefile's recipe",
    "all:\n\tcc\n",
    "all:\n    cc",
    "all:\n    cc\n    ld",
    "all:\n\tcc\n\tld\n",
  ],
])("an edit sent with %s takes the file's indentation", (_, before, oldText, newText, after) => {
  expect(edited(before, oldText, newText)).toBe(after);
});

test.each([
  [
    "matches twice",
    "\ta\n\tb\n\t\ta\n\t\tb\n",
    "  a\n  b",
    "  c",
    /other indentation, 2 times \(lines 1, 3\)/,
  ],
  [
    "nests differently",
    "\tif a:\n\t\tb\n\tc\n",
    "  if a:\n    b\n    c",
    "  d",
    /not certain:\n1\|\tif a:/,
  ],
  ["changes style halfway", "\t\ta\n", "    a", "\t\tb", /not certain/],
  ["goes left of the margin", "a\nb\n", "    a\n    b", "    a\nb", /not certain/],
])("a block with other indentation is refused when it %s", (_, before, oldText, newText, why) => {
  expect(() => edited(before, oldText, newText)).toThrow(why);
});

test("any block, sent in any unit and at any depth, comes out in the file's own", () => {
  const unit = fc.constantFrom("\t", "  ", "    ");
  const steps = fc.array(fc.constantFrom(-1, 0, 1), { maxLength: 8 });
  const holds = (realUnit, sentUnit, realDepth, sentDepth, moves) => {
    const levels = [0, 1];
    for (const move of moves) levels.push(Math.max(0, levels.at(-1) + move));
    const block = (unit, depth, some) =>
      some.map((level, at) => `${unit.repeat(depth + level)}line${at};`).join("\n");
    const longer = [...levels, levels.at(-1) + 1];

    const file = `${block(realUnit, realDepth, levels)}\n`;
    const oldText = block(sentUnit, sentDepth, levels);
    // An exact match is applied exactly.
    fc.pre(!file.includes(oldText));

    const after = edited(file, oldText, block(sentUnit, sentDepth, longer));
    expect(after).toBe(`${block(realUnit, realDepth, longer)}\n`);
  };
  fc.assert(fc.property(unit, unit, fc.nat(2), fc.nat(2), steps, holds), { seed: 3, numRuns: 500 });
});

test.each([
  [
    "the nearest lines",
    "total() {\n  return sum * 1.2;\n}",
    "",
    /\n101\|total\(\) \{\n102\| {2}return sum \* RATE;\n103\|\}\n/,
  ],
  ["a similar name", "getTotal()", "", /101\|total/],
  ["that nothing is like it", "absent words", "", /Nothing in the file is like it/],
  [
    "that the edit is made already",
    "return sum * 1.2;",
    "return sum * RATE;",
    /already at line 102/,
  ],
])("a miss shows %s", (_, oldText, newText, clue) => {
  const filler = "return other;\n".repeat(100);
  const file = `${filler}total() {\n  return sum * RATE;\n}\n${filler}`;
  expect(() => edited(file, oldText, newText)).toThrow(clue);
});

test("a miss of a long block shows only the part that differs", () => {
  const oldText = numbered(100, 400).replace("300", "three hundred");
  expect(() => edited(numbered(1, 500), oldText, "")).toThrow(/are:\n286\|286\n.*313\|313\nCopy/s);
});

test("one result names each edit that failed", () => {
  const list = edits(["x", "1"], ["b", "2"], ["a", "3"]);
  expect(() => applyEdits(Buffer.from("a a b"), list)).toThrow(
    /edits\[0\].*not found.*edits\[2\].*2 times \(line 1\).*No edit was made/s,
  );
});
