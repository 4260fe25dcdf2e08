import type { Static, TSchema } from "typebox";
import type { SessionEntry } from "./entries.ts";
import type { ToolCall, Usage, UserContent } from "./messages.ts";
import type { Model, ThinkingLevel } from "./model.ts";

/** What the model is told about a tool. */
export interface ToolDeclaration<Parameters extends TSchema = TSchema> {
  name: string;
  description: string;
  parameters: Parameters;
}

export interface ToolResult<Details = unknown> {
  content: UserContent[];
  details?: Details;
  structuredContent?: unknown;
  usage?: Usage;
  isError?: boolean;
  /** Skips the next request when every result of the turn asks for that. */
  terminate?: boolean;
}

/** The part of the extension context that built-in tools use. */
export interface ToolContext {
  readonly cwd: string;
  readonly model: Model | undefined;
  readonly thinkingLevel: ThinkingLevel;
  /** Whether this call must leave a file out of what it finds. Takes an absolute path. */
  isHidden?(file: string): boolean;
  /** Set when another tool made this call. Its result then goes to a program, not to the model. */
  readonly parentToolCallId?: string;
  readonly sessionManager: {
    getSessionId(): string;
    getSessionFile(): string | undefined;
    getBranch(): SessionEntry[];
  };
}

export interface NestedCallOptions {
  signal?: AbortSignal;
  onUpdate?(partial: ToolResult): void;
}

export interface NestedOutcome {
  toolCall: ToolCall;
  result: ToolResult;
  isError: boolean;
  durationMs?: number;
}

/** What a running tool has for calling other tools. */
export interface ToolCalling {
  readonly tools: readonly ToolFacts[];
  /** Passes the same checks as a call by the model. Never rejects. */
  executeTool(name: string, args: unknown, options?: NestedCallOptions): Promise<NestedOutcome>;
}

export type ToolFacts = Omit<Tool, "execute">;

/** A group of related tools, such as one MCP server's. */
export interface ToolNamespace {
  name: string;
  aliases?: string[];
  description?: string;
  instructions?: string;
}

export interface ToolLoadout {
  declared: readonly ToolFacts[];
  callable: readonly ToolFacts[];
  registered: readonly ToolFacts[];
  getExposure(name: string): ToolExposure;
  getNamespace(name: string): ToolNamespace | undefined;
  getPromptGuidelines(name: string): readonly string[];
}

export interface ToolLoadoutChanges {
  descriptions?: Record<string, string>;
  /** Tools that stay active, and are left out of requests. */
  hiddenDeclarations?: readonly string[];
}

/** Only `direct` and `model-only` tools are active once registered; `hidden` ones can never be. */
export type ToolExposure = "direct" | "model-only" | "codemode" | "deferred" | "hidden";

export interface ToolAnnotations {
  readOnlyHint?: boolean;
  destructiveHint?: boolean;
  idempotentHint?: boolean;
  openWorldHint?: boolean;
}

/** What one call will touch. Permissions and undo go by this, and not by the tool's name. */
export interface ToolEffects {
  /** Absolute paths of the files that it reads, or of the folders that it lists or searches. */
  reads?: string[];
  /** Absolute paths of the files that it creates, changes or deletes. */
  writes?: string[];
  /** The shell command that it runs. */
  runs?: string;
  /** The absolute path of the folder that the command runs in, if it is not the session's. */
  runsIn?: string;
  /** What the one file that it writes will hold, so that a question can show the diff. */
  contentAfter?(before: Buffer): string | Buffer;
}

/** Files as an editor has them, which may be ahead of the disk. */
export interface EditorFiles {
  /** The file's content, if it has changes that are not saved. */
  unsaved(file: string, signal?: AbortSignal): Promise<Buffer | undefined>;
  /** Resolves once both the editor and the disk have the content. */
  write(file: string, content: Buffer, signal?: AbortSignal): Promise<void>;
}

export interface Tool<
  Parameters extends TSchema = TSchema,
  Details = unknown,
  Context = ToolContext | undefined,
> extends ToolDeclaration<Parameters> {
  label?: string;
  /** One line for the system prompt's tool list. */
  promptSnippet?: string;
  /** Rules that the system prompt carries while the tool is active. */
  promptGuidelines?: string[];
  defaultActive?: boolean;
  exposure?: ToolExposure;
  namespace?: ToolNamespace;
  /** The shape of `structuredContent`, which scripts then get in place of the text. */
  outputSchema?: object;
  annotations?: ToolAnnotations;
  executionMode?: "parallel" | "sequential";
  /** It touches nothing but through `executeTool`, so only those calls are judged and recorded. */
  actsThroughTools?: boolean;
  /** While it is active, changes how the active tools are shown to the model. */
  prepareLoadout?(loadout: ToolLoadout): ToolLoadoutChanges | undefined;
  /** Reshapes raw arguments before they are validated. */
  prepareArguments?(args: unknown): unknown;
  /** Given validated arguments. Of a tool without it, nothing is known but its annotations. */
  effects?(params: Static<Parameters>, cwd: string): ToolEffects;
  /** Fails by throwing, or by returning `isError`. */
  execute(
    toolCallId: string,
    params: Static<Parameters>,
    signal: AbortSignal | undefined,
    onUpdate: ((partial: ToolResult<Details>) => void) | undefined,
    context: Context,
  ): Promise<ToolResult<Details>>;
}
