import { keybindings } from "../../terminal/keybindings.ts";
import { fitted } from "../../terminal/text.ts";
import { type Block, isFinished, type ProseBlock } from "./blocks.ts";
import { needsGap, ProsePainter } from "./painter.tsx";
import type { Transcript } from "./transcript.ts";

export interface Place {
  block: number;
  row: number;
}

/** Below the end of the transcript, its block is the one that would come next. */
export interface ViewRow extends Place {
  text: string;
}

/** Starts a row that carries on the line above it. It takes no room, and is never drawn. */
export const WRAPPED = "\x1b_pink:wrapped\x07";

const START: Readonly<Place> = { block: 0, row: 0 };

const isPrompt = ({ kind }: Block): boolean => kind === "user";

/**
 * A window on the transcript. Its place is a block and a row in it, so only what is in view is ever
 * drawn.
 */
export class Viewport {
  /** `undefined` follows the end. */
  top: Readonly<Place> | undefined;
  /** The blocks that are shown the other way from the rest. */
  readonly toggled = new Set<number>();
  /** What `view` last gave. */
  inView: readonly ViewRow[] = [];
  private size = { width: 80, height: 24 };
  private streaming: GrowingProse | undefined;

  constructor(
    readonly transcript: Transcript,
    private readonly isExpanded: () => boolean,
  ) {}

  get first(): Readonly<Place> {
    return this.top ?? this.lastPage();
  }

  expands(index: number): boolean {
    return this.isExpanded() !== this.toggled.has(index);
  }

  /** With the gap before it, if it has one. */
  rowsOf(index: number): readonly string[] {
    const block = this.transcript.at(index);
    if (!block) return [];

    const rows = this.paint(block, index);
    if (rows.length > 0 && this.hasGap(block, index)) return ["", ...rows];
    return rows;
  }

  /** Exactly `height` rows. */
  view(width: number, height: number): ViewRow[] {
    this.size = { width, height };
    // Brings a place that was set from outside, or for another size, within bounds.
    if (this.top) this.scroll(0);

    const shown: ViewRow[] = [];
    let { block, row } = this.first;
    while (block < this.transcript.length && shown.length < height) {
      const room = height - shown.length;
      for (const text of this.rowsOf(block).slice(row, row + room)) {
        shown.push({ text: text.replace(WRAPPED, ""), block, row: row++ });
      }
      block++;
      row = 0;
    }

    while (shown.length < height) shown.push({ text: "", block, row: row++ });
    this.inView = shown;
    return shown;
  }

  scroll(rows: number): void {
    const { block, row } = this.first;
    const place = this.carryForward(this.carryBack({ block, row: row + rows }));

    const isAtEnd = !isBefore(place, this.lastPage());
    this.top = isAtEnd ? undefined : place;
  }

  /** Moves for the keys that scroll, and says whether this was one. */
  handleInput(data: string): boolean {
    const rows = this.rowsForKey(data);
    if (rows !== undefined) {
      this.scroll(rows);
      return true;
    }

    const destination = keybindings.lookUp<() => Place | undefined>(data, {
      "tui.altScreen.top": () => START,
      "tui.altScreen.bottom": () => undefined,
      "tui.altScreen.previousPrompt": () => this.nextOf(-1, this.first.block, isPrompt) ?? START,
      "tui.altScreen.nextPrompt": () => this.nextOf(1, this.first.block, isPrompt),
    });
    if (!destination) return false;
    this.top = destination();
    return true;
  }

  nextOf(step: 1 | -1, from: number, isWanted: (block: Block) => boolean): Place | undefined {
    for (let block = from + step; block >= 0 && block < this.transcript.length; block += step) {
      if (isWanted(this.transcript.at(block) as Block)) return { block, row: 0 };
    }
    return undefined;
  }

  /** A page leaves two rows in view. */
  private get page(): number {
    return Math.max(1, this.size.height - 2);
  }

  private rowsForKey(data: string): number | undefined {
    const { page } = this;
    const halfPage = Math.floor(page / 2);
    return keybindings.lookUp(data, {
      "tui.altScreen.pageUp": -page,
      "tui.altScreen.pageDown": page,
      "tui.altScreen.halfPageUp": -halfPage,
      "tui.altScreen.halfPageDown": halfPage,
      "tui.altScreen.lineUp": -1,
      "tui.altScreen.lineDown": 1,
    });
  }

  private lastPage(): Place {
    return this.carryBack({ block: this.transcript.length, row: -this.size.height });
  }

  /** Turns a row before its block's start into one of an earlier block. */
  private carryBack(place: Place): Place {
    let { block, row } = place;
    while (row < 0 && block > 0) {
      block--;
      row += this.rowsOf(block).length;
    }
    return { block, row: Math.max(0, row) };
  }

  /** Turns a row past its block's end into one of a later block. */
  private carryForward(place: Place): Place {
    let { block, row } = place;
    while (block < this.transcript.length) {
      const height = this.rowsOf(block).length;
      if (row < height) break;
      row -= height;
      block++;
    }
    return { block, row };
  }

  private hasGap(block: Block, index: number): boolean {
    const before = this.transcript.at(index - 1);
    if (!before) return false;

    // The height counts only between two calls, so no other block is drawn to learn it.
    const areCalls = before.kind === "tool" && block.kind === "tool";
    const height = areCalls ? this.paint(before, index - 1).length : 1;
    return needsGap({ block: before, height }, block);
  }

  private paint(block: Block, index: number): readonly string[] {
    const { width, height } = this.size;
    const { painter } = this.transcript;
    const isExpanded = this.expands(index);
    if (isFinished(block) || !painter.streams(block, isExpanded)) {
      return allFitted(painter.rows(block, width, isExpanded), width);
    }

    if (this.streaming?.index !== index || this.streaming.width !== width) {
      this.streaming = new GrowingProse(index, width);
    }
    return this.streaming.rowsOf(block, height);
  }
}

/** The rows of the block that is streaming. Those that have settled are not drawn again. */
class GrowingProse {
  private readonly painter = new ProsePainter();
  private settled: string[] = [];
  private latest: { block: ProseBlock; rows: string[] } | undefined;

  constructor(
    readonly index: number,
    readonly width: number,
  ) {}

  rowsOf(block: ProseBlock, previewLimit: number): string[] {
    if (this.latest?.block === block) return this.latest.rows;

    this.settled = this.settled.concat(
      allFitted(this.painter.advance(block, this.width), this.width),
    );
    const rows = this.settled.concat(this.painter.preview(block, this.width, previewLimit));
    this.latest = { block, rows };
    return rows;
  }
}

/** By the rows as they were painted, which is for one width. */
const fittedRows = new WeakMap<readonly string[], string[]>();

/** Code and addresses are left for the terminal to wrap, which it does not do here. */
function allFitted(rows: readonly string[], width: number): string[] {
  const known = fittedRows.get(rows) ?? rows.flatMap((row) => markedParts(row, width));
  fittedRows.set(rows, known);
  return known;
}

function markedParts(row: string, width: number): string[] {
  return fitted(row, width).map((part, index) => (index === 0 ? part : WRAPPED + part));
}

export function isBefore(place: Place, other: Place): boolean {
  if (place.block === other.block) return place.row < other.row;
  return place.block < other.block;
}
