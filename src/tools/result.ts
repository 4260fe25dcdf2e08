import type { ToolResult } from "../protocol/tool.ts";

/** A text result. Any notes follow the text, in brackets. */
export function textResult<Details>(
  text: string,
  details?: Details,
  notes: readonly string[] = [],
): ToolResult<Details> {
  return { content: [{ type: "text", text: withNotes(text, notes) }], details };
}

function withNotes(text: string, notes: readonly string[]): string {
  if (notes.length === 0) return text;

  const bracketed = `[${notes.join(" ")}]`;
  if (!text) return bracketed;
  return `${text.trimEnd()}\n\n${bracketed}`;
}
