import type { AssistantMessage } from "../protocol/messages.ts";
import type { AssistantMessageEvent } from "../protocol/model.ts";

/** Events that one side pushes and another reads, up to a last one that holds the result. */
export class EventStream<Event, Result = Event> implements AsyncIterable<Event> {
  protected done = false;
  private readonly unread: Event[] = [];
  private readonly wakers: (() => void)[] = [];
  private settle: (result: Result) => void = () => {};
  private readonly outcome = new Promise<Result>((resolve) => {
    this.settle = resolve;
  });

  constructor(
    private readonly isLast: (event: Event) => boolean,
    private readonly resultOf: (event: Event) => Result,
  ) {}

  push(event: Event): void {
    if (this.done) return;

    this.unread.push(event);
    if (this.isLast(event)) this.end(this.resultOf(event));
    else this.wake();
  }

  end(result?: Result): void {
    this.done = true;
    if (result !== undefined) this.settle(result);
    this.wake();
  }

  result(): Promise<Result> {
    return this.outcome;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Event> {
    while (!this.done || this.unread.length > 0) {
      if (this.unread.length === 0) await new Promise<void>((wake) => this.wakers.push(wake));
      yield* this.unread.splice(0);
    }
  }

  private wake(): void {
    for (const wake of this.wakers.splice(0)) wake();
  }
}

function finalMessage(event: AssistantMessageEvent): AssistantMessage | undefined {
  if (event.type === "done") return event.message;
  return event.type === "error" ? event.error : undefined;
}

/** Can be read event by event, asked for its result, or both. */
export class ReplyStream extends EventStream<AssistantMessageEvent, AssistantMessage> {
  constructor() {
    super(
      (event) => finalMessage(event) !== undefined,
      (event) => finalMessage(event) as AssistantMessage,
    );
  }
}

/** Reads the events at once, whether or not anyone listens. They must not throw. */
export function replyStream(events: AsyncIterable<AssistantMessageEvent>): ReplyStream {
  const stream = new ReplyStream();
  async function pump(): Promise<void> {
    for await (const event of events) stream.push(event);
  }

  void pump();
  return stream;
}
