import type { CompactionResult } from "../protocol/events.ts";
import { type AgentMessage, type BashResult, textOf } from "../protocol/messages.ts";
import {
  createSyntheticSourceInfo,
  type SlashCommandInfo,
  type SourceInfo,
} from "../protocol/resources.ts";
import { createBuiltinTools } from "../tools/builtin.ts";
import type { ExtensionBindings, SessionControls, SessionExtensions } from "./bindings.ts";
import { compact } from "./compaction/compact.ts";
import { exportHtml, exportJsonl } from "./export.ts";
import type { HookEvent } from "./hooks.ts";
import { type ContextUsage, contextUsage, type SessionStats, sessionStats } from "./log/stats.ts";
import { type NavigateOptions, type NavigateResult, navigateTree } from "./navigate.ts";
import { Prompting } from "./prompting.ts";
import type { QueueMode } from "./queue.ts";
import type { SelectionConfig } from "./selection.ts";
import { renderSystemPrompt } from "./system-prompt.ts";
import type { SessionTool } from "./toolbox.ts";
import { runUserBash, type UserBashOptions } from "./user-bash.ts";

export type { PromptOptions } from "./prompting.ts";

export interface AgentSessionConfig extends SelectionConfig {
  customTools?: SessionTool[];
  sessionStartEvent?: HookEvent<"session_start">;
  connectExtensions(session: AgentSession): SessionExtensions;
}

/** One conversation with a model. Front ends call these methods and subscribe to its events. */
export class AgentSession extends Prompting {
  extensionRunner: SessionExtensions;
  bindings: ExtensionBindings = {};
  /** Set by the host, if there is one. */
  controls: SessionControls | undefined;
  private started: Promise<void> | undefined;
  private readonly userCommands = new Set<AbortController>();

  constructor(private readonly config: AgentSessionConfig) {
    super(config);
    this.extensionRunner = this.equip();
  }

  get sessionId(): string {
    return this.sessionManager.getSessionId();
  }

  get sessionFile(): string | undefined {
    return this.sessionManager.getSessionFile();
  }

  get sessionName(): string | undefined {
    return this.sessionManager.getSessionName();
  }

  get messages(): AgentMessage[] {
    return [...this.sessionManager.getContext().messages];
  }

  get systemPrompt(): string {
    return renderSystemPrompt(this.promptOptions());
  }

  abortRetry(): void {
    this.retryWait?.abort();
  }

  /** Waits for its turn if the session is busy. */
  async compact(customInstructions?: string): Promise<CompactionResult> {
    this.requireModel();
    while (this.occupant) await this.occupant;
    return this.occupy("compacting", (signal) =>
      compact(this, "manual", signal, customInstructions),
    );
  }

  async navigateTree(targetId: string, options: NavigateOptions = {}): Promise<NavigateResult> {
    if (options.summarize) this.requireModel();
    if (this.phase === "settling") await this.occupant;
    return this.occupy("navigating", (signal) => navigateTree(this, targetId, options, signal));
  }

  executeBash(
    command: string,
    onChunk?: (text: string) => void,
    options: UserBashOptions = {},
  ): Promise<BashResult> {
    const controller = new AbortController();
    this.userCommands.add(controller);
    return this.track(
      runUserBash(this, command, options, controller.signal, onChunk).finally(() =>
        this.userCommands.delete(controller),
      ),
    );
  }

  abortBash(): void {
    for (const controller of this.userCommands) controller.abort();
  }

  setSessionName(name: string): void {
    this.sessionManager.appendSessionInfo(name);
    void this.publish({ type: "session_info_changed", name: this.sessionName });
  }

  setSteeringMode(mode: QueueMode): Promise<void> {
    return this.settingsManager.set("steeringMode", mode);
  }

  setFollowUpMode(mode: QueueMode): Promise<void> {
    return this.settingsManager.set("followUpMode", mode);
  }

  setAutoCompactionEnabled(enabled: boolean): Promise<void> {
    return this.settingsManager.set("compaction.enabled", enabled);
  }

  setAutoRetryEnabled(enabled: boolean): Promise<void> {
    return this.settingsManager.set("retry.enabled", enabled);
  }

  getActiveToolNames(): string[] {
    return this.toolbox.activeNames();
  }

  getAllTools(): (Omit<SessionTool, "execute"> & { sourceInfo: SourceInfo })[] {
    return this.toolbox
      .all()
      .map(({ definition: { execute: _, ...facts }, sourceInfo }) => ({ ...facts, sourceInfo }));
  }

  setActiveToolsByName(names: string[]): void {
    this.toolbox.setActive(names);
  }

  getLastAssistantText(): string | undefined {
    const { messages } = this.sessionManager.getContext();
    const last = messages.findLast(
      (message) => message.role === "assistant" && textOf(message.content).trim(),
    );
    return last?.role === "assistant" ? textOf(last.content).trim() : undefined;
  }

  getUserMessagesForForking(): { entryId: string; text: string }[] {
    return this.sessionManager
      .getBranch()
      .flatMap((entry) =>
        entry.type === "message" && entry.message.role === "user"
          ? [{ entryId: entry.id, text: textOf(entry.message.content) }]
          : [],
      );
  }

  getSessionStats(): SessionStats {
    return sessionStats(this.sessionManager, this.model);
  }

  getContextUsage(): ContextUsage | undefined {
    return contextUsage(this.sessionManager, this.model);
  }

  /** What may follow a slash in `prompt`. */
  getCommands(): SlashCommandInfo[] {
    const { prompts } = this.resourceLoader.getPrompts();
    const { skills } = this.resourceLoader.getSkills();
    return [
      ...this.extensionRunner.commands(),
      ...prompts.map(({ name, description, argumentHint, sourceInfo }) => ({
        name,
        description,
        argumentHint,
        source: "prompt" as const,
        sourceInfo,
      })),
      ...skills.map(({ name, description, sourceInfo }) => ({
        name: `skill:${name}`,
        description,
        source: "skill" as const,
        sourceInfo,
      })),
    ];
  }

  /** Both exports return the path that they wrote. */
  exportToHtml(outputPath?: string): Promise<string> {
    return exportHtml(this.sessionManager, this.cwd, outputPath);
  }

  exportToJsonl(outputPath: string): string {
    return exportJsonl(this.sessionManager, this.cwd, outputPath);
  }

  /** Lends extensions a front end and starts them. Without this call they start, with no UI, on the first prompt. */
  bindExtensions(bindings: ExtensionBindings = {}): Promise<void> {
    this.bindings = bindings;
    this.started ??= this.startExtensions(
      this.config.sessionStartEvent ?? { type: "session_start", reason: "startup" },
    );
    return this.started;
  }

  /** Reads settings, models, resources and extensions again. */
  async reload(): Promise<void> {
    if (this.phase === "settling") await this.occupant;
    if (!this.isIdle)
      throw new Error("The session is busy. Reload when it is idle, or abort first.");
    await this.extensionRunner.notify({ type: "session_shutdown", reason: "reload" });
    this.extensionRunner.disconnect();
    await this.settingsManager.reload();
    this.modelRuntime.reload();
    await this.resourceLoader.reload();
    this.extensionRunner = this.equip();
    this.emit({ type: "resources_changed" });
    await this.startExtensions({ type: "session_start", reason: "reload" });
  }

  /** Stops all work, lets extensions clean up, and disposes of the session. */
  async shutdown(
    event: HookEvent<"session_shutdown"> = { type: "session_shutdown", reason: "quit" },
  ): Promise<void> {
    this.abortBash();
    await this.abort();
    if (this.started) await this.extensionRunner.notify(event);
    this.dispose();
  }

  dispose(): void {
    this.abortBash();
    void this.abort();
    this.sessionManager.flush();
    this.extensionRunner.disconnect();
    this.dropListeners();
  }

  private equip(): SessionExtensions {
    const register = (definition: SessionTool, source: string): void => {
      const sourceInfo = createSyntheticSourceInfo(`${source}:${definition.name}`, { source });
      this.toolbox.register({ definition, sourceInfo }, source === "builtin");
    };
    this.toolbox.clear();
    for (const tool of createBuiltinTools(this.cwd, this.settingsManager.current))
      register(tool, "builtin");
    for (const tool of this.config.customTools ?? []) register(tool, "sdk");
    const diagnostics = [
      this.settingsManager.diagnostics,
      this.modelRuntime.diagnostics,
      this.resourceLoader.getDiagnostics?.() ?? [],
    ];
    for (const { type, message } of diagnostics.flat()) this.notice(type, message);
    return this.config.connectExtensions(this);
  }

  protected async start(): Promise<void> {
    // A prompt that a session_start handler sends must not wait for that same handler.
    if (!this.started) await this.bindExtensions(this.bindings);
  }

  private async startExtensions(event: HookEvent<"session_start">): Promise<void> {
    await Promise.resolve();
    await this.extensionRunner.notify(event);
    const reason = event.reason === "reload" ? "reload" : "startup";
    for await (const paths of this.extensionRunner.results({
      type: "resources_discover",
      cwd: this.cwd,
      reason,
    })) {
      const known = new Set(this.resourceLoader.getDiagnostics?.().map(({ message }) => message));
      await this.resourceLoader.extendResources(paths);
      for (const { type, message } of this.resourceLoader.getDiagnostics?.() ?? [])
        if (!known.has(message)) this.notice(type, message);
    }
  }
}
