import { type Block, isFinished } from "../../../components/transcript/blocks.ts";
import type { Extension } from "../../../extensions/types.ts";
import { textOf } from "../../../protocol/messages.ts";

const MESSAGE_TYPES = {
  user: "user",
  text: "assistant",
  thinking: "assistant-thinking",
  summary: "summary",
};
const GUTTER_WIDTH = 2;

/** Passes a block's text through the extensions' transformers. `undefined` if they have none. */
export function markdownRewriter(
  extensions: readonly Extension[],
): ((block: Block, width: number) => Block) | undefined {
  if (!extensions.some(({ markdown }) => markdown)) return undefined;

  function transformed(text: string, messageType: string, block: Block, width: number): string {
    const availableWidth = width - GUTTER_WIDTH;
    const context = { messageType, isStreaming: !isFinished(block), availableWidth };

    let result = text;
    for (const { markdown } of extensions) {
      if (!markdown?.messageTypes.includes(messageType)) continue;
      try {
        const next: unknown = markdown.transform(result, context);
        if (typeof next === "string") result = next;
      } catch {
        // It runs for every frame, so a report would flood the screen. The text stays as it was.
      }
    }
    return result;
  }

  return (block, width) => {
    switch (block.kind) {
      case "user":
      case "text":
      case "thinking":
      case "summary":
        return { ...block, text: transformed(block.text, MESSAGE_TYPES[block.kind], block, width) };
      case "custom": {
        const content = transformed(textOf(block.message.content, "\n"), "custom", block, width);
        return { ...block, message: { ...block.message, content } };
      }
      default:
        return block;
    }
  };
}
