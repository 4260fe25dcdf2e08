export interface Rule {
  /** May hold `*`. */
  tool: string;
  pattern?: string;
}

/** The tools that take a path, each with the tool whose path rules cover it too. */
export const PATH_TOOLS = new Map([
  ["read", "read"],
  ["grep", "read"],
  ["find", "read"],
  ["ls", "read"],
  ["write", "write"],
  ["edit", "write"],
]);

const RULE = /^\s*([\w*-]+)\s*(?:\(\s*(\S.*?)\s*\))?\s*$/s;
/** `mcp__server`, with no tool after it, stands for all of that server's tools. */
const WHOLE_MCP_SERVER = /^mcp__(?!.*(__|\*)).+/;

/** An MCP server's name may have hyphens, which its tools' names do not. */
export function plainName(tool: string): string {
  return tool.toLowerCase().replaceAll("-", "_");
}

/** Reads `tool` or `tool(pattern)`. Anything else gives `undefined`. */
export function parseRule(text: string): Rule | undefined {
  const [, typed, pattern] = RULE.exec(text) ?? [];
  if (!typed) return undefined;

  const tool = plainName(typed).replace(WHOLE_MCP_SERVER, "$&__*");
  if (pattern === "*" && !PATH_TOOLS.has(tool)) return { tool };
  return { tool, pattern };
}
