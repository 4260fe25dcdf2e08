import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { startSession } from "../support/host.js";
import { sandbox, terminal, waitFor } from "../support/index.ts";

const toolsSent = (box) => box.model.requests.at(-1).body.tools.map((tool) => tool.function.name);

test("context_with_system changes the prompt and the tools of one request", async () => {
  const extension = (pi) =>
    pi.on("context_with_system", ({ messages }) => {
      const patch = { role: "system", content: "Be brief.", toolsRemoved: [{ name: "bash" }] };
      return { messages: [...messages, patch] };
    });
  const { session, box } = await startSession({}, { extension });
  await session.prompt("go");

  expect(box.sent()[0].content).toBe(`Be brief.\n\n${session.systemPrompt}`);
  expect(toolsSent(box)).toEqual(session.getActiveToolNames().filter((name) => name !== "bash"));
});

test("a handler that drops the first system message is reported, and ignored", async () => {
  const extension = (pi) =>
    pi.on("context_with_system", ({ messages }) => ({ messages: messages.slice(1) }));
  const { session, box, notices } = await startSession({}, { extension });
  await session.prompt("go");

  expect(box.sent()[0].content).toBe(session.systemPrompt);
  expect(notices().join()).toMatch(/left out the first system message/);
});

test("the preview at a turn's end holds what earlier handlers proposed", async () => {
  let preview;
  const extension = (pi) => {
    pi.on("turn_end", ({ messageEntryId: targetId }) => ({
      entries: [{ type: "context_edit", targetId, replacement: null }],
    }));
    pi.on("turn_end", ({ context }) => {
      preview = context;
    });
  };
  await (await startSession({}, { extension })).session.prompt("go");

  expect(preview.llmMessages.map(({ role }) => role)).toEqual(["user"]);
  expect(preview.canContinue).toBe(true);
});

test("session.agent can gate calls, seed the conversation and replace the prompt", async () => {
  const script = [{ calls: [["bash", { command: "touch made" }]] }, "ok"];
  const { session, box } = await startSession({ script });
  session.agent.beforeToolCall = ({ toolCall }) => ({ block: true, reason: `No ${toolCall.name}` });
  session.agent.state.systemPrompt = "Own prompt";
  session.agent.state.messages.push({ role: "user", content: "Earlier", timestamp: 1 });
  await session.prompt("go");

  expect(box.exists("made")).toBe(false);
  expect(JSON.stringify(box.sent())).toMatch(/"Own prompt".*Earlier.*go.*No bash/);
});

test("usage is recorded from one object, as from its fields", async () => {
  const usage = { input: 5, output: 0, cacheRead: 0, cacheWrite: 0, cost: { total: 1 } };
  const extension = (pi) =>
    pi.on("session_start", () => {
      pi.appendUsage({ kind: "child", provider: "p", model: "m", usage });
      pi.appendUsage("child", "p", "m", usage);
    });
  const { session } = await startSession({}, { extension });
  expect(session.getSessionStats().cost).toBe(2);
});

test("extensionsOverride cannot take the safeguards away", async () => {
  const resourceLoaderOptions = { extensionsOverride: (base) => ({ ...base, extensions: [] }) };
  const { session } = await startSession({}, { resourceLoaderOptions });

  const paths = session.extensionRunner.extensions.map(({ path }) => path);
  expect(paths).toContain("builtin:permissions");
  expect(paths).not.toContain("builtin:mcp");
});

const SERVER = fileURLToPath(new URL("../builtins/small-server.cjs", import.meta.url));

test("registered MCP servers connect at the start or later, and leave when taken back", async () => {
  const config = { command: process.execPath, args: [SERVER], exposure: "direct" };
  let api;
  const extension = (pi) => {
    api = pi;
    pi.registerMcpServer("early", config);
  };
  const { session, box } = await startSession({}, { extension });
  await session.prompt("go");
  expect(toolsSent(box)).toContain("mcp__early__echo");

  api.registerMcpServer("late", config);
  api.unregisterMcpServer("early");
  await waitFor(() => session.getActiveToolNames().includes("mcp__late__echo"));
  expect(session.getActiveToolNames()).not.toContain("mcp__early__echo");
  expect(() => api.registerMcpServer("bad name", config)).toThrow(/letters, digits/);
});

test("Markdown transformers change what is shown, in order, and nothing else", async () => {
  const transformer = (body) => `export default (pi) => pi.registerMarkdownTransformer(${body});`;
  const files = {
    "~/extensions/a.js": transformer('(text) => text.replaceAll("apple", "**pear**")'),
    "~/extensions/b.js": transformer('() => { throw new Error("Broken"); }'),
    "~/extensions/c.js": transformer("(text, { messageType }) => `${text} <${messageType}>`"),
  };
  const box = await sandbox({ files, script: ["One apple.\n\nTwo apples."] });
  const screen = await terminal(box);
  await screen.submit("go");

  await screen.see(/go <user>.*One pear\..*Two pears\. <assistant>/s);
  await waitFor(() => box.read(box.sessionFiles()[0]).includes("Two apples."));
});
