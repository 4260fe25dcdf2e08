// Runs the agent in this process, with one tool of our own, and streams its answer.
// Usage: node examples/sdk-host.js "What time is it?"
import { createAgentSession, ModelRuntime, SessionManager } from "pink-agent";

const clock = {
  name: "clock",
  label: "Clock",
  description: "Tell the current date and time.",
  parameters: { type: "object", properties: {} },
  execute: async () => ({ content: [{ type: "text", text: new Date().toISOString() }] }),
};

const modelRuntime = await ModelRuntime.create();
const { session } = await createAgentSession({
  sessionManager: SessionManager.inMemory(),
  modelRuntime,
  customTools: [clock],
});

session.subscribe((event) => {
  if (event.type === "message_update" && event.assistantMessageEvent.type === "text_delta") {
    process.stdout.write(event.assistantMessageEvent.delta);
  }
  if (event.type === "tool_execution_start") console.error(`[${event.toolName}]`);
  if (event.type === "agent_settled" && event.error) {
    console.error(event.error);
    process.exitCode = 1;
  }
});

try {
  await session.prompt(process.argv[2] ?? "What files are here?");
  console.log();
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  session.dispose();
}
