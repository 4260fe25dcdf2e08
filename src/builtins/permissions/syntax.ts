export interface Rule {
  /** May hold `*`. */
  tool: string;
  pattern?: string;
  /** Set by `bash(*)`, which covers any tool's commands, where `bash` covers the one tool. */
  coversAllCommands?: boolean;
}

/** Our own tools whose patterns are paths, so that `read(*)` is a glob and not every call. */
export const PATH_TOOLS = new Set(["read", "grep", "find", "ls", "write", "edit"]);

/** The pattern of `bash(@read-only)`, which stands for every command that only reads. */
export const READING_COMMANDS = "@read-only";

const INVISIBLE = /[\u00ad\u200b\u200e\u200f\u2060\ufeff]/g;
const RULE = /^\s*([\w*-]+)\s*(?:\(\s*(\S.*?)\s*\))?\s*$/s;
/** `mcp__server`, with no tool after it, stands for all of that server's tools. */
const WHOLE_MCP_SERVER = /^mcp__(?!.*(__|\*)).+/;

/** An MCP server's name may have hyphens, which its tools' names do not. */
export function plainName(tool: string): string {
  return tool.toLowerCase().replaceAll("-", "_");
}

/** Undoes what pasting from a web page or a word processor does to spaces, quotes and dashes. */
export function asTyped(pattern: string): string {
  return pattern
    .replace(/\s+/g, " ")
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/(?<= )[–—](?=[a-z]{3})/g, "--")
    .replace(/[‐‑–—−]/g, "-")
    .replaceAll("＊", "*");
}

/** Reads `tool` or `tool(pattern)`. Anything else gives `undefined`. */
export function parseRule(text: string): Rule | undefined {
  const [, typed, pattern] = RULE.exec(text.replace(INVISIBLE, "")) ?? [];
  if (!typed) return undefined;

  const tool = plainName(typed).replace(WHOLE_MCP_SERVER, "$&__*");
  if (pattern === "*" && tool === "bash") return { tool, coversAllCommands: true };
  if (pattern === "*" && !PATH_TOOLS.has(tool)) return { tool };
  return { tool, pattern };
}
