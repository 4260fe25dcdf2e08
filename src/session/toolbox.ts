import type { TSchema } from "typebox";
import type { SourceInfo } from "../protocol/resources.ts";
import type { Tool, ToolContext } from "../protocol/tool.ts";
import { matchesWildcard, nearest, slipFor } from "../support/text.ts";

export type SessionTool = Tool<TSchema, unknown, ToolContext>;

export interface RegisteredTool {
  definition: SessionTool;
  sourceInfo: SourceInfo;
}

export interface ToolSelection {
  /** Names or `*` patterns that are the only tools; or only `+name` and `-name`, which adjust the defaults. */
  tools?: string[];
  excludeTools?: string[];
  noTools?: "all" | "builtin";
}

const MCP_TOOL = /^(mcp__|(list|read)_mcp_resource)/;
const isAdjustment = (entry: string): boolean => /^[+-]/.test(entry);
const matchesAny = (patterns: string[], name: string): boolean =>
  patterns.some((pattern) => matchesWildcard(pattern, name));

/** Keeps a replacement under the permission rules that held for the tool that it replaces. */
function inheritEffects(tool: RegisteredTool, earlier?: RegisteredTool): RegisteredTool {
  const { definition } = tool;
  const effects = earlier?.definition.effects?.bind(earlier.definition);
  if (definition.effects || !effects) return tool;

  // A copy, as other sessions may share the definition. It may be an instance of a class.
  const copy = { ...definition, effects, execute: definition.execute.bind(definition) };
  return { ...tool, definition: Object.setPrototypeOf(copy, definition) };
}

/** The tools that exist, and which of them the model is offered. */
export class Toolbox {
  private readonly registered = new Map<string, RegisteredTool>();
  /** Those that the selection leaves out too. */
  private readonly knownNames = new Set<string>();
  private active = new Set<string>();
  private readonly allowlist: string[] | undefined;

  constructor(
    private readonly selection: ToolSelection,
    private readonly defaults: () => string[],
  ) {
    const { tools, noTools } = selection;
    if (tools?.some(isAdjustment) && !tools.every(isAdjustment)) {
      throw new Error(
        `The tool list "${tools.join(",")}" mixes plain names with +name and -name. Use one kind.`,
      );
    }
    this.allowlist = tools?.some(isAdjustment)
      ? undefined
      : (tools ?? (noTools === "all" ? [] : undefined));
  }

  /** A later tool replaces an earlier one of the same name. `isCore` marks pink's own seven. */
  register(tool: RegisteredTool, isCore = false): void {
    const { name, exposure } = tool.definition;
    this.knownNames.add(name);
    if (!this.isPermitted(name)) return;
    const earlier = this.registered.get(name);
    this.registered.set(name, inheritEffects(tool, earlier));
    // An extension that only refreshes its own tool does not overrule a choice to switch it off.
    const isNew =
      earlier?.sourceInfo.path !== tool.sourceInfo.path || earlier.definition.exposure !== exposure;
    if (exposure === "hidden") this.active.delete(name);
    else if (isNew && this.startsActive(tool.definition, isCore)) this.active.add(name);
  }

  clear(): void {
    this.registered.clear();
    this.active.clear();
  }

  all(): RegisteredTool[] {
    return [...this.registered.values()];
  }

  find(name: string): SessionTool | undefined {
    return this.registered.get(name)?.definition;
  }

  activeNames(): string[] {
    return [...this.active];
  }

  activeTools(): SessionTool[] {
    return this.activeNames().flatMap((name) => this.find(name) ?? []);
  }

  /** Unknown and hidden names are ignored. */
  setActive(names: string[]): void {
    this.active = new Set(
      names.filter((name) => this.find(name) && this.find(name)?.exposure !== "hidden"),
    );
  }

  /** Warnings about names that match no tool so far. MCP tools arrive later, so they are not judged. */
  namingFaults(): string[] {
    const known = [...this.knownNames];
    const wanted = this.selection.tools?.map((entry) => entry.replace(/^[+-]/, "")) ?? [];
    // The other lists may well name a tool that only some set-ups have.
    const doubtful = [...(this.selection.excludeTools ?? []), ...this.defaults()].filter((name) =>
      slipFor(name, known),
    );
    return [...wanted, ...doubtful]
      .filter((name) => !MCP_TOOL.test(name) && !known.some((one) => matchesWildcard(name, one)))
      .map((name) => {
        const [close] = nearest(name, known);
        return `There is no tool "${name}". ${close ? `Did you mean ${close}?` : "Check the list after --tools."}`;
      });
  }

  private isPermitted(name: string): boolean {
    if (matchesAny(this.selection.excludeTools ?? [], name)) return false;
    if (!this.allowlist || matchesAny(this.allowlist, name)) return true;
    // An allowlist leaves MCP tools within reach of tool_search, unless it names some of them.
    return (
      MCP_TOOL.test(name) &&
      this.allowlist.length > 0 &&
      !this.allowlist.some((entry) => entry.startsWith("mcp__"))
    );
  }

  private startsActive(
    { name, exposure = "direct", defaultActive = true }: SessionTool,
    isCore: boolean,
  ): boolean {
    if (this.allowlist) return matchesAny(this.allowlist, name);
    const adjustment = this.selection.tools?.findLast((entry) => entry.slice(1) === name);
    if (adjustment) return adjustment.startsWith("+");
    if (isCore) return !this.selection.noTools && this.defaults().includes(name);
    return (
      this.defaults().includes(name) ||
      (defaultActive && (exposure === "direct" || exposure === "model-only"))
    );
  }
}
