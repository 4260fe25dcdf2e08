import type { Tool } from "../protocol/tool.ts";
import { matchesWildcard, nearest, slipFor } from "../support/text.ts";

export interface ToolSelection {
  /** Names or `*` patterns that are the only tools; or `+name` and `-name`, to adjust the rest. */
  tools?: string[];
  excludeTools?: string[];
  noTools?: "all" | "builtin";
}

type Traits = Pick<Tool, "name" | "exposure" | "defaultActive">;

const MCP_TOOL = /^(mcp__|(list|read)_mcp_resource)/;
const ADJUSTMENT = /^[+-]/;

function matchesAny(patterns: string[], name: string): boolean {
  return patterns.some((pattern) => matchesWildcard(pattern, name));
}

function allowlistOf({ tools, noTools }: ToolSelection): string[] | undefined {
  if (!tools) return noTools === "all" ? [] : undefined;

  const adjustments = tools.filter((entry) => ADJUSTMENT.test(entry));
  if (adjustments.length === 0) return tools;
  if (adjustments.length === tools.length) return undefined;
  throw new Error(
    `The tool list "${tools.join(",")}" mixes plain names with +name and -name. Use one kind.`,
  );
}

/** What the flags and the settings say about which tools exist, and which start switched on. */
export class ToolPolicy {
  private readonly allowlist: string[] | undefined;

  constructor(
    private readonly selection: ToolSelection,
    private readonly defaults: () => string[],
  ) {
    this.allowlist = allowlistOf(selection);
  }

  isPermitted(name: string): boolean {
    const { allowlist } = this;
    if (matchesAny(this.selection.excludeTools ?? [], name)) return false;
    if (!allowlist || matchesAny(allowlist, name)) return true;

    // An allowlist leaves MCP tools within reach of tool_search, unless it names some of them.
    const namesMcpTools = allowlist.some((entry) => entry.startsWith("mcp__"));
    return MCP_TOOL.test(name) && allowlist.length > 0 && !namesMcpTools;
  }

  startsActive({ name, exposure = "direct", defaultActive = true }: Traits, isCore: boolean) {
    if (this.allowlist) return matchesAny(this.allowlist, name);

    const adjustment = this.selection.tools?.findLast((entry) => entry.slice(1) === name);
    if (adjustment) return adjustment.startsWith("+");

    const isDefault = this.defaults().includes(name);
    if (isCore) return isDefault && !this.selection.noTools;
    return isDefault || (defaultActive && (exposure === "direct" || exposure === "model-only"));
  }

  /** Warnings about names that match no known tool. MCP tools come later, and are not judged. */
  namingFaults(known: string[]): string[] {
    const { tools = [], excludeTools = [] } = this.selection;
    const wanted = tools.map((entry) => entry.replace(ADJUSTMENT, ""));
    // The other lists may well name a tool that only some set-ups have.
    const doubtful = [...excludeTools, ...this.defaults()].filter((name) => slipFor(name, known));

    const isUnknown = (name: string): boolean =>
      !MCP_TOOL.test(name) && !known.some((one) => matchesWildcard(name, one));
    return [...wanted, ...doubtful].filter(isUnknown).map((name) => {
      const [close] = nearest(name, known);
      const advice = close ? `Did you mean ${close}?` : "Check the list after --tools.";
      return `There is no tool "${name}". ${advice}`;
    });
  }
}
