import type { Block } from "./blocks.ts";
import { Painter } from "./painter.tsx";
import { EMPTY, reduce, type TranscriptEvent } from "./reducer.ts";

/** The blocks of the conversation on screen. */
export class Transcript {
  readonly painter = new Painter();
  finished: Block[] = [];
  isExpanded = false;
  private state = EMPTY;

  get open(): readonly Block[] {
    const { open, unrecorded, shell } = this.state;
    return shell ? [...open, ...unrecorded, shell] : open.concat(unrecorded);
  }

  /** Whether a `!command` of the user's is running. */
  get isShellRunning(): boolean {
    return this.state.shell !== undefined;
  }

  get length(): number {
    return this.finished.length + this.open.length;
  }

  at(index: number): Block | undefined {
    return this.finished[index] ?? this.open[index - this.finished.length];
  }

  take(event: TranscriptEvent): void {
    const { state, finished } = reduce(this.state, event);
    this.state = state;
    this.finished.push(...finished);
  }

  reset(blocks: Block[]): void {
    this.finished = blocks;
    this.state = EMPTY;
  }
}
