import { imagesOf, type ToolResultMessage, textOf } from "../../protocol/messages.ts";
import type { Parts } from "../parts.ts";
import type { Recorded } from "../recorder.ts";
import { charactersIn, tokensToCharacters, weightOf } from "../tokens.ts";

/** How much of the window one turn's results may take together. */
const TURN_SHARE = 0.35;
const SMALLEST_CUT = 600;

/** Cuts a turn's results down, in the model's context only, when they would swamp its window. */
export function fitResults(
  { choice, recorder }: Parts<"choice" | "recorder">,
  results: Recorded<ToolResultMessage>[],
): void {
  if (!choice.model) return;
  const room = tokensToCharacters(choice.model.contextWindow * TURN_SHARE);
  const texts = results.map(({ message }) => textOf(message.content, "\n"));
  const share = fairLimit(texts.map(weightOf), room);

  for (const [index, { message, entryId }] of results.entries()) {
    const text = texts[index] ?? "";
    if (weightOf(text) <= share) continue;
    const limit = charactersIn(text, share);

    // A file is read on from where it was cut, while a command's verdict is at its end.
    const shortened = message.toolName === "read" ? keepStart(text, limit) : keepEnds(text, limit);
    const content = [{ type: "text" as const, text: shortened }, ...imagesOf(message.content)];
    recorder.appendEntry({ type: "context_edit", targetId: entryId, replacement: { content } });
  }
}

/** The greatest length to which the longest texts can be cut for all to fit. */
function fairLimit(lengths: number[], room: number): number {
  let left = room;
  const ascending = lengths.toSorted((one, other) => one - other);

  for (const [index, length] of ascending.entries()) {
    const share = Math.floor(left / (ascending.length - index));
    if (length > share) return Math.max(share, SMALLEST_CUT);
    left -= length;
  }
  return Number.POSITIVE_INFINITY;
}

function countLines(text: string): number {
  return text.split("\n").length;
}

/** Whole lines, where there are any. */
function startOf(text: string, length: number): string {
  const lineEnd = text.lastIndexOf("\n", length);
  return text.slice(0, lineEnd > length / 2 ? lineEnd : length).toWellFormed();
}

function endOf(text: string, length: number): string {
  const end = text.slice(-length);
  const lineEnd = end.indexOf("\n");
  return end.slice(lineEnd < length / 2 ? lineEnd + 1 : 0).toWellFormed();
}

function keepStart(text: string, limit: number): string {
  const start = startOf(text, limit);
  return (
    `${start}\n\n[Only the first ${countLines(start)} lines of this fit your context window. ` +
    "Read on with offset and limit, or search for what you need.]"
  );
}

function keepEnds(text: string, limit: number): string {
  const start = startOf(text, Math.floor(limit / 3));
  const end = endOf(text, limit - start.length);
  const omitted = text.length - start.length - end.length;
  const note = `[${omitted} characters are left out here to fit your context window. Ask for less at once.]`;
  return `${start}\n${note}\n${end}`;
}
