import {
  addUsage,
  emptyUsage,
  type NestedCallRecord,
  type ToolCall,
  type ToolResultMessage,
  textOf,
  type Usage,
} from "../../protocol/messages.ts";
import type { NestedCallOptions, NestedOutcome, ToolResult } from "../../protocol/tool.ts";
import type { SessionTool, Toolbox } from "../toolbox.ts";
import type { Call } from "./admit.ts";
import { changesFiles } from "./order.ts";
import { failure } from "./results.ts";

const MOST_AT_ONCE = 16;
const KEPT = { calls: 256, bytesOfOne: 8 * 1024, bytesOfAll: 32 * 1024, errorCharacters: 500 };

type Ended = { result: ToolResult; durationMs?: number };
type Begin = (call: Call, signal: AbortSignal) => Promise<() => Promise<Ended>>;

/**
 * The calls that one running tool makes. They are admitted one by one, so that questions come in
 * order. One that changes files runs alone, and the others side by side.
 */
export class NestedCalls {
  record: ToolResultMessage["nestedCalls"];
  private count = 0;
  private keptBytes = 0;
  private readonly usages: Usage[] = [];
  private isToldToStop = false;
  private queue: Promise<unknown> = Promise.resolve();
  private readonly running = new Set<Promise<unknown>>();
  private readonly closing = new AbortController();

  constructor(
    private readonly toolbox: Toolbox,
    private readonly parentToolCallId: string,
    private readonly signal: AbortSignal,
    private readonly begin: Begin,
  ) {}

  get tools(): SessionTool[] {
    return this.toolbox.callableTools();
  }

  async execute(name: string, args: unknown, options?: NestedCallOptions): Promise<NestedOutcome> {
    const { parentToolCallId } = this;
    const id = `${parentToolCallId}/${++this.count}`;
    const toolCall = { type: "toolCall", id, name, arguments: args ?? {} } as ToolCall;
    const entry = this.note(toolCall);

    const call = { ...toolCall, parentToolCallId, onUpdate: options?.onUpdate };
    const signals = [this.signal, this.closing.signal, options?.signal ?? []].flat();
    const starting = this.queue.then(() => this.start(call, entry, AbortSignal.any(signals)));
    this.queue = starting;

    const { result, durationMs } = await (await starting).ending;
    return { toolCall, result, isError: result.isError ?? false, durationMs };
  }

  /** No call outlasts the tool that made it. */
  async close(): Promise<void> {
    this.closing.abort();
    await this.queue;
    await Promise.all(this.running);
  }

  /** The caller's result also carries what its calls cost, and a gate's wish to end the run. */
  addTo(result: ToolResult): ToolResult {
    const terminate = this.isToldToStop || result.terminate;
    if (this.usages.length === 0) return { ...result, terminate };

    const usage = emptyUsage();
    for (const part of [...this.usages, result.usage ?? emptyUsage()]) addUsage(usage, part);
    return { ...result, usage, terminate };
  }

  /** Resolves when the next call may be admitted. */
  private async start(
    call: Call,
    entry: NestedCallRecord,
    signal: AbortSignal,
  ): Promise<{ ending: Ended | Promise<Ended> }> {
    const tool = this.toolbox.find(call.name);
    const isAlone = tool?.executionMode === "sequential" || changesFiles(this.toolbox, tool);
    while (this.running.size >= (isAlone ? 1 : MOST_AT_ONCE)) await Promise.race(this.running);
    if (signal.aborted || this.isToldToStop) {
      return { ending: { result: failure("This call was cancelled before it ran.") } };
    }

    const run = await this.begin(call, signal);
    const ending: Promise<Ended> = run().then((ended) => {
      this.running.delete(ending);
      this.noteEnd(entry, ended, signal);
      return ended;
    });
    this.running.add(ending);

    if (isAlone) await ending;
    return { ending };
  }

  private note({ id, name, arguments: args }: ToolCall): NestedCallRecord {
    const entry: NestedCallRecord = { id, name, status: "unfinished" };
    this.record ??= { calls: [], complete: true };
    if (this.record.calls.length >= KEPT.calls) {
      this.record.complete = false;
      return entry;
    }

    const json = JSON.stringify(args);
    const bytes = Buffer.byteLength(json);
    if (bytes <= KEPT.bytesOfOne && this.keptBytes + bytes <= KEPT.bytesOfAll) {
      entry.arguments = JSON.parse(json);
      this.keptBytes += bytes;
    } else {
      entry.argumentsBytes = bytes;
      this.record.complete = false;
    }
    this.record.calls.push(entry);
    return entry;
  }

  private noteEnd(entry: NestedCallRecord, ended: Ended, signal: AbortSignal): void {
    const { content, usage, isError, terminate } = ended.result;
    if (usage) this.usages.push(usage);
    if (isError && terminate) this.isToldToStop = true;
    if (isError && signal.aborted) return;

    entry.status = isError ? "error" : "ok";
    entry.durationMs = ended.durationMs;
    if (isError) entry.error = textOf(content).slice(0, KEPT.errorCharacters).toWellFormed();
  }
}
