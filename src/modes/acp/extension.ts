import type * as acp from "@agentclientprotocol/sdk";
import { toolName } from "../../builtins/mcp/config.ts";
import type { ExtensionAPI } from "../../extensions/api.ts";
import type { InlineExtension } from "../../extensions/types.ts";
import type { Buffers } from "./files.ts";
import type { ToolCalls } from "./tool-calls.ts";

/** The editor's part inside a session: its MCP servers, and its files around each call. */
export function editorExtension(
  servers: acp.McpServer[],
  buffers: Buffers,
  calls: ToolCalls,
): InlineExtension {
  function factory(pi: ExtensionAPI): void {
    const names = new Set<string>();
    for (const server of servers) addServer(pi, claimName(server.name, names), server);

    // By now the call is permitted, and undo, which loads after this, has yet to look at the disk.
    pi.on("tool_run", async ({ toolCallId, effects, signal }) => {
      const writes = effects?.writes ?? [];
      for (const file of writes) await buffers.save(file, signal);

      const noteChanges = calls.run(toolCallId, writes);
      return { after: async () => noteChanges() };
    });
  }
  return { name: "editor", factory, builtin: true, essential: true };
}

/** An editor's names are free text, and two may be the same once they fit in a tool's name. */
function claimName(given: string, taken: Set<string>): string {
  const stem = /[a-z\d]/i.test(given) ? given.replace(/[^\w-]+/g, "_") : "editor";
  let name = stem;
  for (let count = 2; taken.has(toolName(name)); count++) name = `${stem}_${count}`;

  taken.add(toolName(name));
  return name;
}

function addServer(pi: ExtensionAPI, name: string, server: acp.McpServer): void {
  const entry = entryOf(server);
  if (entry) return pi.registerMcpServer(name, { ...entry, exposure: "direct" });

  const fault = `The editor's MCP server "${name}" is left out: it needs a command or an HTTP url.`;
  pi.on("session_start", (_, { ui }) => ui.notify(fault, "warning"));
}

function entryOf(server: acp.McpServer): object | undefined {
  if ("command" in server) {
    const { command, args, env } = server;
    return command ? { command, args, env: literally(env) } : undefined;
  }

  const { type, url, headers } = server;
  return type === "http" && url ? { url, headers: literally(headers) } : undefined;
}

/** In mcp.json, `$` and `!` stand for variables and commands. An editor's values are final. */
function literally(pairs: { name: string; value: string }[]): Record<string, string> {
  const escaped = pairs.map(({ name, value }) => [name, value.replace(/\$|^!/g, "$$$&")]);
  return Object.fromEntries(escaped);
}
