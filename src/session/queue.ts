import { type CustomMessage, textOf, type UserMessage } from "../protocol/messages.ts";
import type { Delivery } from "./hooks.ts";

export type QueueMode = "all" | "one-at-a-time";
export type QueuedMessage = UserMessage | CustomMessage;

export interface QueuedTexts {
  steering: string[];
  followUp: string[];
}

/** Messages that wait for a place in a run. Front ends are shown only those that the user wrote. */
export class MessageQueue {
  private readonly waiting: Record<Delivery, QueuedMessage[]> = { steer: [], followUp: [] };

  constructor(private readonly onChange: (texts: QueuedTexts) => void) {}

  get size(): number {
    return this.waiting.steer.length + this.waiting.followUp.length;
  }

  has(delivery: Delivery): boolean {
    return this.waiting[delivery].length > 0;
  }

  texts(): QueuedTexts {
    const typed = (messages: QueuedMessage[]): string[] =>
      messages.filter(({ role }) => role === "user").map(({ content }) => textOf(content));
    return { steering: typed(this.waiting.steer), followUp: typed(this.waiting.followUp) };
  }

  add(delivery: Delivery, message: QueuedMessage): void {
    this.waiting[delivery].push(message);
    if (message.role === "user") this.onChange(this.texts());
  }

  /** Hands out what is due, one at a time, so that each leaves the queue just before it enters the conversation. */
  *take(delivery: Delivery, mode: QueueMode): Generator<QueuedMessage> {
    for (let due = mode === "all" ? this.waiting[delivery].length : 1; due > 0; due--) {
      const message = this.waiting[delivery].shift();
      if (!message) return;
      if (message.role === "user") this.onChange(this.texts());
      yield message;
    }
  }

  clear(): QueuedTexts {
    const removed = this.texts();
    this.waiting.steer = [];
    this.waiting.followUp = [];
    this.onChange(this.texts());
    return removed;
  }
}
