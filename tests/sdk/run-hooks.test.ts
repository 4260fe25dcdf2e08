// The hooks of a run: what each tells an extension, and what comes of a handler's answer.
import { describe, expect, test } from "vitest";
import { ofType, saidBy } from "../session/helpers.js";
import { echo, entryIds, startWithHook, textResult } from "./hosting.js";

const ONE_CALL = [echo("hello"), "done"];
const THE_CALL = { toolCallId: "call_0_0", toolName: "echo" };
const rolesOf = (messages) => messages.map(({ role }) => role);
const reminder = (content) => ({
  type: "custom_message",
  customType: "x",
  content,
  display: false,
});

describe("before a run", () => {
  test("input can transform a prompt", async () => {
    const { box, session, heard } = await startWithHook("input", {
      handler: ({ text }) => ({ action: "transform", text: text.toUpperCase() }),
    });
    await session.prompt("quiet", { source: "rpc" });

    expect(heard).toEqual([{ type: "input", text: "quiet", source: "rpc" }]);
    expect(saidBy("user", box.sent())).toEqual(["QUIET"]);
  });

  test("input can take a prompt, so that no run starts", async () => {
    const { box, session, heard } = await startWithHook("input", {
      handler: () => ({ action: "handled" }),
    });
    const images = [{ type: "image", data: "AAAA", mimeType: "image/png" }];
    const dispositions = [];
    await session.prompt("mine", { images, preflightResult: (one) => dispositions.push(one) });

    expect(heard).toEqual([{ type: "input", text: "mine", images, source: "interactive" }]);
    expect(dispositions).toEqual(["handled"]);
    expect(box.model.requests).toEqual([]);
  });

  test("before_agent_start adds a message, and sets the system prompt for one run", async () => {
    const answer = { systemPrompt: "Be brief.", message: { customType: "x", content: "A hint" } };
    const { box, session, heard } = await startWithHook("before_agent_start", {
      handler: ({ prompt }) => (prompt === "first" ? answer : undefined),
    });
    const usual = session.systemPrompt;
    await session.prompt("first");
    await session.prompt("second");

    expect(heard[0]).toMatchObject({
      messageType: "user",
      prompt: "first",
      images: [],
      systemPrompt: usual,
      systemPromptOptions: { cwd: box.cwd, selectedTools: session.getActiveToolNames() },
    });
    expect(saidBy("user", box.sent(0))).toEqual(["first", "A hint"]);
    expect(box.sent(0)[0].content).toBe("Be brief.");
    expect(box.sent(1)[0].content).toBe(usual);
  });

  test("before_agent_start can change the options of the system prompt in place", async () => {
    const { box, session } = await startWithHook("before_agent_start", {
      handler({ systemPromptOptions }) {
        systemPromptOptions.sections.mood = "Cheerful";
        systemPromptOptions.selectedTools = ["read"];
      },
    });
    await session.prompt("go");

    const [{ body }] = box.model.requests;
    expect(body.messages[0].content).toContain("<mood>\nCheerful\n</mood>");
    expect(body.tools.map((tool) => tool.function.name)).toEqual(["read"]);
  });
});

describe("a run and its turns", () => {
  test("agent_start comes once, before any request, and the run waits for it", async () => {
    const requestsSoFar = [];
    const { box, session, heard } = await startWithHook("agent_start", {
      script: ONE_CALL,
      async handler() {
        await new Promise((resolve) => setTimeout(resolve, 20));
        requestsSoFar.push(box.model.requests.length);
      },
    });
    await session.prompt("go");

    expect(heard).toEqual([{ type: "agent_start" }]);
    expect(requestsSoFar).toEqual([0]);
  });

  test("agent_end has the messages of its pass, and says whether a retry follows", async () => {
    const { session, heard } = await startWithHook("agent_end", {
      script: [{ status: 503 }, ...ONE_CALL],
    });
    await session.prompt("go");

    expect(heard.map(({ willRetry }) => willRetry)).toEqual([true, false]);
    expect(rolesOf(heard[0].messages)).toEqual(["system", "user", "assistant"]);
    expect(rolesOf(heard[1].messages)).toEqual(["assistant", "toolResult", "assistant"]);
  });

  test("agent_before_settle can add entries and ask for one more request", async () => {
    const answers = [{ entries: [reminder("Check it")], continue: true }];
    const { box, session, events, heard } = await startWithHook("agent_before_settle", {
      handler: () => answers.shift(),
    });
    await session.prompt("go");

    const event = { type: "agent_before_settle", entries: [], continue: false };
    expect(heard).toEqual([event, event]);
    expect(saidBy("user", box.sent(1))).toEqual(["go", "Check it"]);
    expect(ofType(events, "agent_settled")).toHaveLength(1);
  });

  test("agent_settled comes when the session is idle, with the error of a failed run", async () => {
    const wasIdle = [];
    const { session, heard } = await startWithHook("agent_settled", {
      script: ["fine", { status: 400, error: "Refused" }],
      handler: (_event, ctx) => void wasIdle.push(ctx.isIdle()),
    });
    await session.prompt("first");
    await session.prompt("second");

    expect(heard).toEqual([
      { type: "agent_settled", aborted: false },
      { type: "agent_settled", aborted: false, error: expect.stringContaining("Refused") },
    ]);
    expect(wasIdle).toEqual([true, true]);
  });

  test("turn_start counts the turns of each run from zero", async () => {
    const { session, heard } = await startWithHook("turn_start", { script: ONE_CALL });
    await session.prompt("first");
    await session.prompt("second");

    expect(heard.map(({ turnIndex }) => turnIndex)).toEqual([0, 1, 0]);
    expect(heard[0].timestamp).toEqual(expect.any(Number));
  });

  test("turn_gate is asked before each request but the first, and can stop the run", async () => {
    const { box, session, events, heard } = await startWithHook("turn_gate", {
      script: [echo("1"), echo("2"), echo("3"), "done"],
      handler: ({ turnsTaken }) => (turnsTaken === 2 ? { stop: "Enough" } : undefined),
    });
    await session.prompt("go");

    expect(heard.map(({ turnsTaken }) => turnsTaken)).toEqual([1, 2]);
    expect(box.model.requests).toHaveLength(2);
    expect(ofType(events, "agent_settled")).toMatchObject([{ error: "Enough" }]);
  });

  test("turn_end names the reply, its results, their entries and the outcome", async () => {
    const { session, heard } = await startWithHook("turn_end", {
      script: [echo("hello"), { status: 400 }],
    });
    await session.prompt("go");

    expect(heard).toMatchObject([
      {
        turnIndex: 0,
        outcome: "completed",
        message: { role: "assistant", stopReason: "toolUse" },
        messageEntryId: entryIds("assistant", session)[0],
        toolResults: [{ ...THE_CALL, ...textResult("hello") }],
        toolResultEntryIds: entryIds("toolResult", session),
        entries: [],
        continue: false,
      },
      { turnIndex: 1, outcome: "error", toolResults: [] },
    ]);
  });

  test("turn_end can add entries and ask for one more request", async () => {
    const note = { type: "custom", customType: "note", data: 7 };
    const answers = [{ entries: [note, reminder("Go on")], continue: true }];
    const { box, session, events } = await startWithHook("turn_end", {
      handler: () => answers.shift(),
    });
    await session.prompt("go");

    expect(saidBy("user", box.sent(1))).toEqual(["go", "Go on"]);
    expect(ofType(session.sessionManager.getBranch(), "custom")).toMatchObject([note]);
    expect(ofType(events, "entry_appended")).toMatchObject([{ entry: note }]);
  });
});

describe("messages", () => {
  test("message_start announces each message, and a reply while it is empty", async () => {
    const { session, heard } = await startWithHook("message_start", { script: ONE_CALL });
    await session.prompt("go");

    const messages = heard.map(({ message }) => message);
    expect(rolesOf(messages)).toEqual(["system", "user", "assistant", "toolResult", "assistant"]);
    expect(messages[2].content).toEqual([]);
  });

  test("message_update carries each piece of a reply", async () => {
    const { session, heard } = await startWithHook("message_update", {
      script: [{ text: "abcdef", size: 2 }],
    });
    await session.prompt("go");

    expect(heard.map(({ assistantMessageEvent }) => assistantMessageEvent)).toMatchObject([
      { type: "text_start" },
      { type: "text_delta", delta: "ab" },
      { type: "text_delta", delta: "cd" },
      { type: "text_delta", delta: "ef" },
      { type: "text_end" },
    ]);
    expect(heard.at(-1).message).toMatchObject({ role: "assistant", ...textResult("abcdef") });
  });

  test("message_end can replace a message everywhere, but not change its role", async () => {
    const { box, session, events, heard } = await startWithHook("message_end", {
      script: ["secret"],
      handler: ({ message }) => ({
        message: { ...message, role: "assistant", ...textResult("redacted") },
      }),
    });
    await session.prompt("go");

    expect(heard.at(-1).message).toMatchObject(textResult("secret"));
    expect(ofType(events, "message_end").at(-1).message).toMatchObject(textResult("redacted"));
    expect(box.read(session.sessionFile)).not.toContain("secret");
    expect(saidBy("user", session.messages)).toEqual(["go"]);
  });

  test("context changes the messages of a request, and not the session's", async () => {
    const { box, session, heard } = await startWithHook("context", {
      handler({ messages }) {
        messages[0].content = "changed";
        return { messages: [...messages, { role: "user", content: "added", timestamp: 1 }] };
      },
    });
    await session.prompt("go");

    expect(rolesOf(heard[0].messages)).toEqual(["user"]);
    expect(saidBy("user", box.sent())).toEqual(["changed", "added"]);
    expect(saidBy("user", session.messages)).toEqual(["go"]);
  });
});

describe("the provider", () => {
  test("before_provider_headers can add a header in place", async () => {
    const { box, session } = await startWithHook("before_provider_headers", {
      handler({ headers }) {
        headers["x-team"] = "blue";
      },
    });
    await session.prompt("go");

    expect(box.model.requests[0].headers["x-team"]).toBe("blue");
  });

  test("before_provider_request sees the payload, and can replace it", async () => {
    const { box, session, heard } = await startWithHook("before_provider_request", {
      handler: ({ payload }) => ({ ...payload, seed: 7 }),
    });
    await session.prompt("go");

    expect(heard[0].payload).toMatchObject({ model: "one", messages: box.sent() });
    expect(box.model.requests[0].body.seed).toBe(7);
  });

  test("after_provider_response has the status and the headers", async () => {
    const { session, heard } = await startWithHook("after_provider_response");
    await session.prompt("go");

    expect(heard).toMatchObject([
      { status: 200, headers: { "content-type": "text/event-stream" } },
    ]);
  });

  test("provider_stream_event has each event as the provider sent it", async () => {
    const { session, heard } = await startWithHook("provider_stream_event", { script: ["hi"] });
    await session.prompt("go");

    expect(heard[1]).toEqual({
      type: "provider_stream_event",
      provider: "local",
      api: "openai-completions",
      model: "one",
      data: { id: "scripted", choices: [{ index: 0, delta: { content: "hi" } }] },
    });
  });
});

describe("tools", () => {
  test("tool_call can change the input in place, and the log keeps the model's", async () => {
    const seen = [];
    const { box, session } = await startWithHook("tool_call", {
      script: ONE_CALL,
      handler(event) {
        seen.push(structuredClone(event));
        event.input.text = "changed";
      },
    });
    await session.prompt("go");

    expect(seen).toMatchObject([{ ...THE_CALL, input: { text: "hello" } }]);
    expect(saidBy("tool", box.sent())).toEqual(["changed"]);
    expect(box.sent().at(-2).tool_calls[0].function.arguments).toBe('{"text":"hello"}');
  });

  test("tool_gate sees whether a tool only reads, and cannot change the input", async () => {
    const { box, session, heard } = await startWithHook("tool_gate", {
      script: [echo("hello"), { calls: [["write", { path: "f", content: "kept" }]] }, "done"],
      settings: { undo: { enabled: false } },
      handler({ input }) {
        input.content = "changed";
      },
    });
    await session.prompt("go");

    expect(heard).toMatchObject([
      { ...THE_CALL, input: { text: "hello" }, isReadOnly: true },
      { toolName: "write", input: { path: "f" }, isReadOnly: false },
    ]);
    expect(box.read("f")).toBe("kept");
  });

  describe.each(["tool_call", "tool_gate"])("%s", (hook) => {
    test("can block a call, and the model hears why", async () => {
      const { box, session } = await startWithHook(hook, {
        script: ONE_CALL,
        handler: () => ({ block: true, reason: "Not today" }),
      });
      await session.prompt("go");

      expect(saidBy("tool", box.sent())).toEqual(["Not today"]);
    });

    test("can end the run along with the call", async () => {
      const { box, session } = await startWithHook(hook, {
        script: ONE_CALL,
        handler: () => ({ block: true, terminate: true }),
      });
      await session.prompt("go");

      expect(box.model.requests).toHaveLength(1);
      expect(session.messages.at(-1)).toMatchObject({ role: "toolResult", isError: true });
    });

    test("blocks the call when its handler throws", async () => {
      const { box, session } = await startWithHook(hook, {
        script: ONE_CALL,
        handler: () => Promise.reject(new Error("Broken check")),
      });
      await session.prompt("go");

      expect(saidBy("tool", box.sent())).toEqual([expect.stringMatching(/not run.*Broken check/)]);
    });
  });

  test("tool_result can replace some fields of a result, and the rest stay", async () => {
    const { box, session, heard } = await startWithHook("tool_result", {
      script: ONE_CALL,
      handler: () => ({ ...textResult("redacted"), isError: true }),
    });
    await session.prompt("go");

    const details = { length: 5 };
    expect(heard).toMatchObject([
      { ...THE_CALL, ...textResult("hello"), input: { text: "hello" }, details, isError: false },
    ]);
    expect(saidBy("tool", box.sent())).toEqual(["redacted"]);
    expect(session.messages.at(-2)).toMatchObject({ role: "toolResult", isError: true, details });
  });

  test.each([
    ["tool_execution_start", { args: { text: "hello" } }],
    ["tool_execution_update", { args: { text: "hello" }, partialResult: textResult("halfway") }],
    [
      "tool_execution_end",
      { result: textResult("hello"), isError: false, durationMs: expect.any(Number) },
    ],
  ])("%s reaches extensions as it does subscribers", async (hook, fields) => {
    const { session, events, heard } = await startWithHook(hook, { script: ONE_CALL });
    await session.prompt("go");

    expect(heard).toMatchObject([{ ...THE_CALL, ...fields }]);
    expect(heard).toEqual(ofType(events, hook));
  });
});
