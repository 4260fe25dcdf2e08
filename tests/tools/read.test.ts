import { execFileSync } from "node:child_process";
import fs from "node:fs";
import sharp from "sharp";
import { expect, test } from "vitest";
import { numbered, peakMemory, workshop } from "./helpers.js";

const WIDE = `${"x".repeat(1023)}\n`;
const more = (from, to, total) =>
  `\n[Lines ${from}-${to} of ${total}. Continue with offset=${to + 1}.]`;

test.each([
  ["a small file whole", "\ufeffa\r\nb", {}, "a\r\nb"],
  ["an empty file", "", {}, "[The file is empty.]"],
  ["a range", numbered(1, 9), { offset: 3, limit: 2 }, `3\n4\n${more(3, 4, 9)}`],
  ["a range that ends in a blank line", "a\n\nb\n", { limit: 2 }, `a\n${more(1, 2, 3)}`],
  ["the last lines", numbered(1, 9), { offset: 8, limit: 2 }, "8\n9\n"],
  ["2,000 lines at most", numbered(1, 2001), {}, numbered(1, 2000) + more(1, 2000, 2001)],
  ["50 KB at most", WIDE.repeat(60), {}, WIDE.repeat(50) + more(1, 50, 60)],
  [
    "the start of an endless line",
    "x".repeat(60_000),
    {},
    expect.stringMatching(/^x+\n\n\[Line 1 is over 50KB/),
  ],
])("read shows %s", async (_, content, range, text) => {
  const { use } = await workshop({ f: content });
  expect((await use("read", { path: "f", ...range })).text).toEqual(text);
});

test("read names what it cannot show, and waits on nothing", async () => {
  const { use, locate } = await workshop({
    binary: "a\0b",
    short: "a\n",
    "broken.png": Buffer.from("\x89PNG\r\n", "latin1"),
  });
  execFileSync("mkfifo", [locate("pipe")]);
  const reasons = {
    pipe: /named pipe/,
    ".": /directory/,
    "/dev/null": /device/,
    binary: /binary file of 3B/,
    gone: /no such file/,
    "broken.png": /damaged/,
  };
  for (const [path, why] of Object.entries(reasons))
    await expect(use("read", { path })).rejects.toThrow(why);
  await expect(use("read", { path: "short", offset: 5 })).rejects.toThrow(/past its last line, 1/);
});

test("read knows an image by its content, and fits a large one into 2,000 pixels", async () => {
  const png = await sharp({ create: { width: 3000, height: 30, channels: 3, background: "red" } })
    .png()
    .toBuffer();
  const { use } = await workshop({ picture: png });
  const [, image] = (await use("read", { path: "picture" })).content;
  expect(image.mimeType).toBe("image/png");
  expect(await sharp(Buffer.from(image.data, "base64")).metadata()).toMatchObject({
    width: 2000,
    height: 20,
  });
});

test("read reaches the end of a 300 MB file without holding it", async () => {
  const { megabytes, text } = await peakMemory(["read", { path: "f", offset: 5002 }], (box) => {
    box.write("f", numbered(1, 5000));
    fs.truncateSync(box.locate("f"), 300 * 2 ** 20);
    fs.appendFileSync(box.locate("f"), "\nthe end");
  });
  expect(text).toBe("the end");
  expect(megabytes).toBeLessThan(200);
});
