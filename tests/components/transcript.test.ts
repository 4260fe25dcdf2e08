import fc from "fast-check";
import { expect, test } from "vitest";
import { MarkdownStream, markdownRows } from "../../src/components/markdown/markdown.ts";
import { ProsePainter } from "../../src/components/transcript/painter.tsx";
import { replay } from "../../src/components/transcript/reducer.ts";
import { Transcript } from "../../src/components/transcript/transcript.ts";
import { createAgentSession, ModelRuntime, SessionManager } from "../../src/index.ts";
import { fitted, unstyled, visibleWidth } from "../../src/terminal/text.ts";
import { chunkedText } from "../support/chunks.js";
import { sandbox } from "../support/index.ts";

const MARKDOWN = [
  "\n",
  "\n",
  "\n\n",
  "\r\n",
  "word ",
  "日本語",
  "**",
  "`",
  "```",
  "```js\n",
  "/*",
  "- ",
  "1. ",
  "  ",
  "\t",
  "> ",
  "# ",
  "---",
  "| a | b |\n",
  "|-|-|\n",
  "[a](b)",
  "<b>",
];

test("any Markdown gives the same rows however it is chunked, and they fit", () => {
  const holds = (chunks, width) => {
    const stream = new MarkdownStream();
    const rows = [];
    let text = "";
    for (const chunk of chunks) {
      text += chunk;
      rows.push(...stream.advance(text, false, width));
      stream.preview(text, width);
    }
    rows.push(...stream.advance(text, true, width));
    expect(rows.flatMap((row) => fitted(row, width))).toEqual(markdownRows(text, width));
    expect(markdownRows(text, width).filter((row) => visibleWidth(row) > width)).toEqual([]);
  };
  fc.assert(fc.property(chunkedText(MARKDOWN), fc.constantFrom(20, 38, 78), holds), {
    seed: 4,
    numRuns: 1000,
  });
});

test("a streamed reply looks as Ink draws the whole of it, and holds no control sequence but styles", () => {
  const seen = (rows) => rows.map((row) => unstyled(row).trimEnd());
  const holds = (chunks, kind) => {
    const painter = new ProsePainter();
    const text = chunks.join("");
    const rows = chunks.flatMap((_, at) =>
      painter.advance({ kind, text: chunks.slice(0, at + 1).join(""), index: 0 }, 40),
    );
    rows.push(...painter.advance({ kind, text }, 40));
    expect(seen(rows)).toEqual(seen(new ProsePainter().advance({ kind, text }, 40)));
    expect(rows.join("").replace(/\x1b\[[\d;]*m/g, "")).not.toMatch(/[\x00-\x1f\x7f-\x9f]/);
  };
  const pieces = [...MARKDOWN, "\x1b[2J", "\x1b]0;title\x07", "\x9b", "&#27;[2J", "\r"];
  fc.assert(fc.property(chunkedText(pieces), fc.constantFrom("text", "thinking"), holds), {
    seed: 5,
    numRuns: 300,
  });
});

test("a stored session replays to the transcript that was seen live", async () => {
  const calls = fc.array(
    fc.constantFrom(
      ["bash", { command: "echo a" }],
      ["read", { path: "missing" }],
      ["bash", '{"cut'],
      ["nothing", {}],
    ),
    { maxLength: 3 },
  );
  const text = fc.constantFrom("", "One.", "Two\n\nparts");
  const reply = fc.record({
    text,
    thinking: text,
    calls,
    size: fc.integer({ min: 1, max: 20 }),
    end: fc.constantFrom(undefined, undefined, undefined, "early"),
  });
  let replies = [];
  const box = await sandbox({
    script: () => replies.shift() ?? "Done.",
    settings: { undo: { enabled: false } },
  });
  const place = {
    cwd: box.cwd,
    agentDir: box.agentDir,
    modelRuntime: await ModelRuntime.create({ agentDir: box.agentDir }),
  };
  const holds = async (script) => {
    replies = [...script];
    const { session } = await createAgentSession({
      ...place,
      sessionManager: SessionManager.inMemory(),
    });
    const live = new Transcript();
    session.subscribe((event) => live.take(event));
    await session.prompt("first");
    await session.executeBash("echo mine");
    await session.prompt("second");
    expect(replay(session.sessionManager.getBranch())).toEqual(live.finished);
    session.dispose();
  };
  await fc.assert(fc.asyncProperty(fc.array(reply, { maxLength: 5 }), holds), {
    seed: 5,
    numRuns: 40,
  });
});

test("a name that every object has is plain text, as an entity and as a language", () => {
  const rows = markdownRows("a &constructor; b &amp; c\n\n```constructor\ncode\n```", 40);
  expect(rows.join("\n")).toContain("a &constructor; b & c");
  expect(rows.join("\n")).toContain("code");
});

test("only two tildes strike text through", () => {
  const [row] = markdownRows("~5 to ~10, 3~6 and 2~4, ~~gone~~", 60);
  expect(row).toBe("~5 to ~10, 3~6 and 2~4, \x1b[9mgone\x1b[29m");
});
