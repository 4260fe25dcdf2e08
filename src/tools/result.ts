import type { ToolResult } from "../protocol/tool.ts";

/** A text result. Each note follows the text in brackets; falsy ones are left out. */
export function textResult<Details>(
  text: string,
  details?: Details,
  ...notes: unknown[]
): ToolResult<Details> {
  const remarks = notes.filter(Boolean).join(" ");
  const whole = remarks ? `${text.trimEnd()}${text && "\n\n"}[${remarks}]` : text;
  return { content: [{ type: "text", text: whole }], details };
}
