import fc from "fast-check";
import { expect, test } from "vitest";
import { Digest } from "../../src/tools/digest.ts";
import { numbered } from "./helpers.js";

function digestOf(text, chunkLength = 4096) {
  const digest = new Digest();
  for (let at = 0; at < text.length; at += chunkLength) {
    digest.add(text.slice(at, at + chunkLength));
  }
  return digest.read();
}

const frames = (count) => Array.from({ length: count }, (_, n) => `\rgot ${n + 1}`).join("");

test.each([
  ["returns", "a\n1%\r50%\r100%\nb\n", "a\n100%\nb\n"],
  ["a return after each frame", "1%\r100%\r\nb", "100%\nb"],
  ["a frame that is wiped", "9%\r   \rdone\n", "done\n"],
  ["moves to the first column", "1%\x1b[2K\x1b[1G100%\n", "100%\n"],
  ["backspaces", "wait |\b/\b-\bok\n", "wait ok\n"],
  ["frames of several lines", "top\na 1\nb 1\n\x1b[2Aa 2\nb 2\n", "top\na 2\nb 2\n"],
  ["a move up and down again", "a\nb\n\x1b[2A\x1b[2Bc\n", "a\nb\nc\n"],
  ["CRLF line ends", "a\r\n\r\nb\r\n", "a\r\n\r\nb\r\n"],
  ["a few equal lines", "  }\n".repeat(9), "  }\n".repeat(9)],
  ["blank lines that are shorter than a note", "\n".repeat(20), "\n".repeat(20)],
  ["many equal lines", `${"again\n".repeat(99)}b`, "again\n[That line came 99 times in a row.]\nb"],
])("%s, however the output is chunked", (_, output, text) => {
  for (const length of [1, 3, 4096]) expect(digestOf(output, length).text).toBe(text);
});

test("an error between megabytes of noise is kept", () => {
  const output = `${frames(200_000)}\nerror\n${"noise\n".repeat(200_000)}`;
  expect(digestOf(output)).toEqual({
    text: "got 200000\nerror\nnoise\n[That line came 200000 times in a row.]\n",
    isCut: false,
    isShortened: true,
  });
});

test("a very long line keeps both its ends, in whole characters", () => {
  const { text } = digestOf(`before\n<${"日".repeat(500_000)}>\nafter\n`);
  expect(text).toMatch(/^before\n<日{4000,}\n\[….*\]\n日{12000,}>\nafter$/);
  expect(Buffer.byteLength(text)).toBeLessThan(52_000);
});

test("plain output is whole up to the limits, and beyond them is a start and an end of it", () => {
  const shape = [fc.integer({ min: 1, max: 6000 }), fc.integer({ min: 0, max: 80 })] as const;
  const property = fc.property(...shape, (count, width) => {
    const output = numbered(1, count).replaceAll("\n", `${"x".repeat(width)}\n`);
    const { text, isCut } = digestOf(output);
    expect(isCut).toBe(count > 2000 || output.length > 50 * 1024);
    if (!isCut) return void expect(text).toBe(output);

    const [start, end] = text.split(/\[….*\]/);
    expect(output.startsWith(start) && output.endsWith(`${end}\n`)).toBe(true);
    expect(start.length + end.length).toBeLessThanOrEqual(Math.min(output.length, 50 * 1024 + 2));
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});
