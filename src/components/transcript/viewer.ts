import { keybindings } from "../../terminal/keybindings.ts";
import { parseKey } from "../../terminal/keys.ts";
import { truncateToWidth, unstyled, visibleWidth } from "../../terminal/text.ts";
import { Input } from "../editor/input.tsx";
import { hintRowsOf } from "../panel.tsx";
import { accent, theme } from "../theme.ts";
import { type Block, searchText } from "./blocks.ts";
import type { Transcript } from "./transcript.ts";
import { Viewport, type ViewRow } from "./viewport.ts";

const HINTS = ["q close", "/ search", "tab pick", "enter fold", "e fold all", "g G ends"];
const SEARCH_HINTS = ["n N next, previous", ...HINTS];
const FOLDABLE = new Set<Block["kind"]>(["tool", "shell", "summary", "thinking", "custom"]);
/** This many rows stay in view above a match or a picked block. */
const LEAD_ROWS = 2;

const canFold = ({ kind }: Block): boolean => FOLDABLE.has(kind);

/** The whole transcript on a screen of its own, with search and folding. */
export class Viewer {
  readonly viewport: Viewport;
  private isExpanded = true;
  private readonly query = new Input({ prompt: "/" });
  private isTyping = false;
  /** The block of each match, in order. */
  private matches: number[] = [];
  /** Which of the matches is shown. */
  private match = 0;
  /** The block that Enter folds. */
  private picked: number | undefined;

  private readonly keys: Record<string, () => unknown> = {
    q: () => this.close(),
    escape: () => this.close(),
    "ctrl+c": () => this.close(),

    up: () => this.viewport.scroll(-1),
    k: () => this.viewport.scroll(-1),
    down: () => this.viewport.scroll(1),
    j: () => this.viewport.scroll(1),
    space: () => this.viewport.handleInput("\x1b[6~"),
    b: () => this.viewport.handleInput("\x1b[5~"),
    g: () => this.goTo(0),
    home: () => this.goTo(0),
    "shift+g": () => this.goToEnd(),
    end: () => this.goToEnd(),

    "/": () => this.startSearch(),
    n: () => this.showMatch(this.match + 1),
    "shift+n": () => this.showMatch(this.match - 1),

    tab: () => this.pick(1),
    "shift+tab": () => this.pick(-1),
    enter: () => this.fold(),
    e: () => this.foldAll(),
  };

  constructor(
    private readonly transcript: Transcript,
    private readonly close: () => void,
  ) {
    this.viewport = new Viewport(transcript, () => this.isExpanded);
  }

  render(width: number, height: number): string[] {
    const { wanted } = this;
    const inView = this.viewport.view(width, height - 1);

    const rows = inView.map((row, index) => {
      const isPicked = row.block === this.picked && startsParagraph(row, inView[index - 1]);
      if (isPicked) return theme.inverse(unstyled(row.text));
      return withMatches(row.text, wanted);
    });
    return [...rows, this.statusRow(width)];
  }

  startSearch(): void {
    this.isTyping = true;
    this.query.setValue("");
  }

  handleInput(data: string): void {
    if (this.isTyping) return this.typeQuery(data);
    if (this.viewport.handleInput(data)) return;

    const bound = keybindings.lookUp(data, {
      "app.tools.expand": () => this.close(),
      "tui.altScreen.search": () => this.startSearch(),
      "tui.altScreen.searchPrevious": () => this.showMatch(this.match - 1),
    });
    const action = bound ?? this.keys[parseKey(data) ?? ""];
    action?.();
  }

  /** What is being searched for, in lower case. */
  private get wanted(): string {
    return this.query.getValue().toLowerCase();
  }

  private statusRow(width: number): string {
    let status = this.placeText();
    if (this.wanted) status = `${this.matchText()} · ${status}`;

    const right = accent(` ${status}`);
    const room = width - visibleWidth(right);
    const [left = ""] = this.isTyping ? this.query.render(room) : this.hintRows(room);
    return truncateToWidth(left, room, "…", true) + right;
  }

  private hintRows(width: number): string[] {
    return hintRowsOf(this.wanted ? SEARCH_HINTS : HINTS, width, 1);
  }

  private placeText(): string {
    const { top } = this.viewport;
    if (!top) return "end";
    return `${Math.floor((100 * top.block) / this.transcript.length)}%`;
  }

  private matchText(): string {
    if (this.matches.length === 0) return "no match";
    return `${this.match + 1}/${this.matches.length}`;
  }

  private typeQuery(data: string): void {
    if (keybindings.matches(data, "tui.altScreen.searchNext")) {
      this.isTyping = false;
      return;
    }
    if (keybindings.matches(data, "tui.altScreen.searchClose") || parseKey(data) === "ctrl+c") {
      this.isTyping = false;
      this.query.setValue("");
      return;
    }

    this.query.handleInput(data);
    this.matches = findMatches(this.transcript, this.wanted);

    const here = this.viewport.first.block;
    this.showMatch(this.matches.findIndex((block) => block >= here));
  }

  /** A position past either end goes round to the other. */
  private showMatch(position: number): void {
    const { matches, viewport, wanted } = this;
    const count = matches.length || 1;
    this.match = (position + count) % count;

    const block = matches[this.match];
    if (block === undefined) return;
    if (!viewport.expands(block)) this.toggle(block);

    const hits: number[] = [];
    for (const [index, row] of viewport.rowsOf(block).entries()) {
      if (unstyled(row).toLowerCase().includes(wanted)) hits.push(index);
    }
    const rankInBlock = this.match - matches.indexOf(block);
    this.reveal(block, hits[rankInBlock] ?? hits.at(-1) ?? 0);
  }

  private reveal(block: number, row = 0): void {
    this.viewport.top = { block, row: row - LEAD_ROWS };
  }

  private goTo(block: number): void {
    this.viewport.top = { block, row: 0 };
  }

  private goToEnd(): void {
    this.viewport.top = undefined;
  }

  /** Picks the next block that can fold or, with none that way, the nearest the other way. */
  private pick(step: 1 | -1): void {
    const { viewport } = this;
    const from = this.picked ?? this.beforeFirstPick(step);
    const back = step === 1 ? -1 : 1;
    const found =
      viewport.nextOf(step, from, canFold) ?? viewport.nextOf(back, from + step, canFold);

    this.picked = found?.block;
    if (found) this.reveal(found.block);
  }

  /** Where to step from while nothing is picked, so as to come first to what is in view. */
  private beforeFirstPick(step: 1 | -1): number {
    const isAtEnd = !this.viewport.top;
    if (isAtEnd && step === -1) return this.transcript.length;
    return this.viewport.first.block - step;
  }

  private fold(): void {
    if (this.picked === undefined) this.pick(1);
    if (this.picked === undefined) return;

    this.toggle(this.picked);
    this.reveal(this.picked);
  }

  private toggle(block: number): void {
    const { toggled } = this.viewport;
    if (toggled.has(block)) toggled.delete(block);
    else toggled.add(block);
  }

  private foldAll(): void {
    const { top, toggled } = this.viewport;
    if (top) this.goTo(top.block);

    this.isExpanded = !this.isExpanded;
    toggled.clear();
  }
}

/** The index of a block, once for each of its lines that holds the text. */
function findMatches(transcript: Transcript, wanted: string): number[] {
  if (!wanted) return [];

  const matches: number[] = [];
  for (let index = 0; index < transcript.length; index++) {
    const text = searchText(transcript.at(index) as Block).toLowerCase();
    for (const line of text.split("\n")) {
      if (line.includes(wanted)) matches.push(index);
    }
  }
  return matches;
}

function startsParagraph(row: ViewRow, above: ViewRow | undefined): boolean {
  const followsText = above?.block === row.block && above.text !== "";
  return row.text !== "" && !followsText;
}

/** A row that holds a match loses its own styles. */
function withMatches(row: string, wanted: string): string {
  if (!wanted) return row;

  const plain = unstyled(row);
  if (!plain.toLowerCase().includes(wanted)) return row;

  const escaped = wanted.replace(/[^\w\s\u0080-\uffff]/g, "\\$&");
  const pattern = new RegExp(escaped, "gi");
  return plain.replace(pattern, (found) => theme.inverse(theme.fg("warning", found)));
}
