import type { SettingsManager } from "../config/settings.ts";
import type { ModelRuntime } from "../models/runtime.ts";
import type { EntryDraft } from "../protocol/entries.ts";
import type { AgentSessionEvent, EventOf } from "../protocol/events.ts";
import type { AgentMessage } from "../protocol/messages.ts";
import type { Model, ThinkingLevel } from "../protocol/model.ts";
import type { ToolContext } from "../protocol/tool.ts";
import type { NoticeLevel } from "../protocol/ui.ts";
import { errorText } from "../support/errors.ts";
import type { Hooks, Mirrored } from "./hooks.ts";
import type { SessionManager } from "./log/manager.ts";
import { isContent } from "./log/read.ts";
import { MessageQueue } from "./queue.ts";
import type { SessionResources } from "./resources.ts";
import type { SystemPromptOptions } from "./system-prompt.ts";
import { Toolbox, type ToolSelection } from "./toolbox.ts";

/** `retrying` and `recovering` (compacting by itself) are parts of a run; `compacting` is on request. */
export type Phase =
  "idle" | "running" | "retrying" | "recovering" | "settling" | "compacting" | "navigating";

export type SessionListener = (event: AgentSessionEvent) => void;

export interface CoreConfig extends ToolSelection {
  agentDir: string;
  sessionManager: SessionManager;
  settingsManager: SettingsManager;
  modelRuntime: ModelRuntime;
  resourceLoader: SessionResources;
}

/** The one owner of a session's run state: its phase, abort signal, queues and the order of its events. */
export abstract class SessionCore {
  readonly agentDir: string;
  readonly sessionManager: SessionManager;
  readonly settingsManager: SettingsManager;
  readonly modelRuntime: ModelRuntime;
  readonly resourceLoader: SessionResources;
  readonly toolbox: Toolbox;
  readonly queue = new MessageQueue((texts) => this.emit({ type: "queue_update", ...texts }));
  /** Messages that arrived in mid-turn. They wait, because nothing may come between a call and its result. */
  readonly deferred: AgentMessage[] = [];
  phase: Phase = "idle";
  /** What extensions made of the system prompt for the current run. */
  runPrompt: SystemPromptOptions | undefined;
  /** Ends the current wait before a retry. */
  retryWait: AbortController | undefined;
  /** Set by a front end whose reader can fall behind: a promise while the run should wait for it. */
  backpressure: () => Promise<void> | undefined = () => undefined;

  abstract readonly model: Model | undefined;
  abstract readonly thinkingLevel: ThinkingLevel;
  abstract readonly extensionRunner: Hooks & { toolContext(): ToolContext };
  /** Brings the log up to date with the selected model and thinking level. */
  abstract recordSelection(): void;

  private controller: AbortController | undefined;
  private readonly tasks = new Set<Promise<unknown>>();
  private listeners: SessionListener[] = [];
  private unheard: EventOf<"notice">[] = [];

  constructor(config: CoreConfig) {
    this.agentDir = config.agentDir;
    this.sessionManager = config.sessionManager;
    this.settingsManager = config.settingsManager;
    this.modelRuntime = config.modelRuntime;
    this.resourceLoader = config.resourceLoader;
    this.toolbox = new Toolbox(config, () => config.settingsManager.current.defaultTools);
    this.sessionManager.onNotice = (level, message) => this.notice(level, message);
  }

  get cwd(): string {
    return this.sessionManager.getCwd();
  }

  get isStreaming(): boolean {
    return this.phase === "running" || this.phase === "retrying" || this.phase === "recovering";
  }

  get isCompacting(): boolean {
    return this.phase === "compacting" || this.phase === "recovering";
  }

  get isIdle(): boolean {
    return this.phase === "idle" || this.phase === "settling";
  }

  /** The signal of whatever the session is doing. */
  get signal(): AbortSignal | undefined {
    return this.isIdle ? undefined : this.controller?.signal;
  }

  /** Notices from before anyone listened, such as warnings about files, go to the first listener. */
  subscribe(listener: SessionListener): () => void {
    this.listeners = [...this.listeners, listener];
    if (this.unheard.length > 0) queueMicrotask(() => this.unheard.splice(0).forEach(listener));
    return () => {
      this.listeners = this.listeners.filter((other) => other !== listener);
    };
  }

  /** Stops whatever the session is doing, and waits until it has. Queued messages stay queued. */
  async abort(): Promise<void> {
    this.controller?.abort();
    await this.occupant;
  }

  async waitForIdle(): Promise<void> {
    while (this.tasks.size > 0) await Promise.allSettled(this.tasks);
  }

  /** Tells subscribers. One that throws must not break the run for the others. */
  emit(event: AgentSessionEvent): void {
    for (const listener of this.listeners) {
      try {
        listener(event);
      } catch (error) {
        if (event.type !== "notice")
          this.notice("error", `A listener failed on ${event.type}: ${errorText(error)}`);
      }
    }
  }

  /** Tells extensions, then subscribers. Returns a promise only when there is something to wait for. */
  publish(event: EventOf<Mirrored>): Promise<void> | undefined {
    const tell = (): Promise<void> | undefined => {
      this.emit(event);
      return this.signal?.aborted ? undefined : this.backpressure();
    };
    return this.extensionRunner.has(event.type)
      ? this.extensionRunner.notify(event).then(tell)
      : tell();
  }

  notice(level: NoticeLevel, message: string): void {
    if (this.listeners.length > 0) this.emit({ type: "notice", level, message });
    else this.unheard.push({ type: "notice", level, message });
  }

  /** Puts a finished message in the log, before subscribers hear that it has ended. */
  async finishMessage<Message extends AgentMessage>(
    original: Message,
  ): Promise<{ message: Message; entryId: string }> {
    const event = { type: "message_end" as const, message: original };
    for await (const { message } of this.extensionRunner.results(event)) {
      if (message?.role === original.role && "content" in message && isContent(message.content))
        event.message = message as Message;
    }
    const entryId = this.sessionManager.appendMessage(event.message);
    this.emit(event);
    return { message: event.message, entryId };
  }

  async addMessage<Message extends AgentMessage>(
    message: Message,
  ): Promise<{ message: Message; entryId: string }> {
    await this.publish({ type: "message_start", message });
    return this.finishMessage(message);
  }

  /** Adds a message that is no part of a run's own exchange, as soon as that is safe. */
  addAside(message: AgentMessage): void {
    this.deferred.push(message);
    if (this.isIdle) this.flushDeferred();
  }

  flushDeferred(): void {
    for (const message of this.deferred.splice(0)) {
      this.sessionManager.appendMessage(message);
      if (message.role === "bashExecution") this.emit({ type: "bash_recorded", message });
      else
        for (const type of ["message_start", "message_end"] as const) this.emit({ type, message });
    }
  }

  appendEntry(draft: EntryDraft): void {
    this.emit({ type: "entry_appended", entry: this.sessionManager.append(draft) });
  }

  /** Resolves when the present run, compaction or navigation is over; `undefined` when there is none. */
  protected occupant: Promise<unknown> | undefined;

  /** Holds the session in a phase for as long as `work` takes. */
  protected occupy<T>(phase: Phase, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    if (this.phase !== "idle")
      throw new Error("The session is busy. Wait until it is idle, or abort first.");
    const controller = new AbortController();
    this.phase = phase;
    this.controller = controller;
    // Work starts a tick later, so that its first listener already finds the session occupied.
    const task = Promise.resolve(controller.signal)
      .then(work)
      .finally(() => {
        this.phase = "idle";
        this.controller = undefined;
        this.occupant = undefined;
        this.flushDeferred();
      });
    this.occupant = task.catch(() => {});
    return this.track(task);
  }

  /** Makes `waitForIdle` wait for a task. */
  protected track<T>(task: Promise<T>): Promise<T> {
    const forget = (): boolean => this.tasks.delete(task);
    this.tasks.add(task);
    task.then(forget, forget);
    return task;
  }

  protected dropListeners(): void {
    this.listeners = [];
  }

  /** The inputs of the system prompt: the current run's, or else fresh ones. */
  promptOptions(): SystemPromptOptions {
    const tools = this.toolbox.all().map(({ definition }) => definition);
    const resources = this.resourceLoader;
    const base = this.runPrompt ?? {
      customPrompt: resources.getSystemPrompt(),
      appendSystemPrompt: resources.getAppendSystemPrompt().join("\n\n"),
      contextFiles: [...resources.getAgentsFiles().agentsFiles],
      skills: [...resources.getSkills().skills],
      promptGuidelines: [],
      sections: {},
      cwd: this.cwd,
    };
    return {
      ...base,
      selectedTools: this.toolbox.activeNames(),
      toolSnippets: {
        ...Object.fromEntries(
          tools.flatMap(({ name, promptSnippet }) =>
            promptSnippet ? [[name, promptSnippet]] : [],
          ),
        ),
        ...this.runPrompt?.toolSnippets,
      },
      toolGuidelines: {
        ...Object.fromEntries(
          tools.map(({ name, promptGuidelines = [] }) => [name, [...promptGuidelines]]),
        ),
        ...this.runPrompt?.toolGuidelines,
      },
    };
  }
}
