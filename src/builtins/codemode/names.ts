import type { ToolFacts, ToolNamespace } from "../../protocol/tool.ts";

/** A tool's name as a property of `tools`. */
export function identifierOf(name: string): string {
  return name.replace(/[^\w$]/g, "_").replace(/^\d/, "_$&");
}

/** What every spelling of a name has in common: `MCP.My-Docs` and `my_docs` give the same. */
export function keyOf(name: string): string {
  return name
    .toLowerCase()
    .replace(/^mcp[^a-z\d]/, "")
    .replace(/[^\p{L}\p{N}]/gu, "");
}

export function keysOf({ name, aliases = [] }: ToolNamespace): string[] {
  return [name, ...aliases].map(keyOf);
}

/** The tools that a name may mean, by the strictest reading that finds any. */
export function toolsNamed(name: string, tools: readonly ToolFacts[]): ToolFacts[] {
  const readings: ((tool: ToolFacts) => boolean)[] = [
    (tool) => tool.name === name,
    (tool) => identifierOf(tool.name) === name,
    (tool) => keyOf(tool.name) === keyOf(name),
  ];
  return readings.map((fits) => tools.filter(fits)).find(({ length }) => length > 0) ?? [];
}

export interface Group {
  namespace: ToolNamespace;
  tools: ToolFacts[];
}

export function groupsOf(tools: readonly ToolFacts[]): Group[] {
  const groups = new Map<string, Group>();
  for (const tool of tools) {
    const { namespace } = tool;
    if (!namespace) continue;

    const group = groups.get(namespace.name) ?? { namespace, tools: [] };
    group.tools.push(tool);
    groups.set(namespace.name, group);
  }
  return [...groups.values()];
}
