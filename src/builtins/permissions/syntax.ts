/** `tool` or `tool(pattern)`, where the tool's name may hold `*`. `undefined` for anything else. */
export function parseRule(text: string): { tool: string; pattern?: string } | undefined {
  const [, tool, pattern] = /^\s*([\w*-]+)\s*(?:\((.+)\))?\s*$/s.exec(text) ?? [];
  if (!tool) return undefined;
  return { tool: tool.toLowerCase(), pattern: pattern?.trim() === "*" ? undefined : pattern?.trim() };
}
