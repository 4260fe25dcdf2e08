const FRAME_MS = 50;
/** A frame that is due is not moved for a gain smaller than this. */
const SLACK_MS = 2;

/** Decides when the screen is drawn. Only the earliest frame that was asked for is kept. */
export class Frames {
  private drawnAt = 0;
  private dueAt = Number.POSITIVE_INFINITY;
  private clearTimer = (): void => {};

  constructor(private readonly draw: () => void) {}

  /** However often it is called, frames keep their distance. */
  drawSoon(): void {
    this.drawIn(this.drawnAt + FRAME_MS - performance.now());
  }

  drawIn(delayMs: number): void {
    const dueAt = performance.now() + Math.max(0, delayMs);
    if (dueAt > this.dueAt - SLACK_MS) return;

    this.cancel();
    this.dueAt = dueAt;
    if (delayMs > 0) {
      const timer = setTimeout(this.drawNow, delayMs);
      this.clearTimer = () => clearTimeout(timer);
    } else {
      const immediate = setImmediate(this.drawNow);
      this.clearTimer = () => clearImmediate(immediate);
    }
  }

  cancel(): void {
    this.clearTimer();
  }

  private readonly drawNow = (): void => {
    this.drawnAt = performance.now();
    this.dueAt = Number.POSITIVE_INFINITY;
    this.draw();
  };
}
