import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { operations } from "../../src/commands/table.ts";
import {
  bash,
  isRunning,
  isSummary,
  ofType,
  rounds,
  saidBy,
  sessionText,
} from "../session/helpers.js";
import { sandbox, waitFor } from "../support/index.ts";

const HANG = { text: "so far", end: "hang" };
const delta = (rpc, from = 0) =>
  rpc.next((record) => record.assistantMessageEvent?.type === "text_delta", from);

/** `ask` returns the data of a command that must succeed. */
async function connect(setUp = {}, args = []) {
  const box = await sandbox(setUp);
  const rpc = box.rpc(args);
  async function ask(type, fields = {}) {
    const response = await rpc.call(type, fields);
    expect(response, response.error).toMatchObject({ command: type, success: true });
    return response.data;
  }
  return { box, rpc, ask };
}

describe("commands", () => {
  test("models, thinking and switches", async () => {
    const { box, rpc, ask } = await connect({ files: { "~/prompts/greet.md": "Hello" } });
    const steps = [
      ["get_available_models", {}, { models: [{ id: "one" }, { id: "two" }] }],
      [
        "get_available_thinking_levels",
        {},
        { levels: ["off", "minimal", "low", "medium", "high"] },
      ],
      ["set_thinking_level", { level: "minimal" }],
      ["cycle_thinking_level", {}, { level: "low" }],
      ["cycle_model", {}, { model: { id: "two" }, thinkingLevel: "off", isScoped: false }],
      ["cycle_thinking_level", {}, null],
      ["set_model", { provider: "local", modelId: "one" }, { id: "one", contextWindow: 128_000 }],
      ["set_steering_mode", { mode: "all" }],
      ["set_follow_up_mode", { mode: "all" }],
      ["set_auto_compaction", { enabled: false }],
      ["set_auto_retry", { enabled: false }],
      ["set_session_name", { name: "my\nwork" }],
      ["get_last_assistant_text", {}, { text: null }],
      [
        "get_state",
        {},
        {
          thinkingLevel: "low",
          steeringMode: "all",
          followUpMode: "all",
          autoCompactionEnabled: false,
        },
      ],
      ["get_state", {}, { sessionName: "my work", isStreaming: false, messageCount: 0 }],
    ];
    for (const [type, fields, data] of steps)
      expect({ data: await ask(type, fields) }, type).toMatchObject({ data });
    expect((await ask("get_commands")).commands).toContainEqual(
      expect.objectContaining({ name: "greet", source: "prompt" }),
    );
    expect(JSON.parse(box.read("~/settings.json")).retry).toEqual({
      baseDelayMs: 5,
      enabled: false,
    });
    await rpc.prompt("hi");
    expect(box.model.requests[0].body).toMatchObject({ model: "one", reasoning_effort: "low" });
    expect(rpc.stdout).not.toContain("scripted-key");
  });

  test("prompting, queues, abort and abort_retry", async () => {
    const script = [HANG, { status: 500 }];
    const { box, rpc, ask } = await connect({
      script,
      settings: { retry: { baseDelayMs: 50_000 } },
    });
    const images = [{ type: "image", data: "AAAA", mimeType: "image/png" }];
    expect(await ask("prompt", { message: "go", images, streamingBehavior: null })).toEqual({
      disposition: "started",
    });
    expect(rpc.records[0].type).toBe("response");
    await delta(rpc);
    expect(box.sent()[1].content[1].image_url.url).toBe("data:image/png;base64,AAAA");
    expect((await rpc.call("prompt", { message: "now" })).error).toMatch(/streamingBehavior/);
    for (const type of ["steer", "follow_up"])
      expect(await ask(type, { message: type })).toEqual({ disposition: "queued" });
    expect(await ask("get_state")).toMatchObject({ isStreaming: true, pendingMessageCount: 2 });
    expect(await ask("clear_queue")).toEqual({ steering: ["steer"], followUp: ["follow_up"] });
    await ask("abort");
    expect(rpc.records.at(-2)).toEqual({ type: "agent_settled", aborted: true });

    await ask("prompt", { message: "again" });
    await rpc.next(({ type }) => type === "auto_retry_start");
    await ask("abort_retry");
    expect(await rpc.next(({ type }) => type === "auto_retry_end")).toMatchObject({
      success: false,
    });
  });

  test("bash streams its output, can be stopped, and reaches the model unless excluded", async () => {
    const { box, rpc, ask } = await connect();
    const done = await rpc.call("bash", { command: "echo shown; exit 2" });
    expect(done.data).toEqual({
      output: "shown\n",
      exitCode: 2,
      cancelled: false,
      truncated: false,
    });
    expect(rpc.records[0]).toEqual({
      type: "bash_execution_update",
      id: done.id,
      delta: "shown\n",
    });
    const stopped = ask("bash", { command: "echo hidden; sleep 60", excludeFromContext: true });
    await rpc.next((record) => record.delta === "hidden\n");
    await ask("abort_bash");
    expect(await stopped).toMatchObject({ output: "hidden\n", cancelled: true });
    await rpc.prompt("hi");
    expect(saidBy("user", box.sent())).toEqual([
      expect.stringMatching(/shown\n```\nExit status: 2/),
      "hi",
    ]);
  });

  test("the tree, and moving between sessions", async () => {
    const { box, rpc, ask } = await connect();
    const asked = async () => saidBy("user", (await ask("get_messages")).messages);
    for (const text of ["one", "two"]) await rpc.prompt(text);
    const { sessionFile: sessionPath } = await ask("get_state");
    const { entryId } = (await ask("get_fork_messages")).messages[1];
    const { entries, leafId } = await ask("get_entries", { since: entryId });
    expect(entries).toMatchObject([{ id: leafId, parentId: entryId }]);
    expect(await ask("get_session_stats")).toMatchObject({
      ...{ userMessages: 2, assistantMessages: 2, tokens: { input: 200, output: 20, total: 220 } },
      ...{ cost: expect.closeTo(0.00024, 8), contextUsage: { tokens: 110 } },
    });
    await ask("set_label", { entryId, label: "mark" });
    expect(await ask("navigate_tree", { entryId })).toEqual({
      cancelled: false,
      editorText: "two",
    });
    await rpc.prompt("three");
    let [node] = (await ask("get_tree")).tree;
    while (node.children.length === 1) [node] = node.children;
    expect(node.children.map(({ label }) => label)).toEqual(["mark", undefined]);
    expect(box.read((await ask("export_html")).path)).toContain("three");
    await ask("export_jsonl", { outputPath: "branch.jsonl" });

    const moves = [
      ["clone", {}, ["one", "three"]],
      ["new_session", {}, []],
      ["switch_session", { sessionPath }, ["one", "three"]],
      ["fork", { entryId }, ["one"], { text: "two" }],
      ["import_session", { sessionPath: "branch.jsonl" }, ["one", "three"]],
    ];
    for (const [type, fields, expected, more] of moves) {
      expect(await ask(type, fields)).toEqual({ cancelled: false, ...more });
      expect(await asked(), type).toEqual(expected);
    }
    expect((await ask("list_sessions")).sessions.map(({ firstMessage }) => firstMessage)).toEqual(
      Array(4).fill("one"),
    );
  });

  test("a new session settles the old one's run, and takes the commands sent right behind it", async () => {
    const { box, rpc, ask } = await connect({ script: [HANG, "ok"] });
    await ask("prompt", { message: "old" });
    await delta(rpc);
    rpc.send('{"type":"new_session"}\n{"type":"prompt","message":"new"}\n');
    await waitFor(() => ofType(rpc.records, "agent_settled").length === 2);
    expect(ofType(rpc.records, "agent_settled").map(({ aborted }) => aborted)).toEqual([
      true,
      false,
    ]);
    expect(saidBy("user", box.sent())).toEqual(["new"]);
  });

  test("all work on 20,000 entries", async () => {
    const box = await sandbox({ script: (body) => (isSummary(body) ? "NOTES" : "ok") });
    box.write("s.jsonl", sessionText(box.cwd, rounds(5000)));
    const rpc = box.rpc(["--session", "s.jsonl"]);
    const data = async (type, fields = {}) => (await rpc.call(type, fields)).data;
    const chain = (await data("get_tree")).tree;
    for (const node of chain) chain.push(...node.children);
    expect(chain.length).toBe(20_000);
    expect((await data("get_entries")).entries.length).toBe(20_000);
    expect((await data("get_messages")).messages.length).toBe(20_000);
    expect((await data("get_fork_messages")).messages.length).toBe(5000);
    expect((await data("get_session_stats")).toolCalls).toBe(5000);
    expect(box.read((await data("export_html")).path).match(/reply \d+/g).length).toBe(5000);
    expect(await data("clone")).toEqual({ cancelled: false });
    expect((await data("fork", { entryId: "e19996" })).text).toBe("ask 4999");
    expect((await data("navigate_tree", { entryId: "e16000", summarize: true })).editorText).toBe(
      "ask 4000",
    );
    expect((await data("compact")).summary).toMatch(/^NOTES\n/);
    await rpc.prompt("hi");
    expect(await data("get_last_assistant_text")).toEqual({ text: "ok" });
  });
});

describe("bad input", () => {
  test("is refused by name, and changes nothing", async () => {
    const { box, rpc, ask } = await connect({
      files: { "gone.jsonl": sessionText("/no/such/folder", rounds(1)) },
    });
    await rpc.prompt("hi");
    const snapshot = async () => [
      await ask("get_state"),
      await ask("get_entries"),
      box.read("~/settings.json"),
    ];
    const before = await snapshot();
    const image = { type: "image", data: "data:image/png;base64,AAAA", mimeType: "image/png" };
    const cases = [
      ["set_thinking_level", { level: "ultra" }, /level: must be one of "off", .*"max"/],
      ["set_steering_mode", { mode: "some" }, /mode: must be one of "all", "one-at-a-time"/],
      [
        "prompt",
        { message: "x", streamingBehavior: "follow_up" },
        /streamingBehavior: .*"steer", "followUp"/,
      ],
      ["prompt", { message: " " }, /empty/],
      ["prompt", { message: "x", images: [image] }, /images\.0\.data/],
      ["set_model", { provider: "local", modelId: "three" }, /three/],
      ["set_session_name", { name: " " }, /empty/],
      ["fork", { entryId: "nowhere" }, /no entry/],
      ["fork", { entryId: before[1].leafId }, /not a user message/],
      ["get_entries", { since: "nowhere" }, /no entry/],
      ["switch_session", { sessionPath: "nowhere" }, /no session file/],
      ["switch_session", { sessionPath: "gone.jsonl" }, /no longer exists.*cwdOverride/],
      ["export_html", { outputPath: "." }, /Cannot export/],
      ["set_setting", { key: "them", value: "dark" }, /Did you mean theme/],
      ["set_setting", { key: "retry.enabled", value: 3 }, /retry\.enabled: must be/],
      ["toString", {}, /Unknown command/],
    ];
    for (const [type, { input }] of Object.entries(operations)) {
      // A setting's value can be anything.
      for (const field of Object.keys(input.properties).filter((name) => name !== "value"))
        cases.push([type, { [field]: {} }, `${field}: must be`]);
      for (const field of input.required ?? []) cases.push([type, {}, `${field}: missing`]);
    }
    for (const [type, fields, why] of cases)
      expect((await rpc.call(type, fields)).error, type).toMatch(why);
    expect(await snapshot()).toEqual(before);
    await ask("switch_session", { sessionPath: "gone.jsonl", cwdOverride: "." });
  });

  test("only LF ends a record, in whatever pieces it comes", async () => {
    const { box, rpc } = await connect();
    const line = Buffer.from('\ufeff{"type":"prompt",\r"message":"a\u2028b🙂"}\r\n\n');
    await rpc.call("get_state");
    for (const byte of line)
      await new Promise((resolve) => rpc.child.stdin.write(Buffer.of(byte), resolve));
    await rpc.settled();
    expect(saidBy("user", box.sent())).toEqual(["a\u2028b🙂"]);
    expect(ofType(rpc.records, "response").map(({ success }) => success)).toEqual([true, true]);
  });

  test("every random line gets one response", async () => {
    const { rpc, ask } = await connect();
    const type = fc.oneof(
      fc.jsonValue(),
      fc.constantFrom("get_state", "get_entries", "fork", "steer", "__proto__"),
    );
    const field = fc.jsonValue();
    const command = fc.record(
      { type, id: field, message: field, since: field, entryId: field },
      { requiredKeys: [] },
    );
    const json = fc.oneof(command, field).map((value) => JSON.stringify(value));
    const torn = fc.tuple(json, fc.nat(40)).map(([text, length]) => text.slice(0, length + 1));
    const noise = fc.uint8Array().map((bytes) => [0xff, ...bytes.filter((byte) => byte !== 0x0a)]);
    const deep = `${"[".repeat(100_000)}${"]".repeat(100_000)}`;
    const lines = fc.sample(fc.oneof(json, torn, noise), { seed: 7, numRuns: 1000 });
    lines.push(deep, `{"type":"fork","id":${deep},"entryId":${deep}}`);
    for (const line of lines)
      rpc.child.stdin.write(Buffer.concat([Buffer.from(line), Buffer.from("\n")]));
    await ask("get_state");
    expect(await rpc.close()).toMatchObject({ code: 0, stderr: "" });
    expect(ofType(rpc.records, "response")).toHaveLength(lines.length + 1);
  });

  test("a line over 128 MB is refused, and reading goes on", async () => {
    const { rpc, ask } = await connect();
    rpc.child.stdin.write(Buffer.alloc(128 * 2 ** 20 + 1, "x"));
    rpc.send("\n");
    await ask("get_state");
    expect(rpc.records[0]).toMatchObject({
      command: "parse",
      success: false,
      error: expect.stringContaining("128 MB"),
    });
  });
});

test("a client that stops reading holds a command back, and loses nothing", async () => {
  const box = await sandbox();
  const rpc = box.rpc([], { env: { TMPDIR: box.root } });
  rpc.child.stdout.pause();
  const done = rpc.call("bash", {
    command: "touch began; head -c 4000000 /dev/zero | tr '\\0' x; touch ended",
  });
  await waitFor(() => box.exists("began"));
  await sleep(500);
  expect(box.exists("ended")).toBe(false);
  rpc.child.stdout.resume();
  await done;
  expect(
    ofType(rpc.records, "bash_execution_update").reduce((sum, { delta }) => sum + delta.length, 0),
  ).toBe(4e6);
});

test.each([
  ["closing stdin", (child) => child.stdin.end(), 0],
  ["SIGTERM", (child) => child.kill("SIGTERM"), 143],
])("%s ends the run in order, and leaves no process", async (_, stop, code) => {
  const { box, rpc, ask } = await connect({ script: [bash("echo $$ > pid; sleep 60")] });
  await ask("prompt", { message: "go" });
  const pid = await waitFor(() => box.exists("pid") && Number(box.read("pid")));
  stop(rpc.child);
  expect(await rpc.exited).toMatchObject({ code, stderr: "" });
  expect(rpc.records.slice(-3).map(({ type }) => type)).toEqual([
    "turn_end",
    "agent_end",
    "agent_settled",
  ]);
  expect([isRunning(pid), box.read(box.sessionFiles()[0])]).toEqual([
    false,
    expect.stringContaining('"toolResult"'),
  ]);
});
