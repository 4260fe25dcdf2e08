import { truncateToWidth } from "../terminal/text.ts";
import { muted } from "./theme.ts";

/** What a question is about, above its choices. It scrolls when it is long. */
export class Subject {
  private rows: string[] = [];
  /** The width that `rows` were drawn for. */
  private width: number | undefined;
  /** The first row in view, and how many are. */
  private from = 0;
  private height = 0;

  constructor(private readonly draw: (width: number) => string[]) {}

  get overflows(): boolean {
    return this.height < this.rows.length;
  }

  /** Goes on for 1, and back for -1. One row stays in view. */
  turnPage(direction: number): void {
    this.scroll(direction * Math.max(1, this.height - 1));
  }

  scroll(rows: number): void {
    this.from += rows;
  }

  /** The rows in view, and one more: how far they reach, or a blank when all are shown. */
  render(width: number, room: number): string[] {
    if (width !== this.width) {
      this.rows = this.draw(width);
      this.width = width;
    }

    const count = this.rows.length;
    if (count === 0) return [];

    this.height = count < room ? count : Math.max(1, room - 1);
    this.from = Math.max(0, Math.min(this.from, count - this.height));
    const end = this.from + this.height;
    const inView = this.rows.slice(this.from, end);
    if (!this.overflows) return [...inView, ""];

    const reach = `… ${end}/${count} lines (pageUp, pageDown)`;
    return [...inView, muted(truncateToWidth(reach, width))];
  }
}
