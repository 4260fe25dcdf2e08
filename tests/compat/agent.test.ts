import { Type } from "typebox";
import { expect, test, vi } from "vitest";
import { Agent, agentLoop } from "../../src/compat/agent-core/index.ts";
import { openAICompletionsApi } from "../../src/compat/ai/index.ts";
import { generateSummary } from "../../src/compat/coding-agent/index.ts";
import { ModelRuntime } from "../../src/index.ts";
import { sandbox, waitFor } from "../support/index.ts";

const user = (content) => ({ role: "user", content, timestamp: 1 });
const DOUBLE = { calls: [["double", { n: 21 }]] };
const double = {
  name: "double",
  description: "Doubles",
  parameters: Type.Object({ n: Type.Number() }),
  execute: async (_, { n }) => ({ content: [{ type: "text", text: String(2 * n) }] }),
};

async function setUp(script, options = {}) {
  const box = await sandbox({ script });
  for (const [name, value] of Object.entries(box.env)) vi.stubEnv(name, value);

  const model = (await ModelRuntime.create()).getModel("local", "one");
  const initialState = { systemPrompt: "Own prompt", model, tools: [double] };
  const { streamSimple: streamFn } = openAICompletionsApi();
  const agent = new Agent({ initialState, streamFn, getApiKey: () => "own-key", ...options });
  return { box, model, agent };
}

test("an Agent runs its own tools, with its own prompt and key", async () => {
  const { box, agent } = await setUp([DOUBLE, "It is 42"]);
  const heard = [];
  agent.subscribe(({ type }) => heard.push(type));
  await agent.prompt("go");

  const roles = agent.state.messages.map(({ role }) => role);
  expect(roles).toEqual(["user", "assistant", "toolResult", "assistant"]);
  expect(box.sent()[0].content).toBe("Own prompt");
  expect(box.sent().at(-1).content).toBe("42");

  const [{ headers, body }] = box.model.requests;
  expect([headers.authorization, body.tools.length]).toEqual(["Bearer own-key", 1]);
  expect(heard.filter((type) => !type.startsWith("message_")).join(" ")).toBe(
    "agent_start turn_start tool_execution_start tool_execution_end turn_end " +
      "turn_start turn_end agent_end",
  );
  expect(box.sessionFiles()).toEqual([]);
});

test("its hooks block a call, change the context, and end the run", async () => {
  const { box, agent } = await setUp([DOUBLE], {
    beforeToolCall: async ({ toolCall }) => ({ block: true, reason: `No ${toolCall.name}` }),
    transformContext: async (messages) => [user("Added"), ...messages],
    finishTurn: () => ({ action: "end" }),
  });
  await agent.prompt("go");

  expect(box.model.requests).toHaveLength(1);
  expect(JSON.stringify(box.sent())).toContain("Added");
  expect(agent.state.messages.at(-1).content[0].text).toBe("No double");
});

test("a follow-up from before the run gets its turn, and the conversation goes on", async () => {
  const { box, agent } = await setUp(["one", "two", "three"]);
  agent.followUp(user("Later"));
  await agent.prompt("go");
  agent.state.messages.push(user("Pushed"));
  await agent.continue();

  expect(JSON.stringify(box.sent())).toMatch(/go.*one.*Later.*two.*Pushed/);
  expect(agent.hasQueuedMessages()).toBe(false);
});

test("a failed request is not retried, and an abort ends the run", async () => {
  const { box, agent } = await setUp([{ status: 500 }, { text: "Par", end: "hang" }]);
  await agent.prompt("go");
  expect([box.model.requests.length, agent.state.errorMessage]).toEqual([
    1,
    expect.stringContaining("500"),
  ]);

  const running = agent.prompt("again");
  await expect(agent.prompt("too soon")).rejects.toThrow(/is working/);
  await waitFor(() => box.model.requests.length === 2);
  agent.abort();
  await running;
  expect([agent.state.messages.at(-1).stopReason, agent.state.isStreaming]).toEqual([
    "aborted",
    false,
  ]);
});

test("agentLoop streams one run, and results in the messages that it added", async () => {
  const { model } = await setUp([DOUBLE, "done"]);
  const context = { messages: [user("Earlier")], tools: [double] };
  const events = agentLoop([user("go")], context, { model });

  const types = [];
  for await (const { type } of events) types.push(type);
  expect(types.at(-1)).toBe("agent_end");
  expect(await events.result()).toHaveLength(4);
});

test("generateSummary has the given model write notes", async () => {
  const { box, model } = await setUp(["The notes"]);
  expect(await generateSummary([user("Fix the plum")], model, 0, "own-key")).toBe("The notes");
  expect(JSON.stringify(box.sent())).toContain("Fix the plum");
});
