// Who owns what, and for how long.
import fs from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import {
  connect,
  createAgentSession,
  createEventBus,
  DefaultResourceLoader,
  SessionManager,
} from "../../src/index.ts";
import { Scope } from "../../src/support/scope.ts";
import { gate } from "../support/gate.js";
import { startSession } from "../support/host.js";
import { sandbox, waitFor } from "../support/index.ts";

const runsEcho = ({ messages }) =>
  messages.at(-1).role === "tool" ? "ok" : { calls: [["bash", { command: "echo ran" }]] };
const lastResult = (session) =>
  session.messages.findLast(({ role }) => role === "toolResult").content[0].text;
const providersOf = (session) => [
  ...new Set(session.modelRuntime.getAvailable().map(({ provider }) => provider)),
];
const EXTRA = {
  baseUrl: "http://127.0.0.1:1/v1",
  api: "openai-completions",
  apiKey: "key",
  models: [{ id: "three" }],
};

function isRunning(pid) {
  try {
    return (
      process.kill(pid, 0) && !/^\d+ \(.*\) Z/.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"))
    );
  } catch {
    return false;
  }
}

async function sharedLoader(setUp, options) {
  const box = await sandbox(setUp);
  vi.stubEnv("HOME", box.home);
  const { cwd, agentDir } = box;
  const resourceLoader = new DefaultResourceLoader({ cwd, agentDir, ...options });
  await resourceLoader.reload();

  async function open() {
    const sessionManager = SessionManager.inMemory(cwd);
    const { session } = await createAgentSession({ agentDir, resourceLoader, sessionManager });
    onTestFinished(() => session.dispose());
    return session;
  }
  return { box, open };
}

test("a scope cleans up once, the latest first, and past a failure", () => {
  const scope = new Scope();
  const done = [];
  scope.add(() => done.push("first"));
  const early = scope.add(() => done.push("early"));
  scope.add(() => {
    throw new Error("broken");
  });
  scope.add(() => done.push("last"));

  early();
  expect(() => scope.close()).toThrow("broken");
  scope.add(() => done.push("late"));
  scope.close();
  expect(done).toEqual(["early", "last", "first", "late"]);
});

describe("a waiting prompt", () => {
  async function whileCompacting() {
    const slow = gate();
    const extension = (pi) =>
      pi.on("session_before_compact", ({ signal }) => {
        signal.addEventListener("abort", slow.open);
        return slow.pass().then(() => ({ cancel: true }));
      });
    const settings = { compaction: { keepRecentTokens: 1 } };
    const started = await startSession({ settings }, { extension });
    const { session } = started;
    await session.prompt("one");
    await session.prompt("two");

    const compacting = session.compact().catch(() => {});
    await slow.reached;
    const waiting = session.prompt("WAITING").catch(() => {});
    await waitFor(() => session.queue.size === 1);
    return { ...started, slow, over: Promise.all([compacting, waiting]) };
  }

  test("is listed, and runs after the compaction", async () => {
    const { session, box, slow, over } = await whileCompacting();
    expect(session.queue.texts().followUp).toEqual(["WAITING"]);
    slow.open();
    await over;
    expect(JSON.stringify(box.sent())).toContain("WAITING");
  });

  test("starts nothing after an abort, and can be taken back", async () => {
    const { session, box, over } = await whileCompacting();
    await session.abort();
    await over;
    expect(JSON.stringify(box.sent())).not.toContain("WAITING");
    expect(session.clearQueue().followUp).toEqual(["WAITING"]);
  });

  test("never runs in a session that was replaced", async () => {
    const { session, host, over } = await whileCompacting();
    await host.newSession();
    await over;
    expect(JSON.stringify(session.messages)).not.toContain("WAITING");
    await expect(session.prompt("more")).rejects.toThrow("This session has ended");
  });
});

describe("a reload", () => {
  test("holds a prompt until the new extensions are there", async () => {
    const slow = gate();
    let loads = 0;
    const extension = () => (++loads > 1 ? slow.pass() : undefined);
    const { session } = await startSession({ script: runsEcho }, { extension });

    const reloading = session.reload();
    await slow.reached;
    const prompting = session.prompt("go");
    slow.open();
    await Promise.all([reloading, prompting]);
    expect(lastResult(session)).toBe("ran\n");
  });

  test("keeps tools switched off", async () => {
    const { session } = await startSession();
    session.setActiveToolsByName(["read"]);
    await session.reload();
    expect(session.getActiveToolNames()).toEqual(["read"]);
  });

  test("drops the provider, listener and process of an instance that is gone", async () => {
    const eventBus = createEventBus();
    const heard = [];
    let sleeping;
    function extension(pi) {
      if (sleeping) return;
      pi.registerProvider("extra", EXTRA);
      pi.events.on("news", (data) => heard.push(data));
      pi.onClose(() => heard.push("closed"));
      sleeping = pi.exec("sleep", ["300"]);
    }
    const { session } = await startSession({}, { extension, resourceLoaderOptions: { eventBus } });
    eventBus.emit("news", "before");
    expect(providersOf(session)).toEqual(["local", "extra"]);

    await session.reload();
    eventBus.emit("news", "after");
    expect(providersOf(session)).toEqual(["local"]);
    expect(heard).toEqual(["before", "closed"]);
    expect((await sleeping).killed).toBe(true);
  });
});

describe("sessions on one loader", () => {
  test("keep their own entries and flags, even when they open side by side", async () => {
    function marker(pi) {
      pi.registerFlag("last", { type: "string", default: "none" });
      pi.on("before_agent_start", ({ prompt }) => {
        pi.appendEntry("mark", `${pi.getFlag("last")}, ${prompt}`);
        pi.setFlag("last", prompt);
      });
    }
    const { open } = await sharedLoader({}, { extensionFactories: [marker] });
    const sessions = await Promise.all([open(), open(), open()]);
    for (const [index, session] of sessions.entries()) await session.prompt(`p${index}`);

    const marks = sessions.map(({ sessionManager }) =>
      sessionManager
        .getEntries()
        .flatMap(({ customType, data }) => (customType === "mark" ? data : [])),
    );
    expect(marks).toEqual([["none, p0"], ["none, p1"], ["none, p2"]]);
  });

  test("outlive each other, with their tools and providers", async () => {
    const extensionFactories = [(pi) => pi.registerProvider("extra", EXTRA)];
    const { open } = await sharedLoader({ script: runsEcho }, { extensionFactories });
    const [parent, child] = [await open(), await open()];
    expect(providersOf(child)).toContain("extra");

    await child.shutdown();
    await parent.prompt("go");
    expect(lastResult(parent)).toBe("ran\n");
    expect(providersOf(parent)).toContain("extra");
  });
});

test("an extension that fails to load leaves no provider", async () => {
  function extension(pi) {
    pi.registerProvider("extra", EXTRA);
    throw new Error("half way");
  }
  const { session, notices } = await startSession({}, { extension });
  expect(providersOf(session)).toEqual(["local"]);
  expect(notices().join()).toContain("half way");
});

test("what a command leaves running ends with its session", async () => {
  const { session, host } = await startSession();
  const pid = Number((await session.executeBash("sleep 300 & echo $!")).output);
  expect(isRunning(pid)).toBe(true);

  await host.newSession();
  await waitFor(() => !isRunning(pid));
});

test("after a move in the tree, write knows only what this branch has seen", async () => {
  const read = { calls: [["read", { path: "f" }]] };
  const script = [
    read,
    "1",
    read,
    "2",
    { calls: [["write", { path: "f", content: "model" }]] },
    "3",
  ];
  const { session, box } = await startSession({ script, files: { f: "before" } });
  await session.prompt("read");
  box.write("f", "the user's");
  await session.prompt("read again");

  await session.navigateTree(session.getUserMessagesForForking().at(-1).entryId);
  await session.prompt("write");
  expect(box.read("f")).toBe("the user's");
});

test("a session with its own agent directory writes nothing to the default one", async () => {
  const box = await sandbox({ files: { "own/extensions/a.ts": "export default (): void => {};" } });
  vi.stubEnv("HOME", box.home);
  const before = fs.readdirSync(box.agentDir);

  const agentDir = path.join(box.cwd, "own");
  const { session, extensionsResult } = await createAgentSession({ cwd: box.cwd, agentDir });
  session.dispose();
  expect(extensionsResult.extensions[0].path).toMatch(/a\.ts$/);
  expect(fs.readdirSync(box.agentDir)).toEqual(before);
});

test("a client answers a permission as a permission, and operates extensions too", async () => {
  const { host } = await startSession({ script: runsEcho }, { answers: [] });
  const asked = [];
  async function permission(request) {
    asked.push(request);
    return { allowed: false, reason: "not today" };
  }
  const { uiContext: dialogs } = host.session.frontEnd.bindings;
  const client = connect(host, { mode: "rpc", dialogs, answerers: { permission }, hear() {} });
  await client.ready;

  await client.perform("set_permission_mode", { mode: "ask" });
  await client.operate("new_session", {});
  await client.operate("prompt", { message: "go" });
  await client.session.waitForIdle();

  const { toolCallId } = client.session.messages.find(({ role }) => role === "toolResult");
  expect(asked).toMatchObject([{ kind: "permission", toolCallId, preview: { text: "echo ran" } }]);
  expect(lastResult(client.session)).toContain("not today");
});

describe("in the built program", () => {
  test("one project's provider settings do not follow into another", async () => {
    const team = `export default (pi) => pi.registerProvider("local", { headers: { "x-team": "a" } });`;
    const box = await sandbox({ files: { ".pi/extensions/team.js": team, "../other/f": "" } });
    const other = path.resolve(box.cwd, "../other");
    const header = { type: "session", version: 3, id: "s", timestamp: "2026-01-01", cwd: other };
    box.write("../other/s.jsonl", `${JSON.stringify(header)}\n`);

    const rpc = box.rpc(["--approve"]);
    await rpc.prompt("here");
    await rpc.call("switch_session", { sessionPath: "../other/s.jsonl" });
    await rpc.prompt("there");
    expect(box.model.requests.map(({ headers }) => headers["x-team"])).toEqual(["a", undefined]);
  });

  test("an uncaught error is an extension's only if its stack says so", async () => {
    const files = {
      "~/extensions/late/index.js": `import fail from "./fail.js";
        export default (pi) => pi.registerCommand("late", { handler: () => void setImmediate(fail) });`,
      "~/extensions/late/fail.js": `export default () => { throw new Error("its own"); };`,
      "fault.cjs": `process.on("SIGUSR2", () => { throw new Error("a fault elsewhere"); });`,
    };
    const box = await sandbox({ files });
    const rpc = box.rpc([], { env: { NODE_OPTIONS: "--require ./fault.cjs" } });
    await rpc.call("prompt", { message: "/late" });
    expect(await rpc.next(({ type }) => type === "extension_error")).toMatchObject({
      extensionPath: expect.stringContaining("late"),
      error: "its own",
    });

    rpc.child.kill("SIGUSR2");
    const { code, stderr } = await rpc.exited;
    expect(code).toBe(1);
    expect(stderr).toContain("An internal error ended pink: a fault elsewhere");
  });
});
