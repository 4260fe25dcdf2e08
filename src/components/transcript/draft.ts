import { parse as parsePartial } from "partial-json";
import { isRecord } from "../../support/schema.ts";
import type { ToolBlock } from "./blocks.ts";

type Draft = NonNullable<ToolBlock["draft"]>;

const NEW_TEXT_START = /"(?:content|newText)"\s*:\s*"/g;
const ESCAPED_LINE_BREAK = String.raw`\n`;

/** The JSON from within the text that is being written, or nothing if none is. */
function writtenJson({ end, length }: Draft): string {
  const start = [...end.matchAll(NEW_TEXT_START)].at(-1);
  if (start) return end.slice(start.index + start[0].length);

  // Only long text fills what is kept. Its first line is cut, perhaps within an escape.
  const lineBreak = end.indexOf(ESCAPED_LINE_BREAK);
  const isInLongText = length > end.length && lineBreak >= 0;
  return isInLongText ? end.slice(lineBreak + ESCAPED_LINE_BREAK.length) : "";
}

/** The latest lines of the text that a `write` or an `edit` is sending. */
export function draftLines(draft: Draft): string[] {
  try {
    const parsed: unknown = parsePartial(`{"text":"${writtenJson(draft)}`);
    const text = isRecord(parsed) ? String(parsed.text ?? "").trimEnd() : "";
    return text ? text.split(/\r?\n/) : [];
  } catch {
    // The model's JSON is broken. The call's result will say so.
    return [];
  }
}
