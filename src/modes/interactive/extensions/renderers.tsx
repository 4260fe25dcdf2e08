import { Gutter, Rows, renderRows } from "../../../components/render.tsx";
import { muted, theme } from "../../../components/theme.ts";
import type { Block, ToolBlock } from "../../../components/transcript/blocks.ts";
import { callMark, type Layout, ToolCall } from "../../../components/transcript/tool-call.tsx";
import type {
  Extension,
  KeyHints,
  ToolRenderContext,
  ToolRenderers,
} from "../../../extensions/types.ts";
import type { Component } from "../../../extensions/ui-types.ts";
import { keyText } from "../../../terminal/keybindings.ts";
import { oneLine } from "../../../terminal/text.ts";
import type { Display } from "../screen/display.ts";
import { hostedRows } from "../screen/hosting.ts";

const KEY_HINTS: KeyHints = {
  keyText,
  keyHint: (action, description) => muted(`${keyText(action)} ${description}`),
};

/** What a call's renderers keep between one drawing and the next. */
type Memory = { state: Record<string, unknown>; call?: Component; result?: Component };

/** Lets extensions draw their own tools, messages and entries. One that throws gets the usual look. */
export function extensionPainter(
  extensions: readonly Extension[],
  display: Display,
): (block: Block, layout: Layout) => readonly string[] | undefined {
  const memories = new Map<string, Memory>();

  function renderersOf(name: string): ToolRenderers | undefined {
    const own = () =>
      extensions.find(({ tools }) => tools.has(name))?.tools.get(name) as ToolRenderers | undefined;
    return extensions
      .flatMap(({ toolRenderers }) => toolRenderers)
      .reduceRight<typeof own>((next, resolve) => () => resolve(name, next), own)();
  }

  function toolRows(block: ToolBlock, layout: Layout): string[] | undefined {
    const renderers = renderersOf(block.name);
    if (block.draft || !(renderers?.renderCall || renderers?.renderResult)) return undefined;
    const { id, args, stage, result, isError = false, durationMs } = block;
    const memory = memories.get(id) ?? { state: {} };
    memories.set(id, memory);
    const options = { expanded: layout.isExpanded, isPartial: stage !== "done" };
    const context = (lastComponent: Component | undefined): ToolRenderContext => ({
      ...{
        ...KEY_HINTS,
        ...options,
        args,
        isError,
        durationMs,
        lastComponent,
        toolCallId: id,
        cwd: layout.cwd,
      },
      ...{ state: memory.state, executionStarted: stage !== "waiting", argsComplete: true },
      invalidate() {
        display.transcript.painter.forget(block);
        display.drawSoon();
      },
    });
    memory.call = renderers.renderCall?.(args, theme, context(memory.call));
    memory.result =
      result && renderers.renderResult?.(result, options, theme, context(memory.result));
    const width = renderers.renderShell === "self" ? layout.width : layout.width - 2;
    const rows = [
      ...(memory.call ? hostedRows(memory.call, width) : [theme.bold(oneLine(block.name))]),
      ...(memory.result ? hostedRows(memory.result, width) : []),
    ];
    const usualResult = memory.result
      ? []
      : renderRows(
          <ToolCall block={{ ...block, name: "", args: {} }} layout={layout} />,
          layout.width,
        ).slice(1);
    if (renderers.renderShell === "self") return [...rows, ...usualResult];
    const call = (
      <Gutter mark={callMark(block)}>
        <Rows rows={rows} />
      </Gutter>
    );
    return [...renderRows(call, layout.width), ...usualResult];
  }

  function componentOf(block: Block, { isExpanded: expanded }: Layout): Component | undefined {
    const options = { ...KEY_HINTS, expanded, outputPad: 2 };
    for (const { messageRenderers, entryRenderers } of extensions) {
      if (block.kind === "custom" && messageRenderers.has(block.message.customType))
        return messageRenderers.get(block.message.customType)?.(block.message, options, theme);
      if (block.kind === "entry" && entryRenderers.has(block.entry.customType))
        return entryRenderers.get(block.entry.customType)?.(block.entry, options, theme);
    }
    return undefined;
  }

  return (block, layout) => {
    try {
      if (block.kind === "tool") return toolRows(block, layout);
      const component = componentOf(block, layout);
      return component && hostedRows(component, layout.width);
    } catch {
      return undefined;
    }
  };
}
