import type { ReactElement } from "react";
import { imagesOf, textOf } from "../../protocol/messages.ts";
import { fitted } from "../../terminal/text.ts";
import { imageRows } from "../image.ts";
import { outputMargin } from "../look.ts";
import { MarkdownStream } from "../markdown/markdown.ts";
import { renderRows } from "../render.tsx";
import { theme } from "../theme.ts";
import { type Block, isFinished, isProse, type NoteBlock, type ProseBlock } from "./blocks.ts";
import type { Layout } from "./call.tsx";
import { Aside, Note, styledProse, UserMessage } from "./messages.tsx";
import { ShellCommand } from "./shell-call.tsx";
import { ToolCall } from "./tool-call.tsx";

const ENDS_IN_ADDRESS = /^(.*)\n(https?:\/\/\S+)$/s;

/** One reply or one stretch of thinking, drawn as it streams. */
export class ProsePainter {
  private readonly stream = new MarkdownStream();

  /** The rows that have settled since the last call. A line of code is left too long to fit. */
  advance(block: ProseBlock, width: number): string[] {
    return indented(this.stream.advance(block.text, isFinished(block), width - 2), block);
  }

  /** The rows that may still change. */
  preview(block: ProseBlock, width: number, limit: number): string[] {
    const rows = this.stream.preview(block.text, width - 2);
    return indented(rows.slice(-limit), block).flatMap((row) => fitted(row, width));
  }
}

/** The rows fit already. Ink's layout, for a margin, was a quarter of the CPU. */
function indented(rows: string[], { kind }: ProseBlock): string[] {
  const margin = outputMargin();
  return styledProse(rows, kind === "thinking").map((row) => (row ? margin + row : ""));
}

/** Turns blocks into rows, each once for a given look, and only when it is to be shown. */
export class Painter {
  cwd = process.cwd();
  hidesThinking = false;
  hiddenThinkingLabel = "Thinking…";
  /** Lets an extension draw a block instead. */
  custom: (block: Block, layout: Layout) => readonly string[] | undefined = () => undefined;
  /** Lets extensions rewrite a block's Markdown. Prose is then drawn whole with each change. */
  rewrite: ((block: Block, width: number) => Block) | undefined;
  private cache = new WeakMap<Block, { look: string; rows: readonly string[] }>();
  /** When each running call, or the user's command, was first drawn. */
  private readonly startedAt = new Map<string, number>();

  /** Call it when something other than a block itself would draw it differently. */
  forget(block?: Block): void {
    if (block) this.cache.delete(block);
    else this.cache = new WeakMap();
  }

  /** Whether a block's rows come from a `ProsePainter`. */
  streams(block: Block | undefined, isExpanded = false): block is ProseBlock {
    return isProse(block) && !this.rewrite && this.shows(block, isExpanded);
  }

  private shows(block: ProseBlock, isExpanded: boolean): boolean {
    return block.kind === "text" || isExpanded || !this.hidesThinking;
  }

  rows(block: Block, width: number, isExpanded: boolean): readonly string[] {
    const elapsedMs = this.elapsed(block);
    const look = `${width} ${isExpanded} ${theme.version} ${elapsedMs}`;
    const known = this.cache.get(block);
    if (known?.look === look) return known.rows;

    const layout = { width, isExpanded, cwd: this.cwd, elapsedMs };
    const rows =
      this.custom(block, layout) ?? this.draw(this.rewrite?.(block, width) ?? block, layout);
    this.cache.set(block, { look, rows });
    return rows;
  }

  /** Rounded down to a second, so that a running call is drawn again only that often. */
  private elapsed(block: Block): number | undefined {
    const key = block.kind === "tool" ? block.id : block.kind;
    if (!isRunning(block)) {
      this.startedAt.delete(key);
      return undefined;
    }

    const now = Date.now();
    const startedAt = this.startedAt.get(key) ?? now;
    this.startedAt.set(key, startedAt);
    return Math.floor((now - startedAt) / 1000) * 1000;
  }

  private draw(block: Block, layout: Layout): readonly string[] {
    const { width, isExpanded } = layout;
    const rowsOf = (element: ReactElement): string[] => renderRows(element, width);

    switch (block.kind) {
      case "text":
      case "thinking":
        return this.drawProse(block, layout);
      case "user":
        return [
          ...rowsOf(<UserMessage text={block.text} layout={layout} />),
          ...imageRows(block.images, width),
        ];
      case "tool": {
        const images = imageRows(imagesOf(block.result?.content ?? []), width);
        return [...rowsOf(<ToolCall block={block} layout={layout} />), ...images];
      }
      case "shell":
        return rowsOf(<ShellCommand block={block} layout={layout} />);
      case "note":
        return drawNote(block, width);
      case "summary": {
        const { title, text } = block;
        return rowsOf(<Aside title={title} text={text} isFolded={!isExpanded} width={width} />);
      }
      case "custom": {
        const title = block.message.customType;
        const text = textOf(block.message.content, "\n");
        return rowsOf(<Aside title={title} text={text} isFolded={false} width={width} />);
      }
      case "banner":
        return block.rows(width);
      case "entry":
        return [];
    }
  }

  private drawProse(block: ProseBlock, { width, isExpanded }: Layout): string[] {
    const { kind, text } = block;
    if (!text.trim()) return [];

    const shown = this.shows(block, isExpanded) ? text : this.hiddenThinkingLabel;
    return new ProsePainter().advance({ kind, text: shown }, width);
  }
}

function isRunning(block: Block): boolean {
  if (block.kind === "tool") return block.stage === "running";
  return block.kind === "shell" && block.isRunning === true;
}

/**
 * An address on a line of its own is left for the terminal to wrap, so that it can be clicked and
 * copied.
 */
function drawNote(note: NoteBlock, width: number): string[] {
  const match = note.format ? null : ENDS_IN_ADDRESS.exec(note.text);
  const [, text = note.text, address] = match ?? [];

  const rows = renderRows(<Note note={{ ...note, text }} width={width} />, width);
  if (address) rows.push(address);
  return rows;
}

export interface DrawnBlock {
  block: Block;
  height: number;
}

/** A blank row comes before each block, except within a run of notes or of one-row calls. */
export function needsGap(previous: DrawnBlock | undefined, block: Block): boolean {
  if (!previous) return true;

  const before = previous.block;
  if (before.kind === "tool" && block.kind === "tool") return previous.height > 1;
  if (before.kind === "note" && block.kind === "note")
    return Boolean(before.format || block.format);
  return true;
}
