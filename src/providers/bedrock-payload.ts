import type {
  CacheControlEphemeral,
  ContentBlockParam,
  ImageBlockParam,
  MessageCreateParamsStreaming,
  MessageParam,
  ToolResultBlockParam,
  ToolUnion,
} from "@anthropic-ai/sdk/resources/messages";
import type {
  CachePointBlock,
  ContentBlock,
  ConverseStreamCommandInput,
  ImageBlock,
  ImageFormat,
  Message,
  SystemContentBlock,
  Tool,
  ToolResultContentBlock,
  ToolUseBlock,
} from "@aws-sdk/client-bedrock-runtime";

type Json = NonNullable<ToolUseBlock["input"]>;

/** Converse refuses a history with calls in it unless some tool is declared. */
const NO_TOOL: Tool = {
  toolSpec: {
    name: "no_tool",
    description: "No tools are available now. Do not call this.",
    inputSchema: { json: { type: "object", properties: {} } },
  },
};

/** A request to Anthropic's API, as Bedrock's Converse API takes it. */
export function converseInputOf(payload: MessageCreateParamsStreaming): ConverseStreamCommandInput {
  const { model, max_tokens: maxTokens, system, thinking, output_config } = payload;
  const messages = payload.messages.map(messageOf);
  const input: ConverseStreamCommandInput = {
    modelId: model,
    messages,
    inferenceConfig: { maxTokens },
  };

  if (Array.isArray(system)) {
    input.system = system.flatMap(({ text, cache_control }): SystemContentBlock[] => [
      { text },
      ...cachePointsOf(cache_control),
    ]);
  }
  if (thinking) input.additionalModelRequestFields = plain({ thinking, output_config });

  const tools = payload.tools?.flatMap(toolOf) ?? [];
  const hasCalls = messages.some(({ content }) => content?.some((block) => block.toolUse));
  if (tools.length > 0) input.toolConfig = { tools };
  else if (hasCalls) input.toolConfig = { tools: [NO_TOOL] };
  return input;
}

/** Without the fields that are `undefined`. */
function plain(value: unknown): Json {
  return JSON.parse(JSON.stringify(value));
}

function toolOf(tool: ToolUnion): Tool[] {
  if (!("input_schema" in tool)) return [];

  const { name, input_schema: schema } = tool;
  const description = tool.description || undefined;
  return [{ toolSpec: { name, description, inputSchema: { json: plain(schema) } } }];
}

function messageOf({ role, content }: MessageParam): Message {
  const blocks: ContentBlockParam[] =
    typeof content === "string" ? [{ type: "text", text: content }] : content;
  const translated = blocks.flatMap((block) => {
    const mark = "cache_control" in block ? block.cache_control : undefined;
    return [...blocksOf(block), ...cachePointsOf(mark)];
  });
  return { role, content: translated };
}

/** What Anthropic marks on a block is here a block of its own, after that one. */
function cachePointsOf(mark?: CacheControlEphemeral | null): { cachePoint: CachePointBlock }[] {
  if (!mark) return [];
  return [{ cachePoint: { type: "default", ttl: mark.ttl } }];
}

function blocksOf(block: ContentBlockParam): ContentBlock[] {
  switch (block.type) {
    case "text":
      return [{ text: block.text }];
    case "image":
      return imagesOf(block);
    case "thinking": {
      const reasoningText = { text: block.thinking, signature: block.signature || undefined };
      return [{ reasoningContent: { reasoningText } }];
    }
    case "redacted_thinking":
      return [{ reasoningContent: { redactedContent: Buffer.from(block.data, "base64") } }];
    case "tool_use":
      return [{ toolUse: { toolUseId: block.id, name: block.name, input: block.input as Json } }];
    case "tool_result": {
      const status = block.is_error ? "error" : "success";
      return [{ toolResult: { toolUseId: block.tool_use_id, content: resultOf(block), status } }];
    }
    default:
      return [];
  }
}

function imagesOf({ source }: ImageBlockParam): { image: ImageBlock }[] {
  if (source.type !== "base64") return [];

  const format = source.media_type.replace("image/", "") as ImageFormat;
  return [{ image: { format, source: { bytes: Buffer.from(source.data, "base64") } } }];
}

function resultOf({ content = [] }: ToolResultBlockParam): ToolResultContentBlock[] {
  if (typeof content === "string") return [{ text: content }];

  return content.flatMap((part): ToolResultContentBlock[] => {
    if (part.type === "text") return [{ text: part.text }];
    return part.type === "image" ? imagesOf(part) : [];
  });
}
