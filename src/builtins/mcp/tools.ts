import type { ContentBlock, ReadResourceResult, Tool } from "@modelcontextprotocol/client";
import * as Type from "typebox/type";
import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ToolDefinition } from "../../extensions/types.ts";
import type { UserContent } from "../../protocol/messages.ts";
import type { ToolExposure } from "../../protocol/tool.ts";
import { digest } from "../../support/digest.ts";
import { writeScratchFile } from "../../support/files.ts";
import { imageTypeOf, prepareImage } from "../../tools/images.ts";
import { truncateHead } from "../../tools/truncate.ts";
import { exposureOf, toolName } from "./config.ts";
import type { Connection } from "./connection.ts";

const LONGEST_NAME = 64;

function fromText(text: string): UserContent {
  const { content, truncated } = truncateHead(text);
  if (!truncated) return { type: "text", text };
  return {
    type: "text",
    text: `${content || text.slice(0, 20_000)}\n\n[Cut short. All of it is in ${writeScratchFile("content", text)}.]`,
  };
}

/** An image goes to the model. Anything else, or an image that it could not take, goes to a file. */
async function fromBinary(base64: string, mimeType = "binary"): Promise<UserContent> {
  const bytes = Buffer.from(base64, "base64");
  const imageType = imageTypeOf(bytes);
  const image = imageType && (await prepareImage(bytes, imageType).catch(() => undefined));
  return image || fromText(`[${mimeType} content, saved in ${writeScratchFile("content", bytes)}]`);
}

async function fromResource(
  resource: ReadResourceResult["contents"][number],
): Promise<UserContent> {
  return "text" in resource
    ? fromText(resource.text)
    : fromBinary(resource.blob, resource.mimeType);
}

async function fromBlock(block: ContentBlock, server: string): Promise<UserContent> {
  if (block.type === "text") return fromText(block.text);
  if (block.type === "resource") return fromResource(block.resource);
  if (block.type !== "resource_link") return fromBinary(block.data, block.mimeType);
  return fromText(
    `[${block.name}: read ${block.uri} from the server ${server} with read_mcp_resource]`,
  );
}

/** Names that collide once cleaned, or run too long, end in a digest of the original. */
function nameOf({ config, tools }: Connection, tool: Tool): string {
  const clean = ({ name }: Tool): string => toolName(config.name, name);
  const name = clean(tool);
  if (
    name.length <= LONGEST_NAME &&
    !tools.some((other) => other !== tool && clean(other) === name)
  )
    return name;
  return `${name.slice(0, LONGEST_NAME - 9)}_${digest(`${config.name}/${tool.name}`, 8)}`;
}

export function toolsOf(server: Connection): ToolDefinition[] {
  const { config } = server;
  return server.tools.map((tool) => ({
    name: nameOf(server, tool),
    label: `${config.name}: ${tool.name}`,
    description: tool.description ?? tool.title ?? tool.name,
    parameters: { properties: {}, ...tool.inputSchema },
    exposure: exposureOf(config, tool.name),
    annotations: tool.annotations,
    namespace: { name: config.name, description: server.description },
    async execute(_id, input, signal) {
      const options = {
        signal,
        timeout: server.timeout,
        resetTimeoutOnProgress: true,
        onprogress() {},
      };
      const result = await server.request((client) =>
        client.callTool({ name: tool.name, arguments: input as Record<string, unknown> }, options),
      );
      const { structuredContent, isError } = result;
      const content = await Promise.all(
        (result.content ?? []).map((block) => fromBlock(block, config.name)),
      );
      if (content.length === 0 && structuredContent)
        content.push(fromText(JSON.stringify(structuredContent)));
      return {
        content,
        structuredContent,
        isError,
        details: { server: config.name, tool: tool.name },
      };
    },
  }));
}

export function registerResourceTools(
  pi: ExtensionAPI,
  servers: Connection[],
  exposure: ToolExposure,
): void {
  const shared = { exposure, annotations: { readOnlyHint: true } };
  const find = (name: string): Connection => {
    const server = servers.find(({ config }) => config.name === name);
    if (server) return server;
    throw new Error(
      `No MCP server "${name}" has resources. These do: ${servers.map(({ config }) => config.name).join(", ")}.`,
    );
  };
  const lists = [
    ["list_mcp_resources", "listResources", "List the resources of MCP servers."],
    [
      "list_mcp_resource_templates",
      "listResourceTemplates",
      "List the URI templates of MCP servers' resources.",
    ],
  ] as const;
  for (const [name, method, description] of lists) {
    pi.registerTool({
      ...shared,
      name,
      description,
      parameters: Type.Object({
        server: Type.Optional(Type.String()),
        cursor: Type.Optional(Type.String()),
      }),
      async execute(_id, { server, cursor }, signal) {
        const pages = (server ? [find(server)] : servers).map(async (one) => {
          const page = await one.request<object>((client) =>
            client[method](cursor ? { cursor } : undefined, { signal, timeout: one.timeout }),
          );
          return fromText(JSON.stringify({ server: one.config.name, ...page }, null, 1));
        });
        return { content: await Promise.all(pages) };
      },
    });
  }
  pi.registerTool({
    ...shared,
    name: "read_mcp_resource",
    description: "Read a resource from an MCP server.",
    parameters: Type.Object({ server: Type.String(), uri: Type.String() }),
    async execute(_id, { server, uri }, signal) {
      const one = find(server);
      const { contents } = await one.request((client) =>
        client.readResource({ uri }, { signal, timeout: one.timeout }),
      );
      return { content: await Promise.all(contents.map(fromResource)) };
    },
  });
}
