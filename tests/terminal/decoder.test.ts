import fc from "fast-check";
import { expect, test } from "vitest";
import { KeyDecoder } from "../../src/terminal/decoder.ts";
import { parseKey } from "../../src/terminal/keys.ts";
import { chunkedText } from "../support/chunks.js";

function decoded(chunks) {
  const decoder = new KeyDecoder();
  return [...chunks.flatMap((chunk) => decoder.push(chunk)), ...decoder.flush()];
}

test("several keys in one chunk are told apart", () => {
  const keys = decoded(["a\x7f\x1b[3~\x1b[1;5D\x1bOA\x1b\r\x1b[13;2u\x1b[27;2;13~\x1b"]).map(
    (key) => parseKey(key),
  );
  expect(keys).toEqual([
    "a",
    "backspace",
    "delete",
    "ctrl+left",
    "up",
    "alt+enter",
    "shift+enter",
    "shift+enter",
    "escape",
  ]);
});

test("any input gives the same keys however it is chunked, and nothing is lost", () => {
  const parts = [
    "\x1b",
    "[",
    "]",
    "O",
    "1",
    ";",
    "~",
    "u",
    "A",
    "\x07",
    "\\",
    "\r",
    "😀",
    "\x1b[200~",
    "\x1b[201~",
    "\x1b[<64;1;1M",
  ];
  const holds = (chunks) => {
    const whole = `${chunks.join("")}\x1b[201~`;
    const keys = decoded([...chunks, "\x1b[201~"]);
    expect([keys, keys.join("")]).toEqual([decoded([whole]), whole]);
    for (const key of keys) parseKey(key);
  };
  fc.assert(fc.property(chunkedText(parts), holds), { seed: 3, numRuns: 3000 });
});

test.each([
  ["Russian, with the key's place", "\x1b[1089::99;5u", "ctrl+c"],
  ["Russian, in xterm", "\x1b[27;5;1089~", "ctrl+c"],
  ["Russian, with a plain Alt", "\x1bи", "alt+b"],
  ["Greek", "\x1b[948;5u", "ctrl+d"],
  ["Hebrew", "\x1b[1489;5u", "ctrl+c"],
  ["Thai, with Shift", "\x1b[3618:3597:112;6u", "shift+ctrl+p"],
  ["Dvorak, which keeps its letters", "\x1b[99::105;5u", "ctrl+c"],
  ["Russian, with no shortcut", "с", "с"],
])("a key is named on any layout: %s", (_, sent, name) => {
  expect(parseKey(sent)).toBe(name);
});
