import type { SettingsManager } from "../config/settings.ts";
import type { Dispatch } from "../models/added/types.ts";
import type { ModelRuntime } from "../models/runtime.ts";
import type { EntryDraft } from "../protocol/entries.ts";
import type { AgentSessionEvent, CompactionResult, EventOf } from "../protocol/events.ts";
import type { AgentMessage, BashResult, ImageContent, UserContent } from "../protocol/messages.ts";
import type { Model, ScopedModel, ThinkingLevel } from "../protocol/model.ts";
import type { PromptTemplate, SlashCommandInfo } from "../protocol/resources.ts";
import type { NoticeLevel } from "../protocol/ui.ts";
import type { BashToolResult } from "../tools/bash-result.ts";
import { AgentView } from "./agent-view.ts";
import type { BackgroundJobs } from "./background-jobs.ts";
import type {
  ExtensionBindings,
  FlagValues,
  ReplacedContext,
  SessionControls,
  SessionExtensions,
} from "./bindings.ts";
import { compact } from "./compaction/compact.ts";
import type { SessionListener } from "./events.ts";
import { exportHtml, exportJsonl } from "./export.ts";
import { Extensions } from "./extensions.ts";
import type { FrontEnd } from "./front-end.ts";
import type { CustomMessageInput, HookEvent, HookType, InputSource, Mirrored } from "./hooks.ts";
import type { Inbox, QueuedTexts, QueueMode } from "./inbox.ts";
import {
  type CustomMessageOptions,
  type Disposition,
  Intake,
  type PromptOptions,
  type UserMessageOptions,
} from "./intake.ts";
import type { ModelCommandOptions, UserBashOptions } from "./jobs.ts";
import type { SessionManager } from "./log/manager.ts";
import { type ContextUsage, contextUsage, type SessionStats, sessionStats } from "./log/stats.ts";
import { lastAnswer, promptsOnBranch } from "./log/texts.ts";
import type { ChoiceOptions, ModelCycleResult } from "./model-choice.ts";
import { type NavigateOptions, type NavigateResult, navigateTree } from "./navigate.ts";
import { createParts, type Inheritance, type PartsConfig, type SessionParts } from "./parts.ts";
import type { Recorded } from "./recorder.ts";
import type { SessionResources } from "./resources.ts";
import { whileAnnounced } from "./run/announce.ts";
import type { Phase } from "./run-state.ts";
import type { SystemPromptOptions } from "./system-prompt.ts";
import type { SessionTool, Toolbox } from "./toolbox.ts";

export interface AgentSessionConfig extends PartsConfig {
  customTools?: SessionTool[];
  sessionStartEvent?: HookEvent<"session_start">;
  connectExtensions(session: AgentSession): SessionExtensions;
  /** Reads the resources again before a reload connects. By default the loader's `reload` does. */
  renewExtensions?(session: AgentSession): Promise<void>;
}

/** pi passes an object. */
type Origin = InputSource | { source?: InputSource };

function sourceOf(origin: Origin | undefined): InputSource | undefined {
  return typeof origin === "object" ? origin.source : origin;
}

/**
 * One conversation with a model. Front ends call these methods and subscribe to its events. The
 * state is in the parts (see `parts.ts`), and this class only forwards to them.
 */
export class AgentSession {
  readonly agentDir: string;
  readonly sessionManager: SessionManager;
  readonly settingsManager: SettingsManager;
  readonly modelRuntime: ModelRuntime;
  readonly resourceLoader: SessionResources;
  readonly toolbox: Toolbox;
  readonly queue: Inbox;
  readonly frontEnd: FrontEnd;
  readonly agent: AgentView;
  /** What extensions have set with `setFlag`. A host hands it on to the next session. */
  readonly changedFlags: FlagValues = new Map();
  /** Set by the host, if there is one. */
  controls: SessionControls | undefined;

  private readonly parts: SessionParts;
  private readonly extensions: Extensions;
  private readonly intake: Intake;

  constructor(config: AgentSessionConfig) {
    this.parts = createParts(config);
    this.agentDir = config.agentDir;
    this.sessionManager = this.parts.log;
    this.settingsManager = this.parts.settings;
    this.modelRuntime = this.parts.models;
    this.resourceLoader = this.parts.resources;
    this.toolbox = this.parts.toolbox;
    this.queue = this.parts.inbox;
    this.frontEnd = this.parts.frontEnd;
    this.agent = new AgentView(this.parts);

    this.extensions = new Extensions(this.parts, {
      customTools: config.customTools ?? [],
      startEvent: config.sessionStartEvent ?? { type: "session_start", reason: "startup" },
      connect: () => config.connectExtensions(this),
      renew: () => config.renewExtensions?.(this) ?? this.resourceLoader.reload(),
    });
    this.intake = new Intake(this.parts, this.extensions);
    this.extensions.connect();
  }

  // What the session is doing.

  get phase(): Phase {
    return this.parts.state.phase;
  }

  get isStreaming(): boolean {
    return this.parts.state.isStreaming;
  }

  get isCompacting(): boolean {
    return this.parts.state.isCompacting;
  }

  get isIdle(): boolean {
    return this.parts.state.isIdle;
  }

  get signal(): AbortSignal | undefined {
    return this.parts.state.signal;
  }

  /** Stops whatever the session is doing, and waits until it has. Queued messages stay queued. */
  abort(): Promise<void> {
    return this.parts.state.abort();
  }

  abortRetry(): void {
    this.parts.state.retryWait?.abort();
  }

  waitForIdle(): Promise<void> {
    return this.parts.state.waitForIdle();
  }

  /** Resolves once no reload is going on. */
  async waitForReload(): Promise<void> {
    while (this.phase === "reloading") await this.parts.state.activity?.over;
  }

  subscribe(listener: SessionListener): () => void {
    return this.parts.events.subscribe(listener);
  }

  notice(level: NoticeLevel, message: string): void {
    this.parts.events.notice(level, message);
  }

  // Messages.

  /** Resolves when the prompt's run has settled, or at once if it was queued or handled. */
  prompt(text: string, options: PromptOptions = {}): Promise<void> {
    return this.intake.prompt(text, options);
  }

  /** Queues a message to follow the current turn's tool calls. */
  steer(text: string, images?: ImageContent[], from?: Origin): Promise<Disposition> {
    return this.intake.enqueue(text, "steer", { images, source: sourceOf(from) });
  }

  /** Queues a message for when the agent would otherwise stop. */
  followUp(text: string, images?: ImageContent[], from?: Origin): Promise<Disposition> {
    return this.intake.enqueue(text, "followUp", { images, source: sourceOf(from) });
  }

  sendUserMessage(
    content: string | UserContent[],
    options: UserMessageOptions = {},
  ): Promise<void> {
    return this.intake.sendUserMessage(content, options);
  }

  sendCustomMessage(input: CustomMessageInput, options: CustomMessageOptions = {}): Promise<void> {
    return this.intake.sendCustomMessage(input, options);
  }

  clearQueue(): QueuedTexts {
    return this.parts.inbox.clear();
  }

  /** What may follow a slash in `prompt`. */
  getCommands(): SlashCommandInfo[] {
    return this.intake.commands();
  }

  async executeBash(
    command: string,
    onChunk?: (text: string) => void,
    options: UserBashOptions = {},
  ): Promise<BashResult> {
    const { state, jobs } = this.parts;
    state.requireOpen();
    return state.track(jobs.runForUser({ ...options, command, onChunk }));
  }

  abortBash(): void {
    this.parts.jobs.abortUserCommands();
  }

  get backgroundJobs(): BackgroundJobs {
    return this.parts.jobs.background;
  }

  /** Rejects if the settings or flags ask for a sandbox, and it cannot start. */
  async requireSandbox(): Promise<void> {
    await this.parts.confinement.sandbox();
  }

  /** What a sub-agent that works in `cwd` shares with this session. */
  inheritanceFor(cwd: string): Inheritance {
    const { confinement, jobs } = this.parts;
    const sandbox = cwd === this.cwd ? () => confinement.sandbox() : undefined;
    return { sandbox, familyJobs: jobs.background.familyJobs };
  }

  /** Runs a command where the model's run, and gives what the `bash` tool would. */
  runAsModel(command: string, options?: ModelCommandOptions): Promise<BashToolResult> {
    return this.parts.jobs.runAsModel(command, options);
  }

  /** Runs work that changes the project's files, so that undo covers it. */
  changeFiles<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    const { hooks, scope } = this.parts;
    return whileAnnounced(hooks, { toolName: "", input: {}, signal: scope.signal }, work);
  }

  // The log.

  get cwd(): string {
    return this.parts.cwd;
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

  setSessionName(name: string): void {
    this.parts.recorder.setName(name);
  }

  setLabel(entryId: string, label: string | undefined): void {
    this.parts.recorder.setLabel(entryId, label);
  }

  appendEntry(draft: EntryDraft): void {
    this.parts.recorder.appendEntry(draft);
  }

  /** Waits for its turn if the session is busy. */
  async compact(customInstructions?: string): Promise<CompactionResult> {
    this.requireModel();
    return this.parts.state.occupyNext("compacting", (signal) =>
      compact(this.parts, "manual", signal, customInstructions),
    );
  }

  async navigateTree(targetId: string, options: NavigateOptions = {}): Promise<NavigateResult> {
    if (options.summarize) this.requireModel();
    return this.parts.state.occupyWhenIdle("navigating", (signal) =>
      navigateTree(this.parts, targetId, options, signal),
    );
  }

  getLastAssistantText(): string | undefined {
    return lastAnswer(this.sessionManager);
  }

  getUserMessagesForForking(): { entryId: string; text: string }[] {
    return promptsOnBranch(this.sessionManager);
  }

  getSessionStats(): SessionStats {
    return sessionStats(this.sessionManager, this.model);
  }

  getContextUsage(): ContextUsage | undefined {
    return contextUsage(this.sessionManager, this.model);
  }

  /** Both exports return the path that they wrote. */
  exportToHtml(outputPath?: string): Promise<string> {
    return exportHtml(this.sessionManager, this.cwd, outputPath);
  }

  exportToJsonl(outputPath?: string): string {
    return exportJsonl(this.sessionManager, this.cwd, outputPath);
  }

  // The model.

  get model(): Model | undefined {
    return this.parts.choice.model;
  }

  /** The level in force: the nearest to the wanted one that the model supports. */
  get thinkingLevel(): ThinkingLevel {
    return this.parts.choice.thinkingLevel;
  }

  get wantedThinkingLevel(): ThinkingLevel {
    return this.parts.choice.wantedLevel;
  }

  /** The models to cycle through; when empty, all that have credentials. */
  get scopedModels(): readonly ScopedModel[] {
    return this.parts.choice.scopedModels;
  }

  set scopedModels(models: readonly ScopedModel[]) {
    this.parts.choice.scopedModels = models;
  }

  setScopedModels(models: readonly ScopedModel[]): void {
    this.scopedModels = models;
  }

  /** The selected model. Throws, with the way out, unless a request could be sent to it. */
  requireModel(): Model {
    return this.parts.choice.requireModel();
  }

  /** Rejects when the model's provider has no credentials. */
  setModel(model: Model, options?: ChoiceOptions): Promise<void> {
    return this.parts.choice.setModel(model, options);
  }

  /** `undefined` when there is no other model to go to. */
  cycleModel(
    direction: "forward" | "backward" = "forward",
    options?: ChoiceOptions,
  ): Promise<ModelCycleResult | undefined> {
    return this.parts.choice.cycleModel(direction, options);
  }

  getAvailableThinkingLevels(): ThinkingLevel[] {
    return this.parts.choice.availableLevels;
  }

  setThinkingLevel(level: ThinkingLevel, options?: ChoiceOptions): void {
    this.parts.choice.setThinkingLevel(level, options);
  }

  /** `undefined` when the model cannot think. */
  cycleThinkingLevel(options?: ChoiceOptions): ThinkingLevel | undefined {
    return this.parts.choice.cycleThinkingLevel(options);
  }

  // Tools, the system prompt and settings.

  get systemPrompt(): string {
    return this.parts.prompt.render();
  }

  promptOptions(): SystemPromptOptions {
    return this.parts.prompt.options();
  }

  getAllTools(): ReturnType<Toolbox["describeAll"]> {
    return this.toolbox.describeAll();
  }

  getActiveToolNames(): string[] {
    return this.toolbox.activeNames();
  }

  setActiveToolsByName(names: string[]): void {
    this.toolbox.setActive(names);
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

  // Extensions, and the session's end.

  get extensionRunner(): SessionExtensions {
    return this.parts.hooks.extensions;
  }

  /** Lends extensions a front end and starts them. Otherwise the first prompt does, with no UI. */
  bindExtensions(bindings: ExtensionBindings = {}): Promise<void> {
    this.frontEnd.bindings = bindings;
    return this.extensions.start();
  }

  /** Reads settings, models, resources and extensions again. Prompts wait until it has. */
  reload(): Promise<void> {
    return this.extensions.reload();
  }

  /** Runs `cleanUp` when the session is disposed of. */
  onClose(cleanUp: () => void): void {
    this.parts.scope.add(cleanUp);
  }

  /** Stops all work, lets extensions clean up, and disposes of the session. */
  async shutdown(
    event: HookEvent<"session_shutdown"> = { type: "session_shutdown", reason: "quit" },
    beforeDispose?: () => void,
  ): Promise<void> {
    await this.stopWork();
    await this.extensions.stop(event);
    try {
      beforeDispose?.();
    } finally {
      this.dispose();
    }
  }

  dispose(): void {
    void this.stopWork();
    this.sessionManager.flush();
    this.extensionRunner.disconnect();
    this.parts.events.dropListeners();
    this.parts.scope.close();
  }

  private stopWork(): Promise<void> {
    this.parts.state.close();
    this.abortBash();
    return this.abort();
  }

  // The names by which hosts of pi's SDK know these.

  get state(): AgentView["state"] {
    return this.agent.state;
  }

  get isRetrying(): boolean {
    return this.phase === "retrying";
  }

  get retryAttempt(): number {
    return this.parts.state.retryAttempt;
  }

  /** One that a run has started ends with its run. */
  abortCompaction(): void {
    if (this.isCompacting) void this.abort();
  }

  abortBranchSummary(): void {
    if (this.phase === "navigating") void this.abort();
  }

  get pendingMessageCount(): number {
    return this.getSteeringMessages().length + this.getFollowUpMessages().length;
  }

  getSteeringMessages(): string[] {
    return this.queue.texts().steering;
  }

  getFollowUpMessages(): string[] {
    return this.queue.texts().followUp;
  }

  get isBashRunning(): boolean {
    return this.parts.jobs.hasUserCommand;
  }

  get hasPendingBashMessages(): boolean {
    return this.queue.asides.some(({ role }) => role === "bashExecution");
  }

  recordBashResult(command: string, result: BashResult, options: UserBashOptions = {}): void {
    this.parts.jobs.record(command, result, options.excludeFromContext);
  }

  /** Does nothing, as the context always follows the log. */
  refreshContext(): void {}

  get routedModel(): Dispatch | undefined {
    return this.parts.choice.routed;
  }

  supportsThinking(): boolean {
    return this.model?.reasoning ?? false;
  }

  getToolDefinition(name: string): SessionTool | undefined {
    return this.toolbox.find(name);
  }

  getCallableToolNames(): string[] {
    const tools = this.toolbox.all().map(({ definition }) => definition);
    return tools.filter((tool) => this.toolbox.isCallable(tool)).map(({ name }) => name);
  }

  get promptTemplates(): PromptTemplate[] {
    return this.resourceLoader.getPrompts().prompts;
  }

  get steeringMode(): QueueMode {
    return this.settingsManager.current.steeringMode;
  }

  get followUpMode(): QueueMode {
    return this.settingsManager.current.followUpMode;
  }

  get autoCompactionEnabled(): boolean {
    return this.settingsManager.current.compaction.enabled;
  }

  get autoRetryEnabled(): boolean {
    return this.settingsManager.current.retry.enabled;
  }

  hasExtensionHandlers(type: string): boolean {
    return this.parts.hooks.has(type as HookType);
  }

  createReplacedSessionContext(): ReplacedContext {
    return this.extensionRunner.replacedContext();
  }

  // Released programs may reach the parts by these names.

  /** @deprecated Use `frontEnd.bindings`. */
  get bindings(): ExtensionBindings {
    return this.frontEnd.bindings;
  }

  set bindings(bindings: ExtensionBindings) {
    this.frontEnd.bindings = bindings;
  }

  /** @deprecated Give it to `connect`. */
  get backpressure(): FrontEnd["backpressure"] {
    return this.frontEnd.backpressure;
  }

  set backpressure(backpressure: FrontEnd["backpressure"]) {
    this.frontEnd.backpressure = backpressure;
  }

  /** @deprecated Use `queue.asides`. */
  get deferred(): AgentMessage[] {
    return this.queue.asides;
  }

  /** @deprecated Use `abortRetry`. */
  get retryWait(): AbortController | undefined {
    return this.parts.state.retryWait;
  }

  /** @deprecated Use `promptOptions`. */
  get runPrompt(): SystemPromptOptions | undefined {
    return this.parts.prompt.runDraft;
  }

  /** @deprecated Use `notice`, or an extension's own event bus. */
  emit(event: AgentSessionEvent): void {
    this.parts.events.emit(event);
  }

  /** @deprecated The session publishes its own events. */
  publish(event: EventOf<Mirrored>): Promise<void> | undefined {
    return this.parts.events.publish(event);
  }

  /** @deprecated Use `sendCustomMessage`. */
  addMessage<Message extends AgentMessage>(message: Message): Promise<Recorded<Message>> {
    return this.parts.recorder.addMessage(message);
  }

  /** @deprecated Use `sendCustomMessage`. */
  finishMessage<Message extends AgentMessage>(message: Message): Promise<Recorded<Message>> {
    return this.parts.recorder.finishMessage(message);
  }

  /** @deprecated Use `queue.addAside`. */
  addAside(message: AgentMessage): void {
    this.queue.addAside(message);
  }

  /** @deprecated Use `queue.flushAsides`. */
  flushDeferred(): void {
    this.queue.flushAsides();
  }

  /** @deprecated The session records its selection before each request. */
  recordSelection(): void {
    this.parts.choice.record();
  }
}
