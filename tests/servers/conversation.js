// What must hold on any real server. `variables()` gives the environment that leads pink to it.
import { expect, test } from "vitest";
import { jsonLines, sandbox } from "../support/index.ts";
import { AFTER_TOOL, CUES, GREETING, THOUGHT } from "./tiny-model.js";

/** A sandbox with no provider but the one in `env`. Each byte of a prompt is a token here. */
export async function boxFor(env, files) {
  const settings = { compaction: { reserveTokens: 2000, keepRecentTokens: 100 } };
  const bare = { "~/models.json": {}, "~/settings.json": settings, "note.txt": "NOTE" };
  const box = await sandbox({ files: { ...bare, ...files } });
  Object.assign(box.env, env);
  return box;
}

const repliesIn = (records) =>
  records.flatMap(({ type, message }) =>
    type === "message_end" && message.role === "assistant" ? [message] : [],
  );
const isText = (record) => record.assistantMessageEvent?.type === "text_delta";

export function conversationTests(variables, window, flags = []) {
  async function records(prompt) {
    const box = await boxFor(variables());
    const { stdout, stderr, code } = await box.run([...flags, "--mode", "json", prompt]);
    expect([code, stderr]).toEqual([0, ""]);
    return jsonLines(stdout);
  }

  test("an answer streams in pieces, and its tokens are counted", async () => {
    const all = await records("hi");
    const deltas = all.filter(isText).map((record) => record.assistantMessageEvent.delta);
    expect(deltas.join("")).toBe(GREETING);
    expect(deltas.length).toBeGreaterThan(1);
    expect(repliesIn(all)[0].usage.totalTokens).toBeGreaterThan(1000);
  });

  test("thinking is told apart from the answer", async () => {
    expect(repliesIn(await records(CUES.think))[0].content).toMatchObject([
      { type: "thinking", thinking: THOUGHT },
      { type: "text", text: GREETING },
    ]);
  });

  test("a tool is called, and its result goes back", async () => {
    const all = await records(CUES.tool);
    const [calling, answering] = repliesIn(all);
    expect(calling.content).toMatchObject([{ name: "read", arguments: { path: "note.txt" } }]);
    expect(all.find(({ type }) => type === "tool_execution_end").isError).toBe(false);
    expect(answering.content).toMatchObject([{ text: AFTER_TOOL }]);
  });

  test("an abort frees the server for the next prompt", async () => {
    const rpc = (await boxFor(variables())).rpc(flags);
    await rpc.call("prompt", { message: CUES.endless });
    await rpc.next(isText);
    await rpc.call("abort");
    await rpc.settled();

    await rpc.call("new_session");
    await rpc.prompt("hi");
    const endings = repliesIn(rpc.records).map(({ stopReason }) => stopReason);
    expect(endings).toEqual(["aborted", "stop"]);
  });

  test("a prompt larger than the window is refused, and never cut", async () => {
    const box = await boxFor(variables());
    const { code, stderr } = await box.run([...flags, "-p", "x".repeat(window)]);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/does not fit/)]);
  });

  test("a conversation that outgrows the window is compacted, and goes on", async () => {
    const rpc = (await boxFor(variables())).rpc(flags);
    for (let turn = 0; turn < 4; turn++) await rpc.prompt("x".repeat(window / 4));
    expect(rpc.records).toContainEqual(expect.objectContaining({ type: "compaction_end" }));
    expect(repliesIn(rpc.records).at(-1).stopReason).toBe("stop");
  });
}
