import type { ToolCall } from "../../protocol/messages.ts";
import type { SessionTool, Toolbox } from "../toolbox.ts";
import { toolFor } from "./repair.ts";

/**
 * Splits a turn's calls into groups that run one after another. A call that is known to change
 * things is a group of its own. Reads share one, and so do extensions' tools, as in pi.
 */
export function groupCalls(toolbox: Toolbox, calls: ToolCall[]): ToolCall[][] {
  const tools = calls.map(({ name }) => toolFor(toolbox, name));
  if (tools.some((tool) => tool?.executionMode === "sequential"))
    return calls.map((call) => [call]);

  const groups: ToolCall[][] = [];
  let shared: ToolCall[] | undefined;
  for (const [index, call] of calls.entries()) {
    if (changesThings(toolbox, tools[index])) {
      groups.push([call]);
      shared = undefined;
    } else if (shared) {
      shared.push(call);
    } else {
      shared = [call];
      groups.push(shared);
    }
  }
  return groups;
}

export function onlyReads(toolbox: Toolbox, name: string): boolean {
  return toolFor(toolbox, name)?.annotations?.readOnlyHint === true;
}

function changesThings(toolbox: Toolbox, tool: SessionTool | undefined): boolean {
  const declarer = tool && toolbox.declarerOf(tool);
  return declarer?.effects !== undefined && declarer.annotations?.readOnlyHint !== true;
}

/** Shell commands do not count: a tool that starts several at once means them to run together. */
export function changesFiles(toolbox: Toolbox, tool: SessionTool | undefined): boolean {
  return tool?.name !== "bash" && changesThings(toolbox, tool);
}
