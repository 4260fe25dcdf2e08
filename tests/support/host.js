// Real sessions in this process, in a sandbox and against its scripted model. They are made only
// from what the SDK exports. Start the built program only to test what needs a process.
// The process stays in the repository's folder, so a test's extension must use absolute paths.
import { onTestFinished, vi } from "vitest";
import {
  createAgentSessionFromServices,
  createAgentSessionRuntime,
  createAgentSessionServices,
  createCodemodeExtension,
  createMcpExtension,
  createToolSearchExtension,
  SessionManager,
} from "../../src/index.ts";
import { scriptedDialogs } from "./dialogs.js";
import { openGates } from "./gate.js";
import { sandbox } from "./index.ts";

/** A session in a new sandbox. `setUp` is for `sandbox`, and `options` are for `sessionIn`. */
export async function startSession(setUp, options) {
  return sessionIn(await sandbox(setUp), options);
}

/**
 * Starts a host with every built-in extension, which ends with the current test. Its options:
 *   extension   a factory, `(pi) => …`
 *   flags       flags of extensions, such as `{ "permission-mode": "ask" }`
 *   model       "provider/id"
 *   env         variables, for the rest of the test
 *   resume      true to go on with the folder's latest session
 *   answers     the user's answers, see `scriptedDialogs`; without them nobody is there to ask
 *   bindings    more for `bindExtensions`
 * Any other is one of `createAgentSession`'s. In the result, `session` is the first session, while
 * `events`, `questions`, `notices()` and `lastError()` come from every session of the host.
 * `end()` ends the host early.
 */
export async function sessionIn(box, { env, resume, answers, bindings, ...options } = {}) {
  for (const [name, value] of Object.entries({ ...box.env, ...env })) vi.stubEnv(name, value);

  const { cwd, agentDir } = box;
  const openLog = resume ? SessionManager.continueRecent : SessionManager.create;
  const sessionManager = options.sessionManager ?? openLog.call(SessionManager, cwd);
  const host = await createAgentSessionRuntime((target) => createSession(target, options), {
    cwd,
    agentDir,
    sessionManager,
  });

  let ending;
  function end() {
    ending ??= host.dispose();
    return ending;
  }
  onTestFinished(() => {
    openGates();
    return end();
  });

  const events = [];
  const notices = [];
  const { dialogs, questions } = scriptedDialogs(answers, (message) => notices.push(message));
  const user = answers ? { mode: "rpc", uiContext: dialogs } : {};
  await host.attach((session) => {
    session.subscribe((event) => {
      events.push(event);
      if (event.type === "notice") notices.push(event.message);
    });
    return session.bindExtensions({ ...user, ...bindings });
  });

  return {
    box,
    host,
    session: host.session,
    events,
    questions,
    end,
    notices: () => [...notices],
    /** Why the latest run failed, if it did. A failed run does not make `prompt` reject. */
    lastError: () => events.findLast(({ type }) => type === "agent_settled")?.error,
  };
}

/** Sends one prompt in a session of its own, and ends that session, as `pink -p` would. */
export async function promptIn(box, text, options) {
  const started = await sessionIn(box, options);
  await started.session.prompt(text);

  const answer = started.session.getLastAssistantText();
  await started.end();
  return { ...started, answer, error: started.lastError() };
}

async function createSession(target, { extension, flags = {}, model, ...options }) {
  const extensionFactories = [
    createMcpExtension(),
    createCodemodeExtension(),
    createToolSearchExtension(),
  ];
  if (extension) extensionFactories.unshift(extension);

  const services = await createAgentSessionServices({
    ...options,
    cwd: target.cwd,
    agentDir: target.agentDir,
    extensionFlagValues: new Map(Object.entries(flags)),
    resourceLoaderOptions: { extensionFactories, ...options.resourceLoaderOptions },
  });
  return createAgentSessionFromServices({
    ...options,
    ...target,
    services,
    model: model && findModel(services.modelRuntime, model),
  });
}

function findModel(modelRuntime, name) {
  const [provider, id] = name.split(/\/(.*)/);
  const model = modelRuntime.getModel(provider, id);
  if (!model) throw new Error(`The sandbox has no model ${name}.`);
  return model;
}
