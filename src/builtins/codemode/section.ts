import type { ResolvedSettings } from "../../config/settings.ts";
import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ToolFacts } from "../../protocol/tool.ts";
import { briefDeclaration, firstSentence, fullDeclaration } from "./declarations.ts";
import { groupsOf, identifierOf } from "./names.ts";

const CHARACTERS_PER_TOKEN = 4;

/** The part of the system prompt that says what scripts can call, beyond the declared tools. */
export function sectionOf(
  pi: ExtensionAPI,
  options: ResolvedSettings["codemode"],
  { active, all }: { active: string[]; all: ToolFacts[] },
): string {
  const withExposure = (wanted: string): ToolFacts[] =>
    all.filter(({ exposure = "direct" }) => exposure === wanted);

  const direct = withExposure("direct").filter(({ name }) => active.includes(name));
  const listed = withExposure("codemode");
  const deferred = withExposure("deferred");
  const inlined = withinBudget([...listed, ...deferred], options.inlineBudget);
  const named = listed.filter((tool) => !inlined.includes(tool));

  const lines = options.mode === "only" ? direct.map(fullDeclaration) : [];
  lines.push(...inlined.map(briefDeclaration));
  if (named.length > 0) {
    lines.push(`Tools for scripts: ${named.map(({ name }) => identifierOf(name)).join(", ")}`);
  }

  const namespaces = namespaceLines(pi, [...listed, ...deferred]);
  if (namespaces.length > 0) lines.push("Namespaces, to look up with api(name):", ...namespaces);
  return lines.join("\n");
}

function withinBudget(tools: ToolFacts[], tokens: number): ToolFacts[] {
  if (tokens === 0) return [];

  let room = tokens * CHARACTERS_PER_TOKEN;
  return tools.filter((tool) => {
    const { length } = briefDeclaration(tool);
    if (length > room) return false;
    room -= length;
    return true;
  });
}

function namespaceLines(pi: ExtensionAPI, tools: ToolFacts[]): string[] {
  const lines = new Map<string, string>();
  for (const { namespace } of [...pi.getPendingNamespaces(), ...groupsOf(tools)]) {
    const { name, description, aliases } = namespace;
    // MCP servers have a section of their own, which does not change as they connect.
    if (aliases?.includes(`mcp__${name}`)) continue;
    lines.set(name, description ? `- ${name}: ${firstSentence(description)}` : `- ${name}`);
  }
  return [...lines.values()].sort();
}
