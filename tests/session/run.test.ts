import * as Type from "typebox/type";
import { describe, expect, test } from "vitest";
import { startSession } from "../support/host.js";
import { jsonLines, waitFor } from "../support/index.ts";
import { bash, expectValidRequests, ofType, saidBy, textOf } from "./helpers.js";

const HANG = { text: "half an answer", end: "hang" };
const seen = (events, type) => waitFor(() => ofType(events, type)[0], type);

describe("a run", () => {
  test("emits its events in pi's order", async () => {
    const { session, events } = await startSession({ script: [bash("echo hi"), "Done."] });
    await session.prompt("go");
    const message = (role) => [`message_start ${role}`, `message_end ${role}`];
    const names = events
      .filter(({ type }) => !type.endsWith("_update"))
      .map(({ type, message }) => (type.startsWith("message") ? `${type} ${message.role}` : type));
    expect(names).toEqual([
      ...[
        "agent_start",
        "turn_start",
        ...message("system"),
        ...message("user"),
        ...message("assistant"),
      ],
      ...["tool_execution_start", "tool_execution_end", ...message("toolResult"), "turn_end"],
      ...["turn_start", ...message("assistant"), "turn_end", "agent_end", "agent_settled"],
    ]);
    expect(session.getLastAssistantText()).toBe("Done.");
  });

  test("has the prompt on disk before its request is sent", async () => {
    const script = () => jsonLines(box.read(session.sessionFile)).at(-1).message.content[0].text;
    const { box, session } = await startSession({ script });
    await session.prompt("keep this");
    expect(session.getLastAssistantText()).toBe("keep this");
  });

  test("runs a turn's changes one after another, and gives results in the calls' order", async () => {
    const edit = (oldText, newText) => ["edit", { path: "f", edits: [{ oldText, newText }] }];
    const calls = [
      ["bash", { command: "sleep 0.1; touch flag; echo waited" }],
      ["bash", { command: "test -e flag && echo raised" }],
      ...[["write", { path: "f", content: "a" }], edit("a", "b"), edit("b", "c")],
    ];
    const { box, session } = await startSession({ script: [{ calls }, "ok"] });
    await session.prompt("go");
    expect(saidBy("tool", box.sent()).slice(0, 2)).toEqual(["waited\n", "raised\n"]);
    expect(box.read("f")).toBe("c");
  });

  test.each([
    ["cut off", "write", '{"path":"f","content":"ha', /not run.*again/s],
    ["missing a field", "write", { path: "f" }, /content: missing/],
    ["of the wrong type", "write", { path: "f", content: { a: 1 } }, /content: must be string/],
    ["for no tool", "erase", { path: "f" }, /no tool named "erase".*read, bash, edit, write/],
  ])("never runs a call that is %s, and tells the model why", async (_, name, args, why) => {
    const { box, session } = await startSession({
      script: [{ calls: [[name, args]] }, "ok"],
      files: { f: "whole" },
    });
    await session.prompt("go");
    expect([box.read("f"), saidBy("tool", box.sent())]).toEqual([
      "whole",
      [expect.stringMatching(why)],
    ]);
  });

  test("mends slips of type before it validates", async () => {
    const parameters = Type.Object({
      ...{ n: Type.Number(), flag: Type.Boolean(), text: Type.String() },
      ...{ list: Type.Array(Type.Number()), spare: Type.Optional(Type.String()) },
    });
    const execute = async (_id, input) => ({
      content: [{ type: "text", text: JSON.stringify(input) }],
    });
    const script = [
      { calls: [["echo", { n: "2", flag: "true", text: 7, list: "[1]", spare: null }]] },
      "ok",
    ];
    const customTools = [
      { name: "echo", label: "echo", description: "Echoes", parameters, execute },
    ];
    const { box, session } = await startSession({ script }, { customTools });
    await session.prompt("go");
    expect(JSON.parse(saidBy("tool", box.sent())[0])).toEqual({
      n: 2,
      flag: true,
      text: "7",
      list: [1],
    });
  });

  test("outlives a listener that throws", async () => {
    const { session, notices } = await startSession();
    session.subscribe(({ type }) => type === "turn_start" && JSON.parse("{"));
    await session.prompt("go");
    expect([session.getLastAssistantText(), notices()]).toEqual([
      "ok",
      [expect.stringMatching(/failed on turn_start/)],
    ]);
  });

  test("logs the system prompt once, and then only what changes", async () => {
    const { session } = await startSession();
    await session.prompt("one");
    await session.prompt("two");
    session.setActiveToolsByName(["read", "bash", "edit"]);
    await session.prompt("three");
    const system = session.messages.filter(({ role }) => role === "system");
    expect(system.map((m) => [m.toolsAdded?.length, m.toolsRemoved])).toEqual([
      [4, undefined],
      [undefined, [{ name: "write" }]],
    ]);
  });
});

describe("queues", () => {
  test.each([
    ["one-at-a-time", ["go", "s1", "s2", "f1", "f2"]],
    ["all", ["go", "s2", "f2"]],
  ])("in %s mode, steering comes before follow-ups", async (mode, lastOfEach) => {
    const { box, session, events } = await startSession({
      script: [bash("until [ -e go ]; do sleep 0.01; done"), "ok"],
      settings: { steeringMode: mode, followUpMode: mode },
    });
    const run = session.prompt("go");
    await seen(events, "tool_execution_start");
    await expect(session.prompt("unqueued")).rejects.toThrow(/streamingBehavior/);
    await session.followUp("f1");
    await session.steer("s1");
    await session.prompt("f2", { streamingBehavior: "followUp" });
    await session.prompt("s2", { streamingBehavior: "steer" });
    box.write("go", "");
    await run;
    expect(box.model.requests.map(({ body }) => textOf(body.messages.at(-1).content))).toEqual(
      lastOfEach,
    );
    expect(saidBy("user", box.sent())).toEqual(["go", "s1", "s2", "f1", "f2"]);
    expect(ofType(events, "agent_settled")).toHaveLength(1);
  });

  test("a queued message still gets its turn after a failed request", async () => {
    const script = async (_, index) =>
      index ? "answered" : session.followUp("next").then(() => ({ status: 400 }));
    const { box, session, events } = await startSession({ script });
    await session.prompt("go");
    expect(saidBy("user", box.sent())).toEqual(["go", "next"]);
    expect(ofType(events, "agent_settled")).toEqual([{ type: "agent_settled", aborted: false }]);
  });
});

describe("abort", () => {
  test("keeps the partial answer in the log, out of later requests, and leaves the queue", async () => {
    const { box, session, events } = await startSession({ script: [HANG, "ok"] });
    void session.prompt("go");
    await waitFor(() => events.some((event) => event.assistantMessageEvent?.delta === "answer"));
    await session.followUp("later");
    await session.abort();
    expect(events.at(-1)).toEqual({ type: "agent_settled", aborted: true });
    expect(session.clearQueue()).toEqual({ steering: [], followUp: ["later"] });
    await session.prompt("again");
    expect(box.read(session.sessionFile)).toMatch(/half an answer.*"stopReason":"aborted"/);
    expect(saidBy("assistant", box.sent())).toEqual([]);
  });

  test("gives a running call its result, and holds the user's command until then", async () => {
    const { box, session, events } = await startSession({ script: [bash("sleep 60"), "ok"] });
    void session.prompt("go");
    await seen(events, "tool_execution_update");
    await session.executeBash("echo aside");
    await session.abort();
    await session.prompt("again");
    expect(
      box
        .sent()
        .slice(3)
        .map(({ role, content }) => `${role} ${textOf(content)}`),
    ).toEqual(["tool [Aborted.]", expect.stringMatching(/^user Ran `echo aside`/), "user again"]);
    expectValidRequests(box);
  });
});

describe("retry", () => {
  test.each([
    ["429", { status: 429 }],
    ["503", { status: 503 }],
    ["overload", { status: 529, error: "overloaded" }],
    ["a dropped connection", { text: "partial", end: "drop" }],
    ["a stream that ends early", { text: "partial", end: "early" }],
    ["a stream that stalls", { text: "partial", end: "hang" }, { httpIdleTimeoutMs: 1000 }],
  ])("follows %s, and sends no partial output", async (_, fault, settings = {}) => {
    const { box, session, events } = await startSession({ script: [fault, "whole"], settings });
    await session.prompt("go");
    expect(box.sent(1)).toEqual(box.sent(0));
    expect(events.filter(({ type }) => /retry|agent_(end|settled)/.test(type))).toMatchObject([
      { type: "agent_end", willRetry: true },
      { type: "auto_retry_start", attempt: 1, maxAttempts: 3 },
      { type: "auto_retry_end", success: true },
      { type: "agent_end", willRetry: false },
      { type: "agent_settled" },
    ]);
    for (const { message } of ofType(events, "turn_end"))
      expect(message.durationMs).toBeTypeOf("number");
  });

  test.each([
    ["doubles its wait, then gives up", { status: 500 }, {}, [5, 10, 20]],
    ["can be switched off", { status: 500 }, { enabled: false }, []],
    ["is not tried on a refusal", { status: 401 }, {}, []],
    [
      "waits as long as the server asks",
      { status: 429, headers: { "retry-after": "0.05" } },
      {},
      [50, 50, 50],
    ],
    ["does not wait for an hour", { status: 429, headers: { "retry-after": "3600" } }, {}, []],
  ])("%s", async (_, fault, retry, delays) => {
    const { box, session, events } = await startSession({
      script: [fault],
      settings: { retry: { baseDelayMs: 5, ...retry } },
    });
    await session.prompt("go");
    expect(ofType(events, "auto_retry_start").map(({ delayMs }) => delayMs)).toEqual(delays);
    expect(box.model.requests).toHaveLength(delays.length + 1);
    expect(events.at(-1).error).toContain(String(fault.status));
  });

  test.each(["abortRetry", "abort"])("ends at %s", async (stop) => {
    const settings = { retry: { baseDelayMs: 50_000 } };
    const { session, events } = await startSession({ script: [{ status: 500 }], settings });
    session.subscribe(({ type }) => type === "auto_retry_start" && session[stop]());
    await session.prompt("go");
    expect(events.slice(-2)).toMatchObject([
      { success: false },
      { type: "agent_settled", aborted: stop === "abort" },
    ]);
  });
});
