// What apps that were written for pi's SDK do with sessions and resources.
import { expect, onTestFinished, test, vi } from "vitest";
import {
  createAgentSession,
  createExtensionRuntime,
  createMcpExtension,
  DefaultResourceLoader,
  SessionManager,
} from "../../src/index.ts";
import { startSession } from "../support/host.js";
import { sandbox } from "../support/index.ts";
import { entryIds, gate } from "./hosting.js";

async function sandboxAsHome(setUp) {
  const box = await sandbox(setUp);
  for (const [name, value] of Object.entries(box.env)) vi.stubEnv(name, value);
  return box;
}

test("a loader of the host's own gives its prompt, and the user's rules still hold", async () => {
  const script = [{ calls: [["write", { path: "a", content: "x" }]] }, "ok"];
  const box = await sandboxAsHome({ script, settings: { permissions: { deny: ["write"] } } });
  const resourceLoader = {
    getExtensions: () => ({ extensions: [], errors: [], runtime: createExtensionRuntime() }),
    getSkills: () => ({ skills: [], diagnostics: [] }),
    getPrompts: () => ({ prompts: [], diagnostics: [] }),
    getThemes: () => ({ themes: [], diagnostics: [] }),
    getAgentsFiles: () => ({ agentsFiles: [] }),
    getSystemPrompt: () => "OWN PROMPT",
    getAppendSystemPrompt: () => [],
    extendResources() {},
    async reload() {},
  };
  const { session } = await createAgentSession({ cwd: box.cwd, resourceLoader });
  onTestFinished(() => session.shutdown());

  await session.reload();
  await session.prompt("go");
  expect(box.sent()[0].content).toContain("OWN PROMPT");
  const result = session.state.messages.find(({ role }) => role === "toolResult");
  expect([result.isError, box.exists("a")]).toEqual([true, false]);
});

test("a host decides on trust, and may switch off built-ins but no safeguard", async () => {
  const files = { ".pi/SYSTEM.md": "PROJECT", "~/extensions/mine.js": "export default () => {}" };
  const box = await sandboxAsHome({ files });
  const loader = new DefaultResourceLoader({
    cwd: box.cwd,
    extensionFactories: [createMcpExtension()],
    disabledBuiltinExtensions: ["mcp", "permissions"],
  });

  const resolveProjectTrust = async ({ extensionsResult }) =>
    extensionsResult.extensions.length === 1;
  await loader.reload({ resolveProjectTrust });
  expect(loader.getSystemPromptSource()).toEqual({ path: box.locate(".pi/SYSTEM.md") });

  const paths = loader.getExtensions().extensions.map(({ path }) => path);
  expect(paths).toContain("builtin:permissions");
  expect(paths).not.toContain("builtin:mcp");
});

test("a replacement tells the host, binds the new session, and then continues", async () => {
  const steps = [];
  const extension = (pi) => pi.on("session_shutdown", () => void steps.push("shutdown"));
  const { host, session } = await startSession({}, { extension });
  host.setBeforeSessionInvalidate(() => steps.push("invalidate"));
  host.setRebindSession(async () => void steps.push("rebind"));

  await host.newSession({ withSession: (ctx) => steps.push(ctx.sessionManager.getSessionId()) });
  expect(steps).toEqual(["shutdown", "invalidate", "rebind", host.session.sessionId]);
  expect(host.services.settingsManager).not.toBe(session.settingsManager);
});

test("a host can go back to a session that has no file yet", async () => {
  const { host, session } = await startSession();
  await host.newSession();
  await host.switchSession(session.sessionFile);
  await host.session.prompt("go");

  const log = SessionManager.open(session.sessionFile);
  expect([log.getSessionId(), log.getLeafEntry().message.role]).toEqual([
    session.sessionId,
    "assistant",
  ]);
});

test("a branch becomes a session of its own, and the original stays as it was", async () => {
  const { box, session } = await startSession({ script: ["first", "second"] });
  await session.prompt("one");
  await session.prompt("two");
  const original = box.read(session.sessionFile);

  const log = SessionManager.open(session.sessionFile);
  const file = log.createBranchedSession(entryIds("assistant", session)[0]);
  log.appendSessionInfo("Branch");

  const branch = SessionManager.open(SessionManager.findById(box.cwd, log.getSessionId()));
  expect([branch.getSessionFile(), branch.getSessionName()]).toEqual([file, "Branch"]);
  expect(branch.buildSessionContext().messages).toEqual(session.messages.slice(0, -2));
  expect(box.read(session.sessionFile)).toBe(original);

  log.newSession({ id: "fresh" });
  expect([log.getSessionId(), log.getEntries(), log.getSessionName()]).toEqual([
    "fresh",
    [],
    undefined,
  ]);
  log.setSessionFile(session.sessionFile);
  expect(log.getLeafId()).toBe(session.sessionManager.getLeafId());
});

test("a host sees what waits, and which retry a run is at", async () => {
  const held = gate();
  const script = (_, index) => (index === 0 ? { status: 503 } : held.pass().then(() => "ok"));
  const { session } = await startSession({ script });
  const standing = () => [
    session.retryAttempt,
    session.pendingMessageCount,
    session.hasPendingBashMessages,
  ];
  const running = session.prompt("go");
  await held.reached;

  await session.followUp("later", undefined, { source: "rpc" });
  session.recordBashResult("ls", { output: "a", exitCode: 0, cancelled: false, truncated: false });
  expect([session.getFollowUpMessages(), standing()]).toEqual([["later"], [1, 1, true]]);

  held.open();
  await running;
  expect(standing()).toEqual([0, 0, false]);
});

test("a choice becomes the default only with persist", async () => {
  const { box, session } = await startSession();
  const saved = async () => {
    await session.settingsManager.flush();
    return JSON.parse(box.read("~/settings.json"));
  };
  const two = session.modelRuntime.getModel("local", "two");

  await session.setModel(two);
  expect((await saved()).defaultModel).toBe("one");
  await session.setModel(two, { persist: true });
  session.setThinkingLevel("low", { persist: true });
  expect(await saved()).toMatchObject({ defaultModel: "two", defaultThinkingLevel: "low" });
});
