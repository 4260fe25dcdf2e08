/** The tools that take a path, each with the tool whose path rules cover it too. */
export const PATH_TOOLS = new Map(
  Object.entries({
    read: "read",
    grep: "read",
    find: "read",
    ls: "read",
    write: "write",
    edit: "write",
  }),
);

/** An MCP server's name may have hyphens, which its tools' names do not. */
export const plainName = (tool: string): string => tool.toLowerCase().replaceAll("-", "_");

/** `tool` or `tool(pattern)`, where the tool's name may hold `*`. `undefined` for anything else. */
export function parseRule(text: string): { tool: string; pattern?: string } | undefined {
  const [, typed, pattern] = /^\s*([\w*-]+)\s*(?:\(\s*(\S.*?)\s*\))?\s*$/s.exec(text) ?? [];
  if (!typed) return undefined;
  const tool = plainName(typed).replace(/^mcp__(?!.*(__|\*)).+/, "$&__*");
  return { tool, pattern: pattern === "*" && !PATH_TOOLS.has(tool) ? undefined : pattern };
}
