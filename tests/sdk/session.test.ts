// How a session orders its work, its events and its end, as a program on the SDK sees it.
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createAgentSession } from "../../src/index.ts";
import { expectValidRequests, ofType, saidBy } from "../session/helpers.js";
import { sandbox } from "../support/index.ts";
import {
  echo,
  entryIds,
  gate,
  readingTool,
  startHost,
  startWithHook,
  textResult,
} from "./hosting.js";

const KEEP_LITTLE = { compaction: { keepRecentTokens: 1 } };
const note = (content) => ({ customType: "note", content });

/** Starts a run whose first reply the model holds back until `reply.open()`. */
async function startHeldRun(setUp) {
  const reply = gate();
  const started = await startHost({ script: () => reply.pass().then(() => "ok"), ...setUp });
  const running = started.session.prompt("go");
  await reply.reached;
  return { ...started, reply, running };
}

describe("events", () => {
  test("reach subscribers only once extensions have handled them", async () => {
    const order = [];
    const { session } = await startWithHook("agent_start", {
      handler: () => nextTurn().then(() => void order.push("extension")),
    });
    session.subscribe(({ type }) => {
      if (type === "agent_start") order.push("subscriber");
    });
    await session.prompt("go");

    expect(order).toEqual(["extension", "subscriber"]);
  });

  test("tell of a message's end only once it is in the log", async () => {
    const { session, events } = await startHost({ script: [echo("hello"), "done"] });
    const lastInLog = [];
    session.subscribe(({ type }) => {
      if (type === "message_end") lastInLog.push(session.sessionManager.getLeafEntry().message);
    });
    await session.prompt("go");

    expect(lastInLog).toEqual(ofType(events, "message_end").map(({ message }) => message));
    expect(lastInLog).toHaveLength(5);
  });

  test("stop for a listener that has unsubscribed", async () => {
    const { session } = await startHost();
    const listener = vi.fn();
    const unsubscribe = session.subscribe(listener);
    unsubscribe();
    await session.prompt("go");

    expect(listener).not.toHaveBeenCalled();
  });

  test("include the warnings from before anyone listened", async () => {
    const { notices } = await startHost({ settings: { defaultProvider: "gone" } });

    expect(notices()).toEqual([expect.stringContaining("gone/one is unknown")]);
  });

  test("wait for a reader that has fallen behind", async () => {
    const { session, events } = await startHost();
    const reader = gate();
    session.backpressure = reader.pass;
    const running = session.prompt("go");
    await reader.reached;
    await sleep(10);
    expect(ofType(events, "turn_start")).toEqual([]);

    reader.open();
    await running;
    expect(session.getLastAssistantText()).toBe("ok");
  });

  test("leave out a tool's updates once it has ended", async () => {
    let update;
    const late = readingTool("late", async (_id, _input, _signal, onUpdate) => {
      update = onUpdate;
      return textResult("over");
    });
    const { session, events } = await startHost({
      script: [{ calls: [["late", {}]] }, "done"],
      tools: [late],
    });
    await session.prompt("go");
    update(textResult("too late"));
    await nextTurn();

    expect(ofType(events, "tool_execution_update")).toEqual([]);
  });

  test("tell of a move in the tree", async () => {
    const { session, events } = await startHost();
    await session.prompt("go");
    await session.navigateTree(entryIds("user", session)[0]);

    expect(ofType(events, "branch_changed")).toHaveLength(1);
  });
});

describe("waiting", () => {
  test("a compaction waits for the run in progress", async () => {
    const { session, events, reply, running } = await startHeldRun({ settings: KEEP_LITTLE });
    const compacting = session.compact();
    reply.open();
    await Promise.all([running, compacting]);

    expect(events.slice(-3)).toMatchObject([
      { type: "agent_settled", aborted: false },
      { type: "compaction_start" },
      { type: "compaction_end", aborted: false },
    ]);
  });

  test("a prompt waits for the compaction in progress", async () => {
    const summary = gate();
    const { box, session } = await startHost({
      script: (_body, index) => (index === 1 ? summary.pass().then(() => "SUMMARY") : "ok"),
      settings: KEEP_LITTLE,
    });
    await session.prompt("first");
    const compacting = session.compact();
    await summary.reached;

    const running = session.prompt("second");
    await nextTurn();
    summary.open();
    await Promise.all([compacting, running]);

    expect(saidBy("user", box.sent())).toEqual([expect.stringContaining("SUMMARY"), "second"]);
  });

  test("a message for the next turn goes with the next prompt, once", async () => {
    const { box, session } = await startHost();
    await session.sendCustomMessage(note("A hint"), { deliverAs: "nextTurn" });
    await session.prompt("first");
    await session.prompt("second");

    expect(saidBy("user", box.sent())).toEqual(["first", "A hint", "second"]);
  });

  test("a message that starts no turn never comes between a call and its result", async () => {
    const { box, session } = await startWithHook("tool_execution_start", {
      script: [echo("hello"), "done"],
      handler: () => session.sendCustomMessage(note("Aside"), { triggerTurn: false }),
    });
    await session.prompt("go");

    const roles = session.messages.map(({ role }) => role);
    expect(roles.slice(2)).toEqual(["assistant", "toolResult", "custom", "assistant"]);
    expectValidRequests(box);
  });

  test("waitForIdle covers the user's own command", async () => {
    const { session } = await startHost();
    void session.executeBash("echo hello");
    await session.waitForIdle();

    expect(session.messages).toMatchObject([{ role: "bashExecution", exitCode: 0 }]);
  });

  test("an extension's command cannot be queued", async () => {
    const { session } = await startHost();

    await expect(session.steer("/undo")).rejects.toThrow("cannot be queued");
    await expect(session.followUp("/undo")).rejects.toThrow("cannot be queued");
    expect(session.clearQueue()).toEqual({ steering: [], followUp: [] });
  });
});

describe("limits", () => {
  test("a tool that is switched off does not run when the model calls it", async () => {
    const { box, session } = await startHost({ script: [echo("hello"), "done"] });
    session.setActiveToolsByName(["read"]);
    await session.prompt("go");

    expect(saidBy("tool", box.sent())).toEqual([expect.stringContaining('no tool named "echo"')]);
  });

  test("turn_gate also stops a request that an extension asks for", async () => {
    const answers = [{ continue: true }];
    function extension(pi) {
      pi.on("agent_before_settle", () => answers.shift());
      pi.on("turn_gate", () => ({ stop: "Enough" }));
    }
    const { box, session, events } = await startHost({ extension });
    await session.prompt("go");

    expect(box.model.requests).toHaveLength(1);
    expect(ofType(events, "agent_settled")).toMatchObject([{ error: "Enough" }]);
  });

  test("a model without credentials is refused, and the old one stays", async () => {
    const { session } = await startHost();
    const [keyless] = session.modelRuntime.getModels("anthropic");

    await expect(session.setModel(keyless)).rejects.toThrow(/anthropic/i);
    expect(session.model.id).toBe("one");
  });

  test("the thinking level outlasts a model that cannot think", async () => {
    const { session } = await startHost();
    session.setThinkingLevel("high");

    await session.cycleModel();
    expect(session.thinkingLevel).toBe("off");

    await session.cycleModel();
    expect(session.thinkingLevel).toBe("high");
  });
});

describe("lifetimes", () => {
  test("extensions start at the first prompt, unless they were bound, and only once", async () => {
    const onStart = vi.fn();
    const extensionFactories = [(pi) => pi.on("session_start", onStart)];
    const { cwd, agentDir } = await sandbox();
    const resourceLoaderOptions = { extensionFactories };
    const { session } = await createAgentSession({ cwd, agentDir, resourceLoaderOptions });
    onTestFinished(() => session.dispose());
    expect(onStart).not.toHaveBeenCalled();

    await session.prompt("go");
    expect(onStart).toHaveBeenCalledOnce();

    await session.bindExtensions();
    expect(onStart).toHaveBeenCalledOnce();
  });

  test("a reload reads the settings again", async () => {
    const { box, session } = await startHost();
    box.write("~/settings.json", { steeringMode: "all" });
    await session.reload();

    expect(session.settingsManager.current.steeringMode).toBe("all");
  });

  test.each([
    ["a reload", (host) => host.session.reload()],
    ["a new session", (host) => host.newSession()],
  ])("after %s, only the new instance of an extension can act", async (_name, renew) => {
    const instances = [];
    const { host } = await startHost({ extension: (pi) => void instances.push(pi) });
    await renew(host);
    const [old, fresh] = instances;

    fresh.setSessionName("fresh");
    expect(() => old.setSessionName("old")).toThrow("session has ended");
    expect(host.session.sessionName).toBe("fresh");
  });

  test("dispose stops the run", async () => {
    const { session } = await startHeldRun();
    const { signal } = session;
    session.dispose();

    expect(signal.aborted).toBe(true);
  });

  test("shutdown stops the user's own command", async () => {
    const { session } = await startHost();
    const output = gate();
    const command = session.executeBash("echo started; sleep 5", () => void output.pass());
    await output.reached;
    await session.shutdown();

    expect(await command).toMatchObject({ cancelled: true });
  });

  test("replacements that are asked for together happen one after the other", async () => {
    const { host, session, heard } = await startWithHook("session_start");
    await Promise.all([host.newSession(), host.newSession()]);

    const [, first, second] = heard.map(({ previousSessionFile }) => previousSessionFile);
    expect(first).toBe(session.sessionFile);
    expect(second).toEqual(expect.any(String));
    expect(second).not.toBe(first);
  });

  test("a replacement that fails leaves the run in progress alone", async () => {
    const { host, session, reply, running } = await startHeldRun();
    const setup = () => Promise.reject(new Error("No luck"));

    await expect(host.newSession({ setup })).rejects.toThrow("No luck");
    reply.open();
    await running;

    expect(host.session).toBe(session);
    expect(session.getLastAssistantText()).toBe("ok");
  });
});
