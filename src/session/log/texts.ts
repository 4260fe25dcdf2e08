import { messageOf } from "../../protocol/entries.ts";
import { textOf } from "../../protocol/messages.ts";
import type { SessionManager } from "./manager.ts";

/** The last thing that the model said in words. */
export function lastAnswer(log: SessionManager): string | undefined {
  for (const message of log.getContext().messages.toReversed()) {
    if (message.role !== "assistant") continue;

    const text = textOf(message.content).trim();
    if (text) return text;
  }
  return undefined;
}

export function promptsOnBranch(log: SessionManager): { entryId: string; text: string }[] {
  return log.getBranch().flatMap((entry) => {
    const message = messageOf(entry);
    if (message?.role !== "user") return [];
    return { entryId: entry.id, text: textOf(message.content) };
  });
}
