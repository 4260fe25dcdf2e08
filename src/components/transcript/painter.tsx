import type { ReactElement } from "react";
import { textOf } from "../../protocol/messages.ts";
import { MarkdownStream } from "../markdown/markdown.ts";
import { renderRows } from "../render.tsx";
import { theme } from "../theme.ts";
import { type Block, isFinished, isProse, type ProseBlock } from "./blocks.ts";
import { Aside, AssistantMessage, Note, styledProse, UserMessage } from "./messages.tsx";
import { type Layout, ShellCommand, ToolCall } from "./tool-call.tsx";

/** Ink's cost grows with the area that it lays out at once. */
const ROWS_AT_ONCE = 200;

/** One reply or one stretch of thinking, drawn as it streams. */
export class ProsePainter {
  private readonly stream = new MarkdownStream();

  /** The rows that have settled since the last call. */
  advance(block: ProseBlock, width: number): string[] {
    const rows = this.stream.advance(block.text, isFinished(block), width - 2);
    return isFinished(block) ? laidOut(rows, block, width) : indented(rows, block);
  }

  /** The rows that may still change. */
  preview(block: ProseBlock, width: number, limit: number): string[] {
    return indented(this.stream.preview(block.text, width - 2).slice(-limit), block);
  }
}

/** What `laidOut` shows, for rows that come with every frame. There, Ink's layout was a quarter of the CPU. */
function indented(rows: string[], { kind }: ProseBlock): string[] {
  return styledProse(rows, kind === "thinking").map((row) => row && `  ${row}`);
}

function laidOut(rows: string[], { kind }: ProseBlock, width: number): string[] {
  return Array.from({ length: Math.ceil(rows.length / ROWS_AT_ONCE) }, (_, at) => {
    const some = rows.slice(at * ROWS_AT_ONCE, (at + 1) * ROWS_AT_ONCE);
    return renderRows(<AssistantMessage rows={some} isThinking={kind === "thinking"} />, width);
  }).flat();
}

/** Turns blocks into rows, each once for a given look, and only when it is to be shown. */
export class Painter {
  cwd = process.cwd();
  hidesThinking = false;
  hiddenThinkingLabel = "Thinking…";
  /** Lets an extension draw a block instead. */
  custom: (block: Block, layout: Layout) => readonly string[] | undefined = () => undefined;
  private cache = new WeakMap<Block, { look: string; rows: readonly string[] }>();
  private readonly startedAt = new Map<string, number>();

  /** Call it when something other than a block itself would draw it differently. */
  forget(block?: Block): void {
    if (block) this.cache.delete(block);
    else this.cache = new WeakMap();
  }

  /** Whether a block's rows come from a `ProsePainter`. */
  streams(block: Block | undefined, isExpanded = false): block is ProseBlock {
    return isProse(block) && (block.kind === "text" || isExpanded || !this.hidesThinking);
  }

  rows(block: Block, width: number, isExpanded: boolean): readonly string[] {
    const layout = { width, isExpanded, cwd: this.cwd, elapsedMs: this.elapsed(block) };
    const look = `${width} ${isExpanded} ${theme.version} ${layout.elapsedMs}`;
    const known = this.cache.get(block);
    const rows =
      known?.look === look ? known.rows : (this.custom(block, layout) ?? this.draw(block, layout));
    this.cache.set(block, { look, rows });
    return rows;
  }

  private elapsed(block: Block): number | undefined {
    const key = block.kind === "tool" ? block.id : block.kind;
    const isRunning =
      block.kind === "tool" ? block.stage === "running" : block.kind === "shell" && block.isRunning;
    if (!isRunning) return void this.startedAt.delete(key);
    if (!this.startedAt.has(key)) this.startedAt.set(key, Date.now());
    return Math.floor((Date.now() - (this.startedAt.get(key) ?? 0)) / 1000) * 1000;
  }

  private draw(block: Block, layout: Layout): readonly string[] {
    const { width, isExpanded } = layout;
    const rowsOf = (element: ReactElement): string[] => renderRows(element, width);
    switch (block.kind) {
      case "text":
      case "thinking": {
        if (!block.text.trim()) return [];
        const text = this.streams(block, isExpanded) ? block.text : this.hiddenThinkingLabel;
        return new ProsePainter().advance({ kind: block.kind, text }, width);
      }
      case "user":
        return rowsOf(<UserMessage text={block.text} images={block.images} layout={layout} />);
      case "tool":
        return rowsOf(<ToolCall block={block} layout={layout} />);
      case "shell":
        return rowsOf(<ShellCommand block={block} layout={layout} />);
      case "note": {
        // An address on a line of its own is left for the terminal to wrap, so that it can be clicked and copied.
        const [, text = block.text, address] =
          (!block.format && /^(.*)\n(https?:\/\/\S+)$/s.exec(block.text)) || [];
        return [
          ...rowsOf(<Note note={{ ...block, text }} width={width} />),
          ...(address ? [address] : []),
        ];
      }
      case "summary":
        return rowsOf(
          <Aside title={block.title} text={block.text} isFolded={!isExpanded} width={width} />,
        );
      case "custom":
        return rowsOf(
          <Aside
            title={block.message.customType}
            text={textOf(block.message.content, "\n")}
            isFolded={false}
            width={width}
          />,
        );
      case "banner":
        return block.rows(width);
      case "entry":
        return [];
    }
  }
}

/** A blank row comes before each block, except within a run of notes or of one-row calls. */
export function needsGap(
  previous: { block: Block; height: number } | undefined,
  block: Block,
): boolean {
  if (previous?.block.kind !== block.kind) return true;
  return block.kind === "note"
    ? Boolean(block.format || (previous.block as typeof block).format)
    : block.kind !== "tool" || previous.height > 1;
}
