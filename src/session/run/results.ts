import { blocksOf } from "../../protocol/messages.ts";
import type { ToolResult } from "../../protocol/tool.ts";
import { isRecord } from "../../support/schema.ts";
import { isContent } from "../log/read.ts";

export const NOT_RUN_FOR_ABORT = "This call was not run. The user aborted the turn.";

export function failure(text: string): ToolResult {
  return { content: [{ type: "text", text }], details: {}, isError: true };
}

/** Whatever an extension returns, the log and the provider must be able to take it. */
export function wellFormed(raw: unknown): ToolResult {
  const given = (isRecord(raw) ? raw : { content: raw }) as Partial<ToolResult>;
  const { content = [], details, structuredContent, usage, isError, terminate } = given;
  if (!isContent(content)) {
    return failure("The tool returned content that is neither text nor images.");
  }

  const result = { content: blocksOf(content), usage, isError: isError === true, terminate };
  if (!isSerializable([details, structuredContent])) return result;
  return { ...result, details, structuredContent };
}

function isSerializable(value: unknown): boolean {
  try {
    JSON.stringify(value);
    return true;
  } catch {
    return false;
  }
}
