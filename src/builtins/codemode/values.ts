import { open } from "node:fs/promises";
import { stripVTControlCharacters } from "node:util";
import { imagesOf, textOf } from "../../protocol/messages.ts";
import type { NestedOutcome, ToolFacts, ToolResult } from "../../protocol/tool.ts";
import { isRecord } from "../../support/schema.ts";
import type { BashToolDetails } from "../../tools/bash-result.ts";

const LONGEST_OUTPUT = 2 ** 20;

/** What a call resolves to in a script. Throws what it rejects with. */
export async function scriptValue(tool: ToolFacts, outcome: NestedOutcome): Promise<unknown> {
  const { result, isError } = outcome;
  const { structuredContent, content } = result;
  if (tool.outputSchema && structuredContent !== undefined) return structuredContent;
  if (tool.name === "bash") return commandValue(result, isError);

  const text = textOf(content, "\n");
  if (isError) throw new Error(text);
  return tool.name === "read" ? fileValue(result, text) : text;
}

/** An extension that rewrites a result takes its structure away, and then only its text counts. */
async function commandValue(result: ToolResult, isError: boolean): Promise<object> {
  const facts = isRecord(result.structuredContent) ? result.structuredContent : undefined;
  const text = textOf(result.content, "\n");
  if (isError && typeof facts?.exit_code !== "number") throw new Error(text);
  if (!facts) return { output: text, truncated: false, exit_code: 0 };

  const { fullOutputPath, fullOutputError } = (result.details ?? {}) as BashToolDetails;
  if (!facts.truncated) return facts;
  if (!fullOutputPath) return { ...facts, full_output_error: fullOutputError };
  return { ...facts, ...(await longOutput(fullOutputPath)), full_output_path: fullOutputPath };
}

async function longOutput(file: string): Promise<{ output: string; truncated: boolean }> {
  const handle = await open(file);
  async function part(position: number, length: number): Promise<string> {
    const { buffer } = await handle.read({ buffer: Buffer.alloc(length), position });
    return stripVTControlCharacters(buffer.toString());
  }

  try {
    const { size } = await handle.stat();
    if (size <= LONGEST_OUTPUT) return { output: await part(0, size), truncated: false };

    const half = LONGEST_OUTPUT / 2;
    const gap = `\n[${size - LONGEST_OUTPUT} bytes left out]\n`;
    return {
      output: (await part(0, half)) + gap + (await part(size - half, half)),
      truncated: true,
    };
  } finally {
    await handle.close();
  }
}

/** A text that was cut short is refused, as a script would take it for the file and write it back. */
function fileValue({ content, details, structuredContent }: ToolResult, text: string): unknown {
  const [image] = imagesOf(content);
  if (image) return { ...image, note: text };
  if (typeof structuredContent === "string") return structuredContent;

  if (isRecord(details) && details.truncation) {
    throw new Error("The file is too long to read at once. Give offset and limit, or use bash.");
  }
  return text;
}
