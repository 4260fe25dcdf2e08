import { keybindings } from "../../terminal/keybindings.ts";
import { parseKey } from "../../terminal/keys.ts";
import { truncateToWidth, unstyled, visibleWidth } from "../../terminal/text.ts";
import { Input } from "../editor/input.tsx";
import { hintRowsOf } from "../panel.tsx";
import { accent, theme } from "../theme.ts";
import { type Block, searchText } from "./blocks.ts";
import type { Transcript } from "./transcript.ts";
import { Viewport } from "./viewport.ts";

const HINTS = ["q close", "/ search", "tab pick", "enter fold", "e fold all", "g G ends"];

const canFold = ({ kind }: Block): boolean => /tool|shell|summary|thinking|custom/.test(kind);

/** The whole transcript on a screen of its own, with search and folding. */
export class Viewer {
  private isExpanded = true;
  private readonly viewport: Viewport;
  private readonly query = new Input({ prompt: "/" });
  private isTyping = false;
  /** The block of each match, in order. */
  private matches: number[] = [];
  private match = 0;
  private picked: number | undefined;

  constructor(
    private readonly transcript: Transcript,
    private readonly close: () => void,
  ) {
    this.viewport = new Viewport(transcript, () => this.isExpanded);
  }

  render(width: number, height: number): string[] {
    const wanted = this.query.getValue().toLowerCase();
    const rows = this.viewport.view(width, height - 1).map(({ text, block }, at, all) => {
      const plain = unstyled(text);
      const isHead =
        block === this.picked && text && !(all[at - 1]?.block === block && all[at - 1]?.text);
      if (isHead) return theme.inverse(plain);
      return wanted && plain.toLowerCase().includes(wanted) ? highlighted(plain, wanted) : text;
    });
    const count =
      wanted && (this.matches.length > 0 ? `${this.match + 1}/${this.matches.length}` : "no match");
    const place = this.viewport.top
      ? `${Math.floor((100 * this.viewport.top.block) / this.transcript.length)}%`
      : "end";
    const right = accent(` ${count ? `${count} · ` : ""}${place}`);
    const room = width - visibleWidth(right);
    const [hints = ""] = hintRowsOf(wanted ? ["n N next, previous", ...HINTS] : HINTS, room, 1);
    return [
      ...rows,
      truncateToWidth(this.isTyping ? (this.query.render(room)[0] ?? "") : hints, room, "…", true) +
        right,
    ];
  }

  startSearch(): void {
    this.isTyping = true;
    this.query.setValue("");
  }

  handleInput(data: string): void {
    if (this.isTyping) return this.type(data);
    if (this.viewport.handleInput(data)) return;
    const keys: Record<string, () => unknown> = {
      ...{ q: this.close, escape: this.close, "ctrl+c": this.close },
      ...{
        up: () => this.viewport.scroll(-1),
        k: () => this.viewport.scroll(-1),
        down: () => this.viewport.scroll(1),
        j: () => this.viewport.scroll(1),
      },
      ...{
        space: () => this.viewport.handleInput("\x1b[6~"),
        b: () => this.viewport.handleInput("\x1b[5~"),
      },
      ...{
        g: () => this.goTo(0),
        home: () => this.goTo(0),
        "shift+g": () => this.goTo(undefined),
        end: () => this.goTo(undefined),
      },
      ...{
        "/": () => this.startSearch(),
        n: () => this.showMatch(this.match + 1),
        "shift+n": () => this.showMatch(this.match - 1),
      },
      ...{
        tab: () => this.pick(1),
        "shift+tab": () => this.pick(-1),
        enter: () => this.fold(),
        e: () => this.foldAll(),
      },
    };
    const bound = keybindings.lookUp(data, {
      "app.tools.expand": this.close,
      "tui.altScreen.search": () => this.startSearch(),
      "tui.altScreen.searchPrevious": () => this.showMatch(this.match - 1),
    });
    (bound ?? keys[parseKey(data) ?? ""])?.();
  }

  private type(data: string): void {
    const isDone = keybindings.matches(data, "tui.altScreen.searchNext");
    if (
      isDone ||
      keybindings.matches(data, "tui.altScreen.searchClose") ||
      parseKey(data) === "ctrl+c"
    ) {
      this.isTyping = false;
      if (!isDone) this.query.setValue("");
      return;
    }
    this.query.handleInput(data);
    const wanted = this.query.getValue().toLowerCase();
    const { block: here } = this.viewport.first;
    this.matches = Array.from({ length: wanted ? this.transcript.length : 0 }, (_, index) => {
      const lines = searchText(this.transcript.at(index) as Block)
        .toLowerCase()
        .split("\n");
      return lines.flatMap((line) => (line.includes(wanted) ? [index] : []));
    }).flat();
    this.showMatch(this.matches.findIndex((index) => index >= here));
  }

  private showMatch(position: number): void {
    const { matches, viewport } = this;
    this.match = (position + matches.length) % matches.length || 0;
    const block = matches[this.match];
    if (block === undefined) return;
    if (!viewport.expands(block)) this.toggle(block);
    const wanted = this.query.getValue().toLowerCase();
    const hits = viewport
      .rowsOf(block)
      .flatMap((row, at) => (unstyled(row).toLowerCase().includes(wanted) ? [at] : []));
    viewport.top = {
      block,
      row: (hits[this.match - matches.indexOf(block)] ?? hits.at(-1) ?? 0) - 2,
    };
  }

  private goTo(block: number | undefined): void {
    this.viewport.top = block === undefined ? undefined : { block, row: 0 };
  }

  private pick(step: 1 | -1): void {
    const { viewport } = this;
    const from =
      this.picked ??
      (viewport.top
        ? viewport.top.block - step
        : step > 0
          ? viewport.first.block - 1
          : this.transcript.length);
    this.picked = (
      viewport.nextOf(step, from, canFold) ??
      viewport.nextOf(step > 0 ? -1 : 1, from + step, canFold)
    )?.block;
    if (this.picked !== undefined) viewport.top = { block: this.picked, row: -2 };
  }

  private fold(): void {
    if (this.picked === undefined) this.pick(1);
    if (this.picked === undefined) return;
    this.toggle(this.picked);
    this.viewport.top = { block: this.picked, row: -2 };
  }

  private toggle(block: number): void {
    if (!this.viewport.toggled.delete(block)) this.viewport.toggled.add(block);
  }

  private foldAll(): void {
    this.goTo(this.viewport.top?.block);
    this.isExpanded = !this.isExpanded;
    this.viewport.toggled.clear();
  }
}

function highlighted(plain: string, wanted: string): string {
  const pattern = new RegExp(wanted.replace(/[^\w\s\u0080-\uffff]/g, "\\$&"), "gi");
  return plain.replace(pattern, (found) => theme.inverse(theme.fg("warning", found)));
}
