import { type AgentMessage, type ToolResultMessage, textOf } from "../../protocol/messages.ts";
import type { ModelContext } from "../../protocol/model.ts";
import { declaredTools } from "../loadout.ts";
import type { Parts } from "../parts.ts";
import { declarationOf } from "../system-prompt.ts";

/**
 * The active tools, arranged by the log so that the cached prefix holds after a restart too: MCP
 * servers bring theirs in whatever order they connect.
 */
export function offeredTools({
  log,
  toolbox,
}: Parts<"log" | "toolbox">): Pick<ModelContext, "tools" | "toolsLoadedBy"> {
  const { declared, messages } = log.getContext();
  const active = new Map(declaredTools(toolbox).map((tool) => [tool.name, declarationOf(tool)]));
  const names = new Set([...declared.tools.keys(), ...active.keys()]);

  const tools = [...names].flatMap((name) => active.get(name) ?? []);
  return { tools, toolsLoadedBy: loadingResults(messages) };
}

/** A tool was loaded by a call if it first appears just after a result that names it. */
function loadingResults(messages: AgentMessage[]): Map<string, ToolResultMessage> {
  const loaders = new Map<string, ToolResultMessage>();
  const known = new Set<string>();

  for (const [index, message] of messages.entries()) {
    if (message.role !== "system") continue;

    const results = resultsBefore(messages, index);
    for (const { name } of message.toolsAdded ?? []) {
      const loader = results.find(({ content }) => textOf(content).includes(name));
      if (loader && !known.has(name)) loaders.set(name, loader);
      known.add(name);
    }
  }
  return loaders;
}

/** The good results between the latest reply and a position. */
function resultsBefore(messages: AgentMessage[], end: number): ToolResultMessage[] {
  let start = end;
  while (start > 0 && messages[start - 1]?.role !== "assistant") start--;

  const results = messages.slice(start, end).filter((message) => message.role === "toolResult");
  return results.filter(({ isError }) => !isError);
}
