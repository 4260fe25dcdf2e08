import { expect, test } from "vitest";
import { contextBreakdown } from "../../src/session/context-breakdown.ts";
import { splitAttachments } from "../../src/tools/mentions.ts";
import { PNG } from "../providers/wires.js";
import { startSession } from "../support/host.js";
import { bash, saidBy } from "./helpers.js";

const numbered = (count) => Array.from({ length: count }, (_, n) => `line-${n + 1}.\n`).join("");
const FILES = {
  "a.txt": numbered(30),
  "my notes.md": "NOTES",
  "long.txt": numbered(2500),
  "blob.bin": Buffer.from([1, 0, 2]),
  "dot.png": Buffer.from(PNG, "base64"),
  ".env": "SECRET=1",
  "src/b.js": "",
};

async function send(prompt, setUp) {
  const { box, session, notices } = await startSession({ files: FILES, ...setUp });
  await session.prompt(prompt, { attachMentions: true });
  return { box, sent: saidBy("user", box.sent())[0], notices: notices() };
}

test.each([
  ["see @a.txt, please", "a.txt", "1-30 of 30", "line-30."],
  ["(@a.txt:3-4)", "a.txt", "3-4 of 30", "line-3.\nline-4.\n"],
  ["@a.txt#L7 @a.txt#L7?", "a.txt", "7-7 of 30", "line-7."],
  ['@"my notes.md".', "my notes.md", "1-1 of 1", "NOTES"],
])("%s attaches the file, and can be told from it again", async (prompt, name, lines, text) => {
  const { sent } = await send(prompt);
  expect(sent).toContain(text);
  expect(splitAttachments(sent)).toEqual({ words: prompt, files: [{ name, lines }] });
});

test("what names no file stays text, without a word", async () => {
  const prompt = "mail me@a.txt about @types/node, @src/ and @a.txt/x";
  expect(await send(prompt)).toMatchObject({ sent: prompt, notices: [] });
});

test.each([
  ["@.env", { settings: { permissions: { deny: ["read(.env)"] } } }, "not permitted"],
  ["@blob.bin", {}, "binary"],
  ["@a.txt:99", {}, "past its last line"],
  ["@long.txt", { contextWindow: 8000 }, "@long.txt:1-100"],
])("%s is left out, with the reason", async (prompt, setUp, reason) => {
  const { sent, notices } = await send(prompt, setUp);
  expect(sent).toBe(prompt);
  expect(notices).toContainEqual(expect.stringContaining(reason));
});

test("a long file is cut as read cuts it, and an image goes as an image", async () => {
  const { box, notices } = await send("@long.txt @dot.png");
  const [text, image] = box.sent()[1].content;
  expect(text.text).toMatch(/line-2000\.\s+\[/);
  expect(image.type).toBe("image_url");
  expect(notices).toEqual(["@long.txt is long. Lines 1-2000 of 2500 are attached."]);
});

test("a tag that the user wrote is no attachment", () => {
  const prompt = 'look @here\n\n<file name="x">\ntext\n</file>';
  expect(splitAttachments(prompt)).toEqual({ words: prompt, files: [] });
});

test("the context's parts name the largest item, and add up to about what is sent", async () => {
  const files = { ...FILES, "AGENTS.md": "Be brief. ".repeat(400) };
  const { box, session } = await startSession({
    files,
    script: [bash("head -1500 long.txt"), "ok"],
  });
  await session.prompt("go");

  const tools = session.toolbox.activeTools();
  const found = contextBreakdown(session.promptOptions(), tools, session.messages);
  expect(found.largest.slice(0, 2)).toMatchObject([
    { kind: "toolResults", label: "bash head -1500 long.txt" },
    { kind: "instructions", label: box.locate("AGENTS.md"), tokens: 1000 },
  ]);

  const sentTokens = JSON.stringify(box.model.requests.at(-1).body).length / 4;
  expect(found.estimatedTokens / sentTokens).toBeGreaterThan(0.8);
  expect(found.estimatedTokens / sentTokens).toBeLessThan(1.1);
});
