import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import type { DataOf, InputOf, OperationName } from "../../commands/table.ts";
import type { ImageContent } from "../../protocol/messages.ts";
import type { ThinkingLevel } from "../../protocol/model.ts";
import type { QueueMode } from "../../session/inbox.ts";
import { getPackageDir } from "../../support/paths.ts";
import { readLines, toJsonLine } from "../json-lines.ts";
import type { RpcEvent, RpcExtensionUIResponse, RpcResponse } from "./types.ts";

export interface RpcClientOptions {
  /** The program to start; this package's own by default. */
  cliPath?: string;
  cwd?: string;
  env?: Record<string, string>;
  provider?: string;
  model?: string;
  args?: string[];
}

const STDERR_KEPT = 100_000;

function commandLine({ cliPath, provider, model, args = [] }: RpcClientOptions): string[] {
  const words = [cliPath ?? path.join(getPackageDir(), "bin", "pink.js"), "--mode", "rpc"];
  if (provider) words.push("--provider", provider);
  if (model) words.push("--model", model);
  return [...words, ...args];
}

/** Starts pink in RPC mode, and speaks to it. A refused command rejects with the reason. */
export class RpcClient {
  private child: ChildProcessWithoutNullStreams | undefined;
  private ended: Promise<never> | undefined;
  private stderr = "";
  private count = 0;
  private readonly listeners = new Set<(event: RpcEvent) => void>();
  private readonly waiting = new Map<string | undefined, (response: RpcResponse) => void>();

  constructor(private readonly options: RpcClientOptions = {}) {}

  async start(): Promise<void> {
    const { cwd, env } = this.options;
    const child = spawn(process.execPath, commandLine(this.options), {
      cwd,
      env: { ...process.env, ...env },
    });
    this.child = child;

    child.stdin.on("error", () => {});
    child.stderr.setEncoding("utf8").on("data", (text) => {
      this.stderr = (this.stderr + text).slice(-STDERR_KEPT);
    });
    this.ended = Promise.all([once(child, "close"), this.read(child)]).then(([[code, signal]]) => {
      throw new Error(`pink ended with ${signal ?? `status ${code}`}. ${this.stderr}`.trim());
    });
    await this.getState();
  }

  async stop(): Promise<void> {
    this.child?.stdin.end();
    await this.ended?.catch(() => {});
  }

  getStderr(): string {
    return this.stderr;
  }

  /** Returns a function that stops listening. */
  onEvent(listener: (event: RpcEvent) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Answers an `extension_ui_request`. */
  respond(response: RpcExtensionUIResponse): void {
    this.child?.stdin.write(toJsonLine(response));
  }

  /** Any command, by its name on the wire. */
  call<Name extends OperationName>(type: Name, input: InputOf<Name>): Promise<DataOf<Name>>;
  call<Name extends string>(type: Exclude<Name, OperationName>, input?: object): Promise<unknown>;
  async call(type: string, input?: object): Promise<unknown> {
    if (!this.child || !this.ended) throw new Error("Call start() first.");

    const id = `rpc-${++this.count}`;
    const answered = new Promise<RpcResponse>((resolve) => this.waiting.set(id, resolve));
    this.child.stdin.write(toJsonLine({ ...input, id, type }));

    const response = await Promise.race([answered, this.ended]).finally(() =>
      this.waiting.delete(id),
    );
    if (!response.success) throw new Error(response.error);
    return response.data;
  }

  /** The events from now until the next `agent_settled`. */
  collectEvents(): Promise<RpcEvent[]> {
    const events: RpcEvent[] = [];
    const settled = new Promise<RpcEvent[]>((resolve) => {
      const stop = this.onEvent((event) => {
        events.push(event);
        if (event.type !== "agent_settled") return;
        stop();
        resolve(events);
      });
    });
    const outcome = Promise.race([settled, this.ended ?? settled]);
    outcome.catch(() => {});
    return outcome;
  }

  async waitForIdle(): Promise<void> {
    const settled = this.collectEvents();
    if ((await this.getState()).isStreaming) await settled;
  }

  async promptAndWait(message: string, images?: ImageContent[]): Promise<RpcEvent[]> {
    const events = this.collectEvents();
    const { disposition } = await this.prompt(message, images);
    return disposition === "handled" ? [] : events;
  }

  prompt = (message: string, images?: ImageContent[]) => this.call("prompt", { message, images });
  steer = (message: string, images?: ImageContent[]) => this.call("steer", { message, images });
  followUp = (message: string, images?: ImageContent[]) =>
    this.call("follow_up", { message, images });
  abort = () => this.call("abort", {});
  clearQueue = () => this.call("clear_queue", {});
  newSession = (parentSession?: string) => this.call("new_session", { parentSession });
  getState = () => this.call("get_state", {});
  getMessages = async () => (await this.call("get_messages", {})).messages;
  setModel = (provider: string, modelId: string) => this.call("set_model", { provider, modelId });
  cycleModel = () => this.call("cycle_model", {});
  getAvailableModels = async () => (await this.call("get_available_models", {})).models;
  setThinkingLevel = (level: ThinkingLevel) => this.call("set_thinking_level", { level });
  cycleThinkingLevel = () => this.call("cycle_thinking_level", {});
  getAvailableThinkingLevels = async () =>
    (await this.call("get_available_thinking_levels", {})).levels;
  setSteeringMode = (mode: QueueMode) => this.call("set_steering_mode", { mode });
  setFollowUpMode = (mode: QueueMode) => this.call("set_follow_up_mode", { mode });
  compact = (customInstructions?: string) => this.call("compact", { customInstructions });
  setAutoCompaction = (enabled: boolean) => this.call("set_auto_compaction", { enabled });
  setAutoRetry = (enabled: boolean) => this.call("set_auto_retry", { enabled });
  abortRetry = () => this.call("abort_retry", {});
  bash = (command: string) => this.call("bash", { command });
  abortBash = () => this.call("abort_bash", {});
  getSessionStats = () => this.call("get_session_stats", {});
  exportHtml = (outputPath?: string) => this.call("export_html", { outputPath });
  switchSession = (sessionPath: string) => this.call("switch_session", { sessionPath });
  fork = (entryId: string) => this.call("fork", { entryId });
  clone = () => this.call("clone", {});
  getForkMessages = async () => (await this.call("get_fork_messages", {})).messages;
  getEntries = (since?: string) => this.call("get_entries", { since });
  getTree = () => this.call("get_tree", {});
  getLastAssistantText = async () => (await this.call("get_last_assistant_text", {})).text;
  setSessionName = (name: string) => this.call("set_session_name", { name });
  getCommands = async () => (await this.call("get_commands", {})).commands;

  private async read(child: ChildProcessWithoutNullStreams): Promise<void> {
    for await (const line of readLines(child.stdout, Number.POSITIVE_INFINITY)) {
      const record: RpcResponse | RpcEvent = JSON.parse(line ?? "");
      if (record.type === "response") this.waiting.get(record.id)?.(record);
      else for (const listener of [...this.listeners]) listener(record);
    }
  }
}
