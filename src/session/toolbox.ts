import type { TSchema } from "typebox";
import { createSyntheticSourceInfo, type SourceInfo } from "../protocol/resources.ts";
import type { Tool, ToolContext, ToolEffects } from "../protocol/tool.ts";
import { SeenFiles } from "../tools/seen.ts";
import type { ToolPolicy } from "./tool-selection.ts";

export type SessionTool = Tool<TSchema, unknown, ToolContext>;

export interface RegisteredTool {
  definition: SessionTool;
  sourceInfo: SourceInfo;
}

/** The tools that exist, and which of them the model is offered. */
export class Toolbox {
  /** What the model has read. It holds for one branch. */
  readonly seen = new SeenFiles();
  private readonly registered = new Map<string, RegisteredTool>();
  private readonly core = new Map<string, SessionTool>();
  /** Those that the policy leaves out too. */
  private readonly knownNames = new Set<string>();
  private active = new Set<string>();
  /** The tools that were switched on or off on purpose. That outlasts a reload. */
  private readonly switched = new Map<string, boolean>();

  constructor(private readonly policy: ToolPolicy) {}

  /** Starts afresh, with pink's own tools and those that an SDK caller gave. */
  equip(core: SessionTool[], custom: SessionTool[]): void {
    const register = (definition: SessionTool, source: string): void => {
      const sourceInfo = createSyntheticSourceInfo(`${source}:${definition.name}`, { source });
      this.register({ definition, sourceInfo }, source === "builtin");
    };

    this.clear();
    for (const tool of core) register(tool, "builtin");
    for (const tool of custom) register(tool, "sdk");
  }

  /** A later tool replaces an earlier one of the same name. `isCore` marks pink's own. */
  register(tool: RegisteredTool, isCore = false): void {
    const { definition, sourceInfo } = tool;
    const { name, exposure } = definition;
    this.knownNames.add(name);
    if (isCore) this.core.set(name, definition);
    if (!this.policy.isPermitted(name)) return;

    const earlier = this.registered.get(name);
    if (earlier?.sourceInfo.source === "sdk" && sourceInfo.source === "builtin") return;

    this.registered.set(name, tool);
    if (exposure === "hidden") {
      this.active.delete(name);
      return;
    }

    // An extension that only refreshes its own tool leaves it on or off, as it was.
    const isRefresh =
      earlier?.sourceInfo.path === sourceInfo.path && earlier.definition.exposure === exposure;
    const isWanted = this.switched.get(name) ?? this.policy.startsActive(definition, isCore);
    if (isWanted && !isRefresh) this.active.add(name);
  }

  clear(): void {
    this.registered.clear();
    this.active.clear();
  }

  all(): RegisteredTool[] {
    return [...this.registered.values()];
  }

  /** Every tool's facts, without the means to run it. */
  describeAll(): (Omit<SessionTool, "execute"> & { sourceInfo: SourceInfo })[] {
    return this.all().map(({ definition, sourceInfo }) => {
      const { execute: _, ...facts } = definition;
      return { ...facts, sourceInfo };
    });
  }

  find(name: string): SessionTool | undefined {
    return this.registered.get(name)?.definition;
  }

  isCore(tool: SessionTool): boolean {
    return this.core.get(tool.name) === tool;
  }

  /** A tool that replaces one of pink's own, and declares no effects, is taken to have the same. */
  declarerOf(tool: SessionTool): SessionTool | undefined {
    return tool.effects ? tool : this.core.get(tool.name);
  }

  effectsOf(tool: SessionTool, input: object, cwd: string): ToolEffects | undefined {
    return this.declarerOf(tool)?.effects?.(input, cwd);
  }

  activeNames(): string[] {
    return [...this.active];
  }

  activeTools(): SessionTool[] {
    return this.activeNames().flatMap((name) => this.find(name) ?? []);
  }

  /** Whether other tools may call it. */
  isCallable({ name, exposure = "direct" }: SessionTool): boolean {
    if (exposure === "direct") return this.active.has(name);
    return exposure === "codemode" || exposure === "deferred";
  }

  callableTools(): SessionTool[] {
    return this.all().flatMap(({ definition }) => (this.isCallable(definition) ? definition : []));
  }

  /** Unknown and hidden names are ignored. */
  setActive(names: string[]): void {
    const canBeActive = (name: string): boolean =>
      this.registered.has(name) && this.find(name)?.exposure !== "hidden";
    const active = new Set(names.filter(canBeActive));

    for (const name of this.registered.keys()) {
      if (active.has(name) !== this.active.has(name)) this.switched.set(name, active.has(name));
    }
    this.active = active;
  }

  /** Warnings about names in the flags or the settings that match no tool so far. */
  namingFaults(): string[] {
    return this.policy.namingFaults([...this.knownNames]);
  }
}
