import type { Static, TObject, TSchema } from "typebox";
import type { Theme } from "../components/theme.ts";
import type { Block } from "../components/transcript/blocks.ts";
import type { RouteRequest, VirtualModel } from "../models/added/types.ts";
import type { ArgumentCompleter } from "../protocol/completion.ts";
import type { EntryOf, SessionEntry } from "../protocol/entries.ts";
import type { CustomMessage } from "../protocol/messages.ts";
import type { SourceInfo } from "../protocol/resources.ts";
import type { Tool, ToolCalling, ToolResult } from "../protocol/tool.ts";
import type { HookEvent, HookResult, HookType } from "../session/hooks.ts";
import { Scope } from "../support/scope.ts";
import type { ExtensionAPI } from "./api.ts";
import type { ExtensionCommandContext, ExtensionContext } from "./context.ts";
import type { Component } from "./ui-types.ts";

type Maybe<Value> = Value | undefined | Promise<Value | undefined>;

export type ExtensionHandler<Type extends HookType = HookType> = (
  event: HookEvent<Type>,
  ctx: ExtensionContext,
  // biome-ignore lint/suspicious/noConfusingVoidType: a handler with no return statement must fit.
) => Maybe<HookResult<Type> | void>;

export type ExtensionFactory = (pi: ExtensionAPI) => unknown;

export interface InlineExtension {
  name: string;
  factory: ExtensionFactory;
  /** Is called `builtin:<name>`, loads last, and can be switched off in settings. */
  builtin?: boolean;
  /** Steps aside for an extension that registers one of its commands or tools. */
  replaceable?: boolean;
  /** Does not see a flag that one of the user's extensions registers too. */
  yieldsFlags?: boolean;
  /** A safeguard: `--no-extensions` and a project's settings do not switch it off. */
  essential?: boolean;
}

export interface KeyHints {
  keyText(action: string): string;
  keyHint(action: string, description: string): string;
}

/** pink's own: rows as the transcript would draw them. */
export interface Drawing {
  drawBlocks(blocks: readonly Block[], width: number): string[];
  drawBranch(branch: readonly SessionEntry[], width: number, isRunning?: boolean): string[];
  wrap(text: string, width: number): string[];
}

export interface ToolRenderContext<Arguments = unknown> extends KeyHints, Drawing {
  args: Arguments;
  toolCallId: string;
  cwd: string;
  /** The renderers' own, kept for as long as the call is shown. */
  state: Record<string, unknown>;
  lastComponent: Component | undefined;
  executionStarted: boolean;
  argsComplete: boolean;
  isPartial: boolean;
  isError: boolean;
  expanded: boolean;
  durationMs: number | undefined;
  invalidate(): void;
}

export interface ToolRenderers<Arguments = unknown, Details = unknown> {
  renderShell?: "default" | "self";
  renderCall?(args: Arguments, theme: Theme, context: ToolRenderContext<Arguments>): Component;
  renderResult?(
    result: ToolResult<Details>,
    options: { expanded: boolean; isPartial: boolean },
    theme: Theme,
    context: ToolRenderContext<Arguments>,
  ): Component;
}

export interface ExtensionToolContext extends ExtensionContext, ToolCalling {
  readonly parentToolCallId?: string;
}

export interface ToolDefinition<Parameters extends TSchema = TSchema, Details = unknown>
  extends Tool<Parameters, Details, ExtensionToolContext>,
    ToolRenderers<Static<Parameters>, Details> {}

export type Renderer<Subject> = (
  subject: Subject,
  options: KeyHints & Drawing & { expanded: boolean; outputPad: number },
  theme: Theme,
) => Component | undefined;
export type ToolRendererResolver = (
  name: string,
  next: () => ToolRenderers | undefined,
) => ToolRenderers | undefined;

export type MarkdownTransformer = (
  markdown: string,
  context: { messageType: string; isStreaming: boolean; availableWidth: number },
) => string;

export interface VirtualModelDefinition<State = unknown> extends Omit<VirtualModel, "route"> {
  route(
    request: RouteRequest<State>,
    ctx: ExtensionContext,
  ): ReturnType<VirtualModel<State>["route"]>;
}

export interface CommandDefinition {
  description?: string;
  argumentHint?: string;
  getArgumentCompletions?: ArgumentCompleter;
  /** pink's own: it is left out if a template or an earlier extension has its name. */
  givesWay?: boolean;
  handler(args: string, ctx: ExtensionCommandContext): unknown;
}

/** An RPC command of an extension's own. */
export interface OperationDefinition<Input extends TObject = TObject> {
  input: Input;
  when?: "idle";
  run(input: Static<Input>, ctx: ExtensionCommandContext): unknown;
}

export interface ShortcutDefinition {
  description?: string;
  handler(ctx: ExtensionContext): unknown;
}

export interface FlagDefinition {
  description?: string;
  type: "boolean" | "string";
  default?: boolean | string;
  /** pink's own: throws to refuse a typed value, so that the program does not start. */
  check?(value: string, cwd: string): unknown;
}

/** Everything that one extension has registered. */
export class Extension {
  readonly handlers = new Map<HookType, ExtensionHandler[]>();
  readonly tools = new Map<string, ToolDefinition>();
  readonly commands = new Map<string, CommandDefinition>();
  readonly operations = new Map<string, OperationDefinition>();
  readonly shortcuts = new Map<string, ShortcutDefinition>();
  readonly flags = new Map<string, FlagDefinition>();
  readonly messageRenderers = new Map<string, Renderer<CustomMessage>>();
  readonly entryRenderers = new Map<string, Renderer<EntryOf<"custom">>>();
  readonly toolRenderers: ToolRendererResolver[] = [];
  markdown: { transform: MarkdownTransformer; messageTypes: readonly string[] } | undefined;
  /** Holds its providers, listeners and processes. It closes early if the factory fails. */
  readonly scope = new Scope();

  constructor(readonly sourceInfo: SourceInfo) {}

  get path(): string {
    return this.sourceInfo.path;
  }

  get resolvedPath(): string {
    return this.path;
  }
}
