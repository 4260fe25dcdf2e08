import fc from "fast-check";
import { expect, test } from "vitest";
import { MarkdownStream, markdownRows } from "../../src/components/markdown/markdown.ts";
import { replay } from "../../src/components/transcript/reducer.ts";
import { Transcript } from "../../src/components/transcript/transcript.ts";
import { createAgentSession, ModelRuntime, SessionManager } from "../../src/index.ts";
import { visibleWidth } from "../../src/terminal/text.ts";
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
    expect([...rows, ...stream.advance(text, true, width)]).toEqual(markdownRows(text, width));
    expect(markdownRows(text, width).filter((row) => visibleWidth(row) > width)).toEqual([]);
  };
  fc.assert(fc.property(chunkedText(MARKDOWN), fc.constantFrom(20, 38, 78), holds), { seed: 4, numRuns: 1000 });
});

test("a stored session replays to the transcript that was seen live", async () => {
  const calls = fc.array(
    fc.constantFrom(["bash", { command: "echo a" }], ["read", { path: "missing" }], ["bash", '{"cut'], ["nothing", {}]),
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
  const box = await sandbox({ script: () => replies.shift() ?? "Done.", settings: { undo: { enabled: false } } });
  const place = {
    cwd: box.cwd,
    agentDir: box.agentDir,
    modelRuntime: await ModelRuntime.create({ agentDir: box.agentDir }),
  };
  const holds = async (script) => {
    replies = [...script];
    const { session } = await createAgentSession({ ...place, sessionManager: SessionManager.inMemory() });
    const live = new Transcript();
    session.subscribe((event) => live.take(event));
    await session.prompt("first");
    await session.executeBash("echo mine");
    await session.prompt("second");
    expect(replay(session.sessionManager.getBranch())).toEqual(live.finished);
    session.dispose();
  };
  await fc.assert(fc.asyncProperty(fc.array(reply, { maxLength: 5 }), holds), { seed: 5, numRuns: 40 });
});
