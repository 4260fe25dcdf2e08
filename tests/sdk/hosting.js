// What the tests of hooks share: a host with the `echo` tool and one extension.
import { startSession } from "../support/host.js";

export { gate } from "../support/gate.js";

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

/** `startSession`, with `tools` added to `echo`. Anything not named here sets up the sandbox. */
export function startHost({ extension, tools = [], answers, bindings, ...setUp } = {}) {
  return startSession(setUp, { extension, answers, bindings, customTools: [echoTool, ...tools] });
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
