import type { CallToolResult, Tool } from "@modelcontextprotocol/client";
import type { ToolDefinition } from "../../extensions/types.ts";
import type { UserContent } from "../../protocol/messages.ts";
import { digest } from "../../support/digest.ts";
import { exposureOf, namespaceOf, toolName } from "./config.ts";
import type { Connection } from "./connection.ts";
import { fromBlock, fromText } from "./content.ts";
import { callTool } from "./lenient.ts";

const LONGEST_NAME = 64;
const DIGEST_LENGTH = 8;

export function toolsOf(server: Connection): ToolDefinition[] {
  return server.tools.map((tool) => definitionOf(server, tool));
}

function definitionOf(server: Connection, tool: Tool): ToolDefinition {
  const { config } = server;
  return {
    name: nameOf(server, tool),
    label: `${config.name}: ${tool.name}`,
    description: tool.description || tool.name,
    parameters: { properties: {}, ...tool.inputSchema },
    exposure: exposureOf(config, tool.name),
    annotations: tool.annotations,
    namespace: {
      ...namespaceOf(config),
      description: server.description,
      instructions: server.instructions,
    },
    outputSchema: resultSchema(tool),

    async execute(_id, input, signal, _update, ctx) {
      const options = {
        signal,
        timeout: server.timeout,
        resetTimeoutOnProgress: true,
        // The library asks a server for progress only when there is a listener.
        onprogress() {},
      };
      const result = await server.request((client) =>
        callTool(client, tool, input as Record<string, unknown>, options),
      );

      return {
        content: await contentOf(result, config.name),
        structuredContent: ctx?.parentToolCallId ? result : result.structuredContent,
        isError: result.isError,
        details: { server: config.name, tool: tool.name },
      };
    },
  };
}

/** A script gets the server's whole answer. */
function resultSchema({ outputSchema }: Tool): object {
  const block = { properties: { type: { type: "string" }, text: { type: "string" } } };
  const properties = {
    content: { type: "array", items: block },
    ...(outputSchema && { structuredContent: outputSchema }),
    isError: { type: "boolean" },
  };
  return { $defs: outputSchema?.$defs, type: "object", properties, required: ["content"] };
}

/** Names that collide once cleaned, or run too long, end in a digest of the original. */
function nameOf({ config, tools }: Connection, tool: Tool): string {
  const cleanName = ({ name }: Tool): string => toolName(config.name, name);
  const name = cleanName(tool);
  const collides = tools.some((other) => other !== tool && cleanName(other) === name);
  if (name.length <= LONGEST_NAME && !collides) return name;

  const suffix = `_${digest(`${config.name}/${tool.name}`, DIGEST_LENGTH)}`;
  return name.slice(0, LONGEST_NAME - suffix.length) + suffix;
}

async function contentOf(result: CallToolResult, server: string): Promise<UserContent[]> {
  const blocks = result.content ?? [];
  if (blocks.length === 0 && result.structuredContent) {
    return [fromText(JSON.stringify(result.structuredContent))];
  }
  return Promise.all(blocks.map((block) => fromBlock(block, server)));
}
