import {
  type AgentMessage,
  type CustomMessage,
  textOf,
  type UserMessage,
} from "../protocol/messages.ts";
import type { Events } from "./events.ts";
import type { Delivery } from "./hooks.ts";
import type { Recorder } from "./recorder.ts";
import type { Activity, RunState } from "./run-state.ts";

export type QueueMode = "all" | "one-at-a-time";
export type QueuedMessage = UserMessage | CustomMessage;

export interface QueuedTexts {
  steering: string[];
  followUp: string[];
}

interface HeldPrompt {
  message: QueuedMessage;
  release(isDue: boolean): void;
}

/** Every message that waits. Front ends are shown only those that the user wrote. */
export class Inbox {
  /** These arrived in mid-turn. They wait, as nothing may come between a call and its result. */
  readonly asides: AgentMessage[] = [];
  /** These go with the next prompt, and start nothing themselves. */
  readonly forNextPrompt: QueuedMessage[] = [];
  private readonly queued: Record<Delivery, QueuedMessage[]> = { steer: [], followUp: [] };
  private readonly held = new Set<HeldPrompt>();

  constructor(
    private readonly state: Pick<RunState, "isIdle">,
    private readonly events: Events,
    private readonly recorder: Recorder,
  ) {}

  get size(): number {
    return this.queued.steer.length + this.queued.followUp.length + this.held.size;
  }

  has(delivery: Delivery): boolean {
    return this.queued[delivery].length > 0;
  }

  /** What is queued, in the order of its delivery. */
  waiting(): QueuedMessage[] {
    return [...this.queued.steer, ...this.queued.followUp];
  }

  texts(): QueuedTexts {
    const held = [...this.held].map(({ message }) => message);
    return {
      steering: typedTexts(this.queued.steer),
      followUp: typedTexts([...this.queued.followUp, ...held]),
    };
  }

  add(delivery: Delivery, message: QueuedMessage): void {
    this.queued[delivery].push(message);
    this.announce(message);
  }

  /** Hands out what is due. Each leaves the queue just before it enters the conversation. */
  *take(delivery: Delivery, mode: QueueMode): Generator<QueuedMessage> {
    const waiting = this.queued[delivery];
    const count = mode === "all" ? waiting.length : 1;

    for (let taken = 0; taken < count; taken++) {
      const message = waiting.shift();
      if (!message) return;
      this.announce(message);
      yield message;
    }
  }

  /** Takes back everything that is listed. */
  clear(): QueuedTexts {
    const removed = this.texts();
    this.queued.steer.length = 0;
    this.queued.followUp.length = 0;
    for (const prompt of this.held) prompt.release(false);

    this.events.emit({ type: "queue_update", ...this.texts() });
    return removed;
  }

  /**
   * Lists a prompt until an activity is over, and resolves to whether it should go ahead then. It
   * should not if it was taken back, nor after an abort, which moves it to the queue.
   */
  hold(message: QueuedMessage, delivery: Delivery, activity: Activity): Promise<boolean> {
    return new Promise((resolve) => {
      const prompt: HeldPrompt = {
        message,
        release: (isDue) => {
          this.held.delete(prompt);
          resolve(isDue);
        },
      };

      activity.controller.signal.addEventListener("abort", () => {
        if (!this.held.has(prompt)) return;
        prompt.release(false);
        this.add(delivery, message);
      });
      void activity.over.then(() => {
        if (!this.held.has(prompt)) return;
        prompt.release(true);
        this.announce(message);
      });

      this.held.add(prompt);
      this.announce(message);
    });
  }

  /** Adds a message that is no part of a run's own exchange, as soon as that is safe. */
  addAside(message: AgentMessage): void {
    this.asides.push(message);
    if (this.state.isIdle) this.flushAsides();
  }

  flushAsides(): void {
    for (const message of this.asides.splice(0)) this.recorder.addAside(message);
  }

  private announce(changed: QueuedMessage): void {
    if (changed.role === "user") this.events.emit({ type: "queue_update", ...this.texts() });
  }
}

function typedTexts(messages: QueuedMessage[]): string[] {
  return messages.filter(({ role }) => role === "user").map(({ content }) => textOf(content));
}
