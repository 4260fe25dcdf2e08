import type { Draft } from "../state.ts";
import { type Command, parseCommand } from "./command.ts";
import {
  inserted,
  joined,
  OPENINGS,
  otherCase,
  put,
  type Register,
  removed,
  replaced,
  times,
  withOtherCase,
} from "./edits.ts";
import { type Destination, found, lastOfLines, MOTIONS, overWords } from "./motions.ts";
import { objectAt } from "./objects.ts";
import {
  type Cells,
  draftOf,
  lineEnd,
  lineStart,
  linesAround,
  onCharacter,
  type Sheet,
  type Span,
  sheetOf,
} from "./sheet.ts";

type Mode = "insert" | "normal" | "visual" | "visual line";

const SELECTING = new Map<string, Mode>([
  ["v", "visual"],
  ["V", "visual line"],
]);
const SEARCH = /^[fFtT]./su;
const OBJECT = /^[ia]./su;
/** How many steps can be undone. */
const REMEMBERED = 200;

/** Vim's modes and commands. What is typed in insert mode is left to the editor. */
export class Vim {
  mode: Mode = "insert";
  /** The keys of a command that is not whole yet. */
  pending = "";
  /** The end of the selection that the cursor is not at. */
  private anchor = 0;
  private register: Register = { cells: [] };
  private lastSearch = "";
  /** What `.` does again. */
  private lastChange: { command: Command; typed: Cells } | undefined;
  /** The sheet before the command that opened insert mode, and after it. */
  private insertion = { before: sheetOf({ text: "", cursor: 0 }), opened: [] as Cells, at: 0 };
  private past: Sheet[] = [];
  private future: Sheet[] = [];

  get isSelecting(): boolean {
    return this.mode === "visual" || this.mode === "visual line";
  }

  /** As indexes into the draft's text. */
  selected(draft: Draft): { start: number; end: number } | undefined {
    if (!this.isSelecting) return undefined;

    const sheet = sheetOf(draft);
    const { from, to } = this.selection(sheet);
    const indexOf = (at: number): number => draftOf({ ...sheet, at }).cursor;
    return { start: indexOf(from), end: indexOf(to) };
  }

  /** Where the cursor may rest in this mode. */
  cursorIn(draft: Draft): number {
    return this.mode === "normal" ? draftOf(onCharacter(sheetOf(draft))).cursor : draft.cursor;
  }

  escape(draft: Draft): Draft {
    const sheet = sheetOf(draft);
    const left = this.mode === "insert" ? this.endInsertion(sheet) : sheet;
    this.mode = "normal";
    this.pending = "";
    return draftOf(left);
  }

  /** A character typed outside insert mode. */
  press(key: string, draft: Draft): Draft {
    const command = parseCommand(this.pending + key, this.isSelecting);
    this.pending = command ? "" : this.pending + key;
    if (!command) return draft;

    const sheet = sheetOf(draft);
    const isPlain = !command.operator && !this.isSelecting;
    if (isPlain && command.keys === "u") return draftOf(travel(sheet, this.past, this.future));
    if (isPlain && command.keys === ".") return draftOf(this.repeat(sheet, command.count));
    return draftOf(this.change(command, sheet));
  }

  redo(draft: Draft): Draft {
    return draftOf(travel(sheetOf(draft), this.future, this.past));
  }

  /** Runs a command, and keeps what it takes to undo it and to repeat it. */
  private change(command: Command, sheet: Sheet): Sheet {
    const wasSelecting = this.isSelecting;
    const next = this.run(command, sheet) ?? sheet;
    const opensInsertion = this.mode === "insert";
    if (!opensInsertion && next.cells === sheet.cells) return next;

    this.lastChange = wasSelecting ? undefined : { command, typed: [] };
    if (opensInsertion) this.insertion = { before: sheet, opened: next.cells, at: next.at };
    else this.remember(sheet, next);
    return next;
  }

  private endInsertion(sheet: Sheet): Sheet {
    const { cells, at } = sheet;
    const { before, opened, at: start } = this.insertion;
    const added = Math.max(0, cells.length - opened.length);
    if (this.lastChange) this.lastChange.typed = cells.slice(start, start + added);

    this.remember(before, sheet);
    return { cells, at: Math.max(lineStart(cells, at), at - 1) };
  }

  private remember(before: Sheet, after: Sheet): void {
    if (before.cells.join("") === after.cells.join("")) return;
    this.past = [...this.past.slice(1 - REMEMBERED), before];
    this.future = [];
  }

  private repeat(sheet: Sheet, count: number): Sheet {
    if (!this.lastChange) return sheet;

    const { command, typed } = this.lastChange;
    const next = this.change({ ...command, count: count || command.count }, sheet);
    if (this.mode !== "insert") return next;

    this.mode = "normal";
    const { cells } = inserted(next.cells, next.at, typed);
    return this.endInsertion({ cells, at: next.at + typed.length });
  }

  /** `undefined` for a command that is unknown or has nothing to work on. */
  private run(command: Command, sheet: Sheet): Sheet | undefined {
    const { operator, keys } = command;
    if (operator) {
      const span = this.isSelecting ? this.selection(sheet) : this.spanOf(command, sheet);
      return span && this.operate(operator, span, sheet);
    }

    const wanted = SELECTING.get(keys);
    if (wanted) {
      if (!this.isSelecting) this.anchor = sheet.at;
      this.mode = this.mode === wanted ? "normal" : wanted;
      return sheet;
    }

    const destination = this.destination(command, sheet);
    if (destination) return { ...sheet, at: destination.to };
    return this.isSelecting ? this.runOnSelection(keys, sheet) : this.runInPlace(command, sheet);
  }

  private runInPlace({ keys, count: typed }: Command, sheet: Sheet): Sheet | undefined {
    const open = OPENINGS.get(keys);
    if (open) {
      this.mode = "insert";
      return open(sheet);
    }

    const { cells, at } = sheet;
    const count = typed || 1;
    const span = { from: at, to: Math.min(at + count, lineEnd(cells, at)) };
    if (keys === "p" || keys === "P") return put(sheet, this.register, keys === "p", count);
    if (keys === "J") return Array.from({ length: count - 1 || 1 }).reduce<Sheet>(joined, sheet);
    if (keys === "~") return { ...withOtherCase(cells, span), at: span.to };
    if (!keys.startsWith("r") || span.to < at + count) return undefined;
    return { ...replaced(cells, span, times([keys.slice(1)], count)), at: span.to - 1 };
  }

  private runOnSelection(keys: string, sheet: Sheet): Sheet | undefined {
    const { anchor, register } = this;
    const object = OBJECT.test(keys) && objectAt(sheet, keys);
    if (object) {
      this.anchor = object.from;
      return { ...sheet, at: Math.max(object.from, object.to - 1) };
    }
    if (keys === "o") {
      this.anchor = sheet.at;
      return { ...sheet, at: anchor };
    }
    if (!["~", "p", "P"].includes(keys)) return undefined;

    const span = this.selection(sheet);
    this.mode = "normal";
    if (keys === "~") return withOtherCase(sheet.cells, span);
    return replaced(sheet.cells, span, register.cells);
  }

  private operate(operator: string, span: Span, sheet: Sheet): Sheet {
    const { cells, at } = sheet;
    const { from, to, isLines } = span;
    if (isLines || to > from) this.register = { cells: cells.slice(from, to), isLines };
    this.mode = operator === "c" ? "insert" : "normal";

    if (operator === "c") return replaced(cells, span);
    if (operator === "d") return removed(cells, span);
    return { cells, at: isLines && from === lineStart(cells, at) ? at : from };
  }

  private selection({ cells, at }: Sheet): Span {
    const anchor = Math.min(this.anchor, cells.length);
    if (this.mode === "visual line") return linesAround(cells, anchor, at);
    return { from: Math.min(anchor, at), to: Math.min(cells.length, Math.max(anchor, at) + 1) };
  }

  private spanOf(command: Command, sheet: Sheet): Span | undefined {
    const { operator, keys, count } = command;
    const { cells, at } = sheet;
    if (keys === operator) return linesAround(cells, at, lastOfLines(sheet, count));
    if (OBJECT.test(keys)) return objectAt(sheet, keys);

    const destination = /^[wW]$/.test(keys)
      ? overWords(sheet, count || 1, keys === "W", operator === "c")
      : this.destination(command, sheet);
    if (!destination) return undefined;

    const { to, takes } = destination;
    if (takes === "lines") return linesAround(cells, at, to);

    const isBackFromLineStart = to < at && at === lineStart(cells, at);
    if (isBackFromLineStart) return { from: to, to: at - 1 };
    return { from: Math.min(at, to), to: Math.max(at, to) + Number(takes === "through") };
  }

  private destination({ keys, count }: Command, sheet: Sheet): Destination | undefined {
    if (SEARCH.test(keys)) {
      this.lastSearch = keys;
      return found(sheet, keys, count, false);
    }
    if (keys === ";") return found(sheet, this.lastSearch, count, true);
    if (keys === ",") return found(sheet, this.lastSearch.replace(/^./, otherCase), count, true);
    return MOTIONS.get(keys)?.(sheet, count);
  }
}

/** Takes a step from one history, and leaves the way back in the other. */
function travel(sheet: Sheet, from: Sheet[], to: Sheet[]): Sheet {
  const next = from.pop();
  if (next) to.push(sheet);
  return next ?? sheet;
}
