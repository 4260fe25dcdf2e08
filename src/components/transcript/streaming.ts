import type { AssistantContent } from "../../protocol/messages.ts";
import type { ContentEvent } from "../../protocol/model.ts";
import { type Block, isProse, type ProseBlock, type ToolBlock } from "./blocks.ts";

/** This much of a call's arguments is kept as they stream: what it is about, and its latest lines. */
const DRAFT_CHARACTERS = { start: 300, end: 2000 };

/** The block for a part of a reply that has arrived whole. */
export function blockOf(part: AssistantContent): Block {
  switch (part.type) {
    case "toolCall":
      return { kind: "tool", id: part.id, name: part.name, args: part.arguments, stage: "waiting" };
    case "text":
      return { kind: "text", text: part.text };
    case "thinking":
      return { kind: "thinking", text: part.thinking };
  }
}

/** The block for a part that is starting to arrive. */
export function emptyBlockOf(part: AssistantContent, index: number): Block {
  if (part.type !== "toolCall") return { kind: part.type, text: "", index };

  const draft = { index, start: "", end: "", length: 0 };
  return { kind: "tool", id: part.id, name: part.name, args: {}, stage: "streaming", draft };
}

/**
 * A block after an event, or the same block if the event is about another. Reads only the event's
 * own delta: the message that it points to has run ahead.
 */
export function advance(block: Block, event: ContentEvent): Block {
  if (isProse(block)) return advanceProse(block, event);
  if (block.kind === "tool") return advanceCall(block, event);
  return block;
}

function advanceProse(block: ProseBlock, event: ContentEvent): Block {
  if (block.index !== event.contentIndex) return block;
  if ("delta" in event) return { ...block, text: block.text + event.delta };
  return closed(block);
}

function advanceCall(block: ToolBlock, event: ContentEvent): Block {
  const { draft } = block;
  if (draft?.index !== event.contentIndex) return block;

  if ("delta" in event) {
    const start = (draft.start + event.delta).slice(0, DRAFT_CHARACTERS.start);
    const end = (draft.end + event.delta).slice(-DRAFT_CHARACTERS.end);
    const length = draft.length + event.delta.length;
    return { ...block, draft: { index: draft.index, start, end, length } };
  }
  if ("toolCall" in event) return blockOf(event.toolCall);
  return block;
}

/** A block that will hear no more. Prose stays as far as it got, and a call counts as not run. */
export function closed(block: Block): Block {
  if (isProse(block)) return { kind: block.kind, text: block.text };
  if (block.kind !== "tool" || block.stage === "done") return block;
  return { ...block, stage: "done", draft: undefined, result: undefined };
}
