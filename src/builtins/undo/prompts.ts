import type { SessionEntry } from "../../protocol/entries.ts";
import type { SessionManager } from "../../session/log/manager.ts";

const CHANGING_TOOLS = new Set(["bash", "edit", "write"]);

export function isPrompt(entry: SessionEntry): boolean {
  return entry.type === "message" && entry.message.role === "user";
}

/** A fork copies entries whole, so it finds the steps of the session that it came from. */
function keyOf(prompt: SessionEntry): string {
  return `${Date.parse(prompt.timestamp)}-${prompt.id.replace(/\W/g, "_")}`;
}

export function promptKeys(entries: readonly SessionEntry[]): string[] {
  return entries.filter(isPrompt).map(keyOf);
}

/** The prompts in which the model has edited a file or run a command. */
export function busyPromptKeys(branch: readonly SessionEntry[]): Set<string> {
  const keys = new Set<string>();
  let prompt: SessionEntry | undefined;

  for (const entry of branch) {
    if (isPrompt(entry)) prompt = entry;
    if (!prompt || entry.type !== "message" || entry.message.role !== "toolResult") continue;

    const { isError, toolName } = entry.message;
    if (!isError && CHANGING_TOOLS.has(toolName)) keys.add(keyOf(prompt));
  }
  return keys;
}

export function lastPrompt(log: SessionManager): SessionEntry | undefined {
  let entry = log.getLeafEntry();
  while (entry && !isPrompt(entry)) entry = log.getEntry(entry.parentId);
  return entry;
}

export function lastPromptKey(log: SessionManager): string | undefined {
  const prompt = lastPrompt(log);
  return prompt && keyOf(prompt);
}
