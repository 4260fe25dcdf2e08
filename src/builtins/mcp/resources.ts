import * as Type from "typebox/type";
import type { ExtensionAPI } from "../../extensions/api.ts";
import type { UserContent } from "../../protocol/messages.ts";
import type { ToolExposure } from "../../protocol/tool.ts";
import type { Connection } from "./connection.ts";
import { fromResource, fromText } from "./content.ts";

/** The tools that list something, and the client's method behind each. */
const LIST_TOOLS = [
  {
    name: "list_mcp_resources",
    description: "List the resources of MCP servers.",
    method: "listResources",
  },
  {
    name: "list_mcp_resource_templates",
    description: "List the URI templates of MCP servers' resources.",
    method: "listResourceTemplates",
  },
] as const;

type ListMethod = (typeof LIST_TOOLS)[number]["method"];

/** One set of tools serves all the servers that have resources. */
export function registerResourceTools(
  pi: ExtensionAPI,
  servers: Connection[],
  exposure: ToolExposure,
): void {
  for (const { name, description, method } of LIST_TOOLS) {
    pi.registerTool({
      name,
      description,
      exposure,
      annotations: { readOnlyHint: true },
      parameters: Type.Object({
        server: Type.Optional(Type.String()),
        cursor: Type.Optional(Type.String()),
      }),
      async execute(_id, input, signal) {
        const asked = input.server ? [named(servers, input.server)] : servers;
        const pages = asked.map((server) => listPage(server, method, input.cursor, signal));
        return { content: await Promise.all(pages) };
      },
    });
  }

  pi.registerTool({
    name: "read_mcp_resource",
    description: "Read a resource from an MCP server.",
    exposure,
    annotations: { readOnlyHint: true },
    parameters: Type.Object({ server: Type.String(), uri: Type.String() }),
    async execute(_id, input, signal) {
      const server = named(servers, input.server);
      const { contents } = await server.request((client) =>
        client.readResource({ uri: input.uri }, { signal, timeout: server.timeout }),
      );
      return { content: await Promise.all(contents.map(fromResource)) };
    },
  });
}

async function listPage(
  server: Connection,
  method: ListMethod,
  cursor: string | undefined,
  signal: AbortSignal | undefined,
): Promise<UserContent> {
  const position = cursor ? { cursor } : undefined;
  const options = { signal, timeout: server.timeout };
  const page = await server.request<object>((client) => client[method](position, options));
  return fromText(JSON.stringify({ server: server.config.name, ...page }, null, 1));
}

function named(servers: Connection[], name: string): Connection {
  const server = servers.find(({ config }) => config.name === name);
  if (server) return server;

  const names = servers.map(({ config }) => config.name).join(", ");
  throw new Error(`No MCP server "${name}" has resources. These do: ${names}.`);
}
