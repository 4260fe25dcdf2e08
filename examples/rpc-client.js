// Starts pink as a child process in RPC mode, sends one prompt, and streams the answer.
// Usage: node examples/rpc-client.js "What files are here?"
import { RpcClient } from "pink-agent";

const client = new RpcClient({ args: ["--no-session"] });

client.onEvent((event) => {
  if (event.type === "message_update" && event.assistantMessageEvent.type === "text_delta") {
    process.stdout.write(event.assistantMessageEvent.delta);
  }
  if (event.type === "tool_execution_start") console.error(`[${event.toolName}]`);
  // A run waits for the answer to a dialog, so a client that shows none dismisses them.
  if (event.type === "extension_ui_request") {
    client.respond({ type: "extension_ui_response", id: event.id, cancelled: true });
  }
  if (event.type === "agent_settled" && event.error) {
    console.error(event.error);
    process.exitCode = 1;
  }
});

await client.start();
try {
  await client.promptAndWait(process.argv[2] ?? "What files are here?");
  console.log();
} finally {
  await client.stop();
}
