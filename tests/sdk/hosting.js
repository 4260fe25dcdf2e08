// A host in this process with one extension, made only from what the SDK exports.
import { onTestFinished, vi } from "vitest";
import { createAgentSession, createAgentSessionRuntime, SessionManager } from "../../src/index.ts";
import { sandbox } from "../support/index.ts";

export const textResult = (text) => ({ content: [{ type: "text", text }] });

/** A tool that declares that it only reads, so that it costs no snapshot for undo. */
export function readingTool(name, execute, more) {
  return {
    name,
    description: `The ${name} tool.`,
    parameters: { type: "object", properties: { text: { type: "string" } } },
    annotations: { readOnlyHint: true },
    execute,
    ...more,
  };
}

const echoTool = readingTool("echo", async (_id, { text }, _signal, onUpdate) => {
  onUpdate(textResult("halfway"));
  return { ...textResult(text), details: { length: text.length } };
});

/** The model's reply that calls the `echo` tool, which every session here has. */
export const echo = (text) => ({ calls: [["echo", { text }]] });

/** A point where work waits. `pass()` makes `reached` resolve, and resolves after `open()`. */
export function gate() {
  let arrive;
  let open;
  const reached = new Promise((resolve) => {
    arrive = resolve;
  });
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  onTestFinished(() => open());

  function pass() {
    arrive();
    return opened;
  }
  return { reached, open, pass };
}

/**
 * `extension` is a factory, `tools` are added to `echo`, `bindings` go to `bindExtensions`, and the
 * rest sets up the sandbox. `session` is the first session; `events` come from every session.
 */
export async function startHost({ extension, tools = [], bindings, ...setUp } = {}) {
  const box = await sandbox(setUp);
  vi.stubEnv("HOME", box.home);

  const options = {
    customTools: [echoTool, ...tools],
    resourceLoaderOptions: { extensionFactories: extension ? [extension] : [] },
  };
  const host = await createAgentSessionRuntime(
    (target) => createAgentSession({ ...target, ...options }),
    { cwd: box.cwd, agentDir: box.agentDir, sessionManager: SessionManager.create(box.cwd) },
  );
  onTestFinished(() => host.session.dispose());

  const events = [];
  await host.attach((session) => {
    session.subscribe((event) => events.push(event));
    return session.bindExtensions(bindings);
  });

  const notices = () => events.filter(({ type }) => type === "notice").map((one) => one.message);
  return { box, host, session: host.session, events, notices };
}

/** A host whose extension handles one hook. `heard` has each event as it was before `handler`. */
export async function startWithHook(type, { handler, ...setUp } = {}) {
  const heard = [];
  function extension(pi) {
    pi.on(type, (event, ctx) => {
      heard.push({ ...event });
      return handler?.(event, ctx);
    });
  }
  return { heard, ...(await startHost({ extension, ...setUp })) };
}

/** The ids of the entries that hold one role's messages, on the active branch. */
export function entryIds(role, session) {
  const entries = session.sessionManager.getBranch();
  return entries.filter(({ message }) => message?.role === role).map(({ id }) => id);
}
