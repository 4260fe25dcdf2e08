import { setImmediate as nextTurn } from "node:timers/promises";

const SLICE_MS = 15;

/** Lets long work with synchronous calls, which are the fastest, give way to keys and aborts. */
export class Pace {
  private sliceEnd = performance.now() + SLICE_MS;

  constructor(private readonly signal?: AbortSignal) {}

  get isDue(): boolean {
    return performance.now() > this.sliceEnd;
  }

  async pause(): Promise<void> {
    await nextTurn();
    this.signal?.throwIfAborted();
    this.sliceEnd = performance.now() + SLICE_MS;
  }
}
