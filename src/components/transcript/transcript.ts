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
    const { open, shell } = this.state;
    return shell ? [...open, shell] : open;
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
