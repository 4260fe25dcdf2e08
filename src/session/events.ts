import type { AgentSessionEvent, EventOf } from "../protocol/events.ts";
import type { Diagnostic } from "../protocol/resources.ts";
import type { NoticeLevel } from "../protocol/ui.ts";
import { errorText } from "../support/errors.ts";
import type { FrontEnd } from "./front-end.ts";
import type { Hooks, Mirrored } from "./hooks.ts";
import type { RunState } from "./run-state.ts";

export type SessionListener = (event: AgentSessionEvent) => void;

/** Tells extensions, then subscribers, in order. */
export class Events {
  /** Replaced, never changed, so that a listener may leave while an event goes round. */
  private listeners: readonly SessionListener[] = [];
  private readonly unheard: EventOf<"notice">[] = [];

  constructor(
    private readonly hooks: Hooks,
    private readonly state: Pick<RunState, "signal">,
    private readonly reader: Pick<FrontEnd, "backpressure">,
  ) {}

  /** Notices from before anyone listened, such as warnings about files, go to the first. */
  subscribe(listener: SessionListener): () => void {
    this.listeners = [...this.listeners, listener];
    if (this.unheard.length > 0) queueMicrotask(() => this.unheard.splice(0).forEach(listener));

    return () => {
      this.listeners = this.listeners.filter((other) => other !== listener);
    };
  }

  dropListeners(): void {
    this.listeners = [];
  }

  /** Tells subscribers. One that throws must not break the run for the others. */
  emit(event: AgentSessionEvent): void {
    for (const listener of this.listeners) {
      try {
        listener(event);
      } catch (error) {
        if (event.type === "notice") continue;
        this.notice("error", `A listener failed on ${event.type}: ${errorText(error)}`);
      }
    }
  }

  /** Tells extensions, then subscribers. Returns a promise only if there is something to await. */
  publish(event: EventOf<Mirrored>): Promise<void> | undefined {
    if (!this.hooks.has(event.type)) return this.emitAndPace(event);
    return this.hooks.notify(event).then(() => this.emitAndPace(event));
  }

  notice(level: NoticeLevel, message: string): void {
    const event = { type: "notice" as const, level, message };
    if (this.listeners.length > 0) this.emit(event);
    else this.unheard.push(event);
  }

  report(diagnostics: readonly Diagnostic[]): void {
    for (const { type, message } of diagnostics) this.notice(type, message);
  }

  /** A run that was aborted ends without waiting for its reader. */
  private emitAndPace(event: AgentSessionEvent): Promise<void> | undefined {
    this.emit(event);
    return this.state.signal?.aborted ? undefined : this.reader.backpressure();
  }
}
