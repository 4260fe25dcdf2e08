import {
  type CallToolResult,
  type Client,
  type ContentBlock,
  isSpecType,
  type RequestOptions,
  type StandardSchemaV1,
  type Tool,
} from "@modelcontextprotocol/client";
import { isRecord } from "../../support/schema.ts";

// The library refuses a whole list for one tool that departs from the specification, and a whole
// result for one block. A model can use most of what it refuses.

type Fields = Record<string, unknown>;

const ANY_RESULT: StandardSchemaV1<unknown, Fields> = {
  "~standard": { version: 1, vendor: "pink", validate: (value) => ({ value: fieldsOf(value) }) },
};

/** A server that always has another page is not followed for ever. */
const MOST_PAGES = 100;

export async function listTools(client: Client, options: RequestOptions): Promise<Tool[]> {
  const tools = new Map<string, Tool>();
  let cursor: unknown;

  for (let page = 0; page < MOST_PAGES; page++) {
    const params = cursor ? { cursor } : {};
    const result = await client.request({ method: "tools/list", params }, ANY_RESULT, options);
    for (const listed of [result.tools].flat().map(fieldsOf)) {
      if (typeof listed.name === "string") tools.set(listed.name, toolOf(listed.name, listed));
    }

    if (!result.nextCursor || result.nextCursor === cursor) break;
    cursor = result.nextCursor;
  }
  return [...tools.values()];
}

/** Without its output schema: a result that departs from that is still worth reading. */
function toolOf(name: string, { title, description, inputSchema, annotations }: Fields): Tool {
  const schema = Object.entries(fieldsOf(inputSchema)).filter(([, value]) => value !== null);
  return {
    name,
    description: [description, title].find((text) => typeof text === "string"),
    inputSchema: { ...Object.fromEntries(schema), type: "object" },
    annotations: isSpecType.ToolAnnotations(annotations) ? annotations : undefined,
  };
}

export async function callTool(
  client: Client,
  tool: Tool,
  input: Fields,
  options: RequestOptions,
): Promise<CallToolResult> {
  const params = { name: tool.name, arguments: input };
  // The stateless revision repeats some arguments in headers, which only the library's call does.
  if (client.getProtocolEra() === "modern") {
    return client.callTool(params, { ...options, toolDefinition: tool });
  }

  const result = await client.request({ method: "tools/call", params }, ANY_RESULT, options);
  return {
    content: [result.content ?? []].flat().map(blockOf),
    structuredContent: result.structuredContent ?? undefined,
    isError: Boolean(result.isError),
  };
}

/** What is no block that we know is passed on as text. */
function blockOf(given: unknown): ContentBlock {
  if (typeof given === "string") return { type: "text", text: given };

  const stated = Object.entries(fieldsOf(given)).filter(([, value]) => value !== null);
  const block = Object.fromEntries(stated);
  if (isSpecType.ContentBlock(block)) return block as ContentBlock;
  return { type: "text", text: JSON.stringify(given) };
}

function fieldsOf(value: unknown): Fields {
  return isRecord(value) ? value : {};
}
