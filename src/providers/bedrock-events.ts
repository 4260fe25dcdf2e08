import type { RawMessageStreamEvent } from "@anthropic-ai/sdk/resources/messages";
import type {
  ContentBlockDelta,
  ConverseStreamOutput,
  TokenUsage,
} from "@aws-sdk/client-bedrock-runtime";

/** A chunk from Converse as Anthropic's events, with only the fields that their reader uses. */
export function eventsOf(chunk: ConverseStreamOutput): RawMessageStreamEvent[] {
  return partialEventsOf(chunk) as RawMessageStreamEvent[];
}

function partialEventsOf(chunk: ConverseStreamOutput): object[] {
  const { contentBlockStart, contentBlockDelta, contentBlockStop, messageStop, metadata } = chunk;
  const call = contentBlockStart?.start?.toolUse;

  if (call) return [start({ type: "tool_use", id: call.toolUseId, name: call.name })];
  if (contentBlockDelta?.delta) return deltasOf(contentBlockDelta.delta);
  if (contentBlockStop) return [{ type: "content_block_stop" }];
  if (messageStop)
    return [{ type: "message_delta", delta: { stop_reason: messageStop.stopReason } }];
  if (metadata?.usage)
    return [{ type: "message_delta", delta: {}, usage: usageOf(metadata.usage) }];
  return [];
}

function start(block: object): object {
  return { type: "content_block_start", content_block: block };
}

function extend(delta: object): object {
  return { type: "content_block_delta", delta };
}

function deltasOf({ text, toolUse, reasoningContent: reasoning }: ContentBlockDelta): object[] {
  if (text) return [extend({ type: "text_delta", text })];
  if (toolUse) return [extend({ type: "input_json_delta", partial_json: toolUse.input })];
  if (reasoning?.text) return [extend({ type: "thinking_delta", thinking: reasoning.text })];
  if (reasoning?.signature) {
    return [extend({ type: "signature_delta", signature: reasoning.signature })];
  }
  if (!reasoning?.redactedContent) return [];

  const data = Buffer.from(reasoning.redactedContent).toString("base64");
  return [start({ type: "redacted_thinking", data })];
}

function usageOf(usage: TokenUsage): object {
  const longWrites = usage.cacheDetails?.find(({ ttl }) => ttl === "1h")?.inputTokens;
  return {
    input_tokens: usage.inputTokens,
    output_tokens: usage.outputTokens,
    cache_read_input_tokens: usage.cacheReadInputTokens,
    cache_creation_input_tokens: usage.cacheWriteInputTokens,
    cache_creation: { ephemeral_1h_input_tokens: longWrites },
  };
}
