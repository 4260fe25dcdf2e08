// The tools and the model that a definition comes to in this session.
import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ChildOptions } from "../../extensions/child.ts";
import type { ExtensionContext } from "../../extensions/context.ts";
import { matchesWildcard } from "../../support/text.ts";
import { toolNameFor } from "../../tools/spellings.ts";
import type { Definition } from "./definitions.ts";

/** A child starts no children, and cannot switch on its parent's tools. */
const PARENTS_ONLY = ["agent", "tool_search"];
/** Servers connect after the start, so their tools cannot be judged then. */
const MCP_PREFIX = "mcp__";

export type Equipment = Pick<ChildOptions, "tools" | "scriptTools">;

export function toolsFor(definition: Definition, pi: ExtensionAPI): Equipment {
  const names = withinReach(pi);
  const wanted = definition.tools?.flatMap((entry) => namesFor(entry, names));

  // `Bash(rm *)` cannot be forbidden in part, so it costs the whole tool.
  const disallowed = definition.disallowedTools?.map((entry) => entry.replace(/\(.*/, "")) ?? [];
  const forScripts = wanted ? [] : scriptToolsOf(pi);
  const known = [...names, ...forScripts];
  const unwanted = [...PARENTS_ONLY, ...disallowed.flatMap((entry) => namesFor(entry, known))];
  const isAllowed = (name: string): boolean => !unwanted.includes(name);

  return {
    tools: [...new Set(wanted ?? pi.getActiveTools())].filter(isAllowed),
    scriptTools: forScripts.filter(isAllowed),
  };
}

/** Those that the parent's scripts can call though they are off, as most MCP tools are. */
function scriptToolsOf(pi: ExtensionAPI): string[] {
  return pi
    .getAllTools()
    .filter(({ exposure }) => exposure === "codemode" || exposure === "deferred")
    .map(({ name }) => name);
}

/** Warnings about what a file asks for and cannot have. */
export function faultsOf(
  definition: Definition,
  pi: ExtensionAPI,
  ctx: ExtensionContext,
): string[] {
  const { file, tools = [], model } = definition;
  if (!file) return [];

  const faults: string[] = [];
  const names = withinReach(pi);
  const unknown = tools.filter(
    (entry) => !entry.startsWith(MCP_PREFIX) && namesFor(entry, names).length === 0,
  );
  if (unknown.length > 0) {
    const lost = unknown.join(", ");
    faults.push(`${file}: the agent goes without ${lost}, as no such tool is on. See /tools.`);
  }
  if (model && !ctx.findModel(model)) {
    const advice = "pink --list-models lists those that you can use.";
    faults.push(`${file}: there is no model ${model}, so the agent takes yours. ${advice}`);
  }
  return faults;
}

/** A tool that the user has left off stays off, unless it only reads or is loaded on demand. */
function withinReach(pi: ExtensionAPI): string[] {
  const active = pi.getActiveTools();
  const reachable = pi.getAllTools().filter(({ name, annotations, exposure }) => {
    if (active.includes(name)) return true;
    return exposure !== "hidden" && (annotations?.readOnlyHint || name.startsWith(MCP_PREFIX));
  });
  return reachable.map(({ name }) => name);
}

/** An entry is a name in any agent's spelling, a pattern, or an MCP server's prefix. */
function namesFor(entry: string, names: string[]): string[] {
  const exact = names.includes(entry) ? entry : toolNameFor(entry, names);
  if (exact) return [exact];
  return names.filter((name) => matchesWildcard(entry, name) || name.startsWith(`${entry}__`));
}
