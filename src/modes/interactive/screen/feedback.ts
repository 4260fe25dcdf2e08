import { muted } from "../../../components/theme.ts";
import { errorText } from "../../../support/errors.ts";
import { oneLine } from "../../../terminal/text.ts";
import type { Display } from "./display.ts";
import type { Dock } from "./dock.tsx";
import type { Working } from "./working.tsx";

const FLASH_MS = 3000;
const FLASH_STATUS = "flash";

/** Tells the user how the things that they asked for are going. */
export class Feedback {
  private flashing: NodeJS.Timeout | undefined;

  constructor(
    private readonly display: Display,
    private readonly working: Working,
    private readonly dock: Dock,
  ) {}

  /** Does what the user asked for. A failure becomes a line in the transcript. */
  async attempt(work: () => unknown): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.display.note(errorText(error), "error");
    }
    this.display.drawSoon();
  }

  /** Work that has the working line while it lasts, and that Esc stops. */
  async task<Result>(
    label: string,
    work: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    const controller = new AbortController();
    this.working.task = { label, controller };
    this.display.drawSoon();
    try {
      return await work(controller.signal);
    } finally {
      this.working.task = undefined;
    }
  }

  /** False when there is no task. */
  stopTask(): boolean {
    const { task } = this.working;
    task?.controller.abort();
    return task !== undefined;
  }

  /** A passing remark under the footer, which leaves nothing in the transcript. */
  flash(text: string, forMs = FLASH_MS): void {
    clearTimeout(this.flashing);
    this.dock.statuses.set(FLASH_STATUS, muted(oneLine(text)));
    this.display.drawSoon();
    this.flashing = setTimeout(() => this.endFlash(), forMs).unref();
  }

  private endFlash(): void {
    this.dock.statuses.delete(FLASH_STATUS);
    this.display.drawSoon();
  }
}
