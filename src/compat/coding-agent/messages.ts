// Parts of a conversation, for packages that show one of their own, drawn as the transcript is.
import type { Block, ToolBlock } from "../../components/transcript/blocks.ts";
import { Painter } from "../../components/transcript/painter.tsx";
import type { ToolRenderers } from "../../extensions/types.ts";
import type { Component, TUI } from "../../extensions/ui-types.ts";
import { toolPainter } from "../../modes/interactive/extensions/renderers.tsx";
import type { AssistantMessage } from "../../protocol/messages.ts";
import type { ToolResult } from "../../protocol/tool.ts";

class Blocks implements Component {
  protected readonly painter = new Painter();
  private isExpanded = false;

  constructor(protected blocks: Block[] = []) {}

  setExpanded(isExpanded: boolean): void {
    this.isExpanded = isExpanded;
  }

  invalidate(): void {
    this.painter.forget();
  }

  render(width: number): string[] {
    return this.blocks.flatMap((block) => {
      const rows = this.painter.rows(block, width, this.isExpanded);
      return rows.length > 0 ? ["", ...rows] : [];
    });
  }
}

export class UserMessageComponent extends Blocks {
  constructor(text: string) {
    super([{ kind: "user", text, images: [] }]);
  }
}

export class AssistantMessageComponent extends Blocks {
  constructor(message?: AssistantMessage, hidesThinking = false) {
    super();
    this.setHideThinkingBlock(hidesThinking);
    if (message) this.updateContent(message);
  }

  setHideThinkingBlock(hidesThinking: boolean): void {
    this.painter.hidesThinking = hidesThinking;
    this.invalidate();
  }

  setHiddenThinkingLabel(label: string): void {
    this.painter.hiddenThinkingLabel = label;
    this.invalidate();
  }

  updateContent({ content }: AssistantMessage): void {
    this.blocks = content.flatMap((part): Block[] => {
      if (part.type === "text") return [{ kind: "text", text: part.text }];
      return part.type === "thinking" ? [{ kind: "thinking", text: part.thinking }] : [];
    });
  }
}

export class ToolExecutionComponent extends Blocks {
  private call: ToolBlock;

  constructor(
    name: string,
    id: string,
    args: ToolBlock["args"],
    _options: unknown,
    renderers: ToolRenderers | undefined,
    tui: TUI,
    cwd = process.cwd(),
  ) {
    super();
    this.call = { kind: "tool", id, name, args, stage: "waiting" };
    this.blocks = [this.call];

    const redraw = (): void => {
      this.invalidate();
      tui.requestRender();
    };
    const draw = toolPainter(() => renderers, redraw);
    this.painter.cwd = cwd;
    this.painter.custom = (_, layout) => draw(this.call, layout);
  }

  updateArgs(args: ToolBlock["args"]): void {
    this.change({ args });
  }

  /** A call is always drawn as if its arguments were complete. */
  setArgsComplete(): void {}

  markExecutionStarted(): void {
    this.change({ stage: "running" });
  }

  updateResult(result: ToolResult & { isError?: boolean }, isPartial = false): void {
    this.change({ result, isError: result.isError, stage: isPartial ? "running" : "done" });
  }

  private change(changes: Partial<ToolBlock>): void {
    this.call = { ...this.call, ...changes };
    this.blocks = [this.call];
  }
}
