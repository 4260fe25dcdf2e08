import { expect, test } from "vitest";
import { workshop } from "./helpers.js";

const FILES = {
  ".gitignore": "built/\n",
  ".git/config": "needle",
  "built/out.ts": "needle",
  ".hidden": "a.b -flag",
  "src/a.ts": "before\r\nneedle\r\nafter\r\n",
  "src/B.md": `NEEDLE ${"x".repeat(600)}`,
};

test.each([
  ["grep", { pattern: "ne+dle" }, "src/a.ts:2: needle"],
  [
    "grep",
    { pattern: "needle", path: "src/a.ts", context: 1 },
    "a.ts-1- before\na.ts:2: needle\na.ts-3- after",
  ],
  [
    "grep",
    { pattern: "needle", glob: "*.md", ignoreCase: true },
    `src/B.md:1: NEEDLE ${"x".repeat(493)}… [cut]`,
    { linesTruncated: true },
  ],
  ["grep", { pattern: "needle", glob: "*.ts" }, "src/a.ts:2: needle"],
  ["grep", { pattern: "-flag" }, ".hidden:1: a.b -flag"],
  ["grep", { pattern: "n.edle", literal: true }, "No matches."],
  [
    "grep",
    { pattern: "e", path: "src/a.ts", limit: 1 },
    expect.stringMatching(/^a.ts:1: before\n\n\[Stopped/),
    { matchLimitReached: 1 },
  ],
  ["find", { pattern: "*" }, ".gitignore\n.hidden\nsrc/B.md\nsrc/a.ts"],
  ["find", { pattern: "src/**/*.{ts,js}" }, "src/a.ts"],
  ["find", { pattern: "*.ts", path: "src" }, "a.ts"],
  [
    "find",
    { pattern: "*", limit: 2 },
    expect.stringContaining("limit of 2"),
    { resultLimitReached: 2 },
  ],
  ["ls", {}, ".git/\n.gitignore\n.hidden\nbuilt/\nsrc/"],
  [
    "ls",
    { path: "src", limit: 1 },
    expect.stringMatching(/^a.ts\n\n\[Stopped/),
    { entryLimitReached: 1 },
  ],
])("%s %j", async (tool, input, text, details = undefined) => {
  const { use } = await workshop(FILES);
  const result = await use(tool, input);
  expect([result.text, result.details]).toEqual([text, details]);
});

test.each([
  ["grep", { pattern: "(" }, /unclosed group/],
  ["grep", { pattern: "a", path: "gone" }, /no such file/],
  ["find", { pattern: "*", path: ".hidden" }, /not a directory/],
  ["ls", { path: ".hidden" }, /not a directory/],
])("%s refuses %j", async (tool, input, why) => {
  await expect((await workshop(FILES)).use(tool, input)).rejects.toThrow(why);
});
