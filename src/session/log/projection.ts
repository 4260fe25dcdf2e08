import type { SessionEntry } from "../../protocol/entries.ts";
import type { AgentMessage } from "../../protocol/messages.ts";
import { contextEntries, type SessionContext } from "./context.ts";

export interface ProjectedEntry {
  sourceEntry: SessionEntry;
  messages: AgentMessage[];
}

/** Each entry that counts on a branch, with the messages that it gives the context. */
export function projectedEntries(
  branch: SessionEntry[],
  { messages, sources }: SessionContext,
): ProjectedEntry[] {
  const projected = new Map<SessionEntry | undefined, ProjectedEntry>();
  for (const sourceEntry of contextEntries(branch)) {
    projected.set(sourceEntry, { sourceEntry, messages: [] });
  }
  for (const [index, message] of messages.entries()) {
    projected.get(sources[index])?.messages.push(message);
  }
  return [...projected.values()];
}
