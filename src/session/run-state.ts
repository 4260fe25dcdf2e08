import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

/** `retrying`, `recovering` (compacting by itself) and `settling` are the later parts of a run. */
type RunPhase = "running" | "retrying" | "recovering" | "settling";
type BusyPhase = RunPhase | "compacting" | "navigating" | "reloading";
export type Phase = "idle" | BusyPhase | "closed";

const STREAMING = new Set<Phase>(["running", "retrying", "recovering"]);
/** Nothing that an abort could stop is going on, so to a caller the session is idle. */
const AT_REST = new Set<Phase>(["idle", "settling", "reloading", "closed"]);

/** A run, a compaction, a move in the tree or a reload. */
export interface Activity {
  phase: BusyPhase;
  readonly controller: AbortController;
  /** Never rejects. */
  readonly over: Promise<unknown>;
}

/** Lets one activity run at a time. */
export class RunState {
  /** Ends the present wait before a retry. */
  retryWait: AbortController | undefined;
  /** The number of the retry that the present run is at, or 0. */
  retryAttempt = 0;
  private current: Activity | undefined;
  private isClosing = false;
  private readonly tasks = new Set<Promise<unknown>>();

  constructor(private readonly onIdle: () => void) {}

  get activity(): Readonly<Activity> | undefined {
    return this.current;
  }

  get phase(): Phase {
    if (this.current) return this.current.phase;
    return this.isClosing ? "closed" : "idle";
  }

  get isStreaming(): boolean {
    return STREAMING.has(this.phase);
  }

  get isCompacting(): boolean {
    return this.phase === "compacting" || this.phase === "recovering";
  }

  get isIdle(): boolean {
    return AT_REST.has(this.phase);
  }

  get isClosed(): boolean {
    return this.isClosing;
  }

  /** The signal of whatever the session is doing. */
  get signal(): AbortSignal | undefined {
    return this.isIdle ? undefined : this.current?.controller.signal;
  }

  requireOpen(): void {
    if (this.isClosing) throw new Error("This session has ended. Use the one that replaced it.");
  }

  /** Holds the session in a phase for as long as `work` takes. */
  occupy<T>(phase: BusyPhase, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    this.requireOpen();
    if (this.current)
      throw new Error("The session is busy. Wait until it is idle, or abort first.");

    // Work starts a tick later, so that its first listener already finds the session occupied.
    const controller = new AbortController();
    // Each call that is running listens, and past ten Node would warn of a leak.
    setMaxListeners(0, controller.signal);
    const task = Promise.resolve(controller.signal)
      .then(work)
      .finally(() => {
        this.current = undefined;
        this.retryAttempt = 0;
        this.onIdle();
      });

    this.current = { phase, controller, over: task.catch(() => {}) };
    return this.track(task);
  }

  /** Like `occupy`, but first waits for the end of a run that is settling, or of a reload. */
  async occupyWhenIdle<T>(phase: BusyPhase, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    while (this.current && this.isIdle) await this.current.over;
    return this.occupy(phase, work);
  }

  /** Like `occupy`, but first waits for the end of whatever is going on. */
  async occupyNext<T>(phase: BusyPhase, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    while (this.current) await this.current.over;
    return this.occupy(phase, work);
  }

  /** Moves the present run to another of its phases. */
  enter(phase: RunPhase): void {
    if (this.current) this.current.phase = phase;
  }

  async during<T>(phase: RunPhase, work: () => Promise<T>): Promise<T> {
    this.enter(phase);
    try {
      return await work();
    } finally {
      this.enter("running");
    }
  }

  /** Announces the wait once it can be cancelled. Returns false when it was. */
  async waitToRetry(delayMs: number, signal: AbortSignal, announce: () => void): Promise<boolean> {
    this.retryWait = new AbortController();
    const either = AbortSignal.any([signal, this.retryWait.signal]);
    const waited = sleep(delayMs, true, { signal: either }).catch(() => false);

    announce();
    try {
      return await waited;
    } finally {
      this.retryWait = undefined;
    }
  }

  /** Stops the activity, and waits until it has stopped. A reload cannot be stopped. */
  async abort(): Promise<void> {
    const { current } = this;
    if (!current || current.phase === "reloading") return;

    current.controller.abort();
    await current.over;
  }

  /** From now on no activity starts. */
  close(): void {
    this.isClosing = true;
  }

  /** Makes `waitForIdle` wait for a task. */
  track<T>(task: Promise<T>): Promise<T> {
    const forget = (): boolean => this.tasks.delete(task);
    this.tasks.add(task);
    task.then(forget, forget);
    return task;
  }

  async waitForIdle(): Promise<void> {
    while (this.tasks.size > 0) await Promise.allSettled(this.tasks);
  }
}
