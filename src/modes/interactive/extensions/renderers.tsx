import { outputMargin } from "../../../components/look.ts";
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
import { drawingFor } from "./drawing.ts";

/** What a call's renderers keep between one drawing and the next. */
interface Memory {
  state: Record<string, unknown>;
  call?: Component;
  result?: Component;
}

const GUTTER_WIDTH = 2;
const KEY_HINTS: KeyHints = {
  keyText,
  keyHint: (action, description) => muted(`${keyText(action)} ${description}`),
};

/** Each resolver may ask the next one, and after the last comes the tool's own definition. */
function renderersOf(extensions: readonly Extension[], name: string): ToolRenderers | undefined {
  const resolvers = extensions.flatMap(({ toolRenderers }) => toolRenderers);

  function resolveFrom(index: number): ToolRenderers | undefined {
    const resolve = resolvers[index];
    if (resolve) return resolve(name, () => resolveFrom(index + 1));

    const owner = extensions.find(({ tools }) => tools.has(name));
    return owner?.tools.get(name) as ToolRenderers | undefined;
  }
  return resolveFrom(0);
}

/** What the first extension with a renderer for it makes of a custom message or entry. */
function componentOf(
  extensions: readonly Extension[],
  block: Block,
  layout: Layout,
): Component | undefined {
  const options = {
    ...KEY_HINTS,
    ...drawingFor(layout),
    expanded: layout.isExpanded,
    outputPad: outputMargin().length,
  };
  for (const { messageRenderers, entryRenderers } of extensions) {
    if (block.kind === "custom") {
      const render = messageRenderers.get(block.message.customType);
      if (render) return render(block.message, options, theme);
    }
    if (block.kind === "entry") {
      const render = entryRenderers.get(block.entry.customType);
      if (render) return render(block.entry, options, theme);
    }
  }
  return undefined;
}

function ownRows(block: ToolBlock, { call, result }: Memory, width: number): string[] {
  const callRows = call ? hostedRows(call, width) : [theme.bold(oneLine(block.name))];
  if (!result) return callRows;
  return [...callRows, ...hostedRows(result, width)];
}

/** What the extension has drawn, beside the call's mark unless it draws its own shell. */
function shellRows(
  block: ToolBlock,
  memory: Memory,
  { renderShell }: ToolRenderers,
  width: number,
): string[] {
  if (renderShell === "self") return ownRows(block, memory, width);

  const marked = (
    <Gutter mark={callMark(block)}>
      <Rows rows={ownRows(block, memory, width - GUTTER_WIDTH)} />
    </Gutter>
  );
  return renderRows(marked, width);
}

/** A result as pink draws it, without the row of the call. */
function usualResultRows(block: ToolBlock, layout: Layout): string[] {
  const nameless = { ...block, name: "", args: {} };
  return renderRows(<ToolCall block={nameless} layout={layout} />, layout.width).slice(1);
}

/** Draws calls with their renderers. `redraw` hears when one of those has more to show. */
export function toolPainter(
  renderersFor: (name: string) => ToolRenderers | undefined,
  redraw: (block: ToolBlock) => void,
): (block: ToolBlock, layout: Layout) => string[] | undefined {
  const memories = new Map<string, Memory>();

  function contextOf(
    block: ToolBlock,
    layout: Layout,
    state: Memory["state"],
    lastComponent: Component | undefined,
  ): ToolRenderContext {
    return {
      ...KEY_HINTS,
      ...drawingFor(layout),
      toolCallId: block.id,
      args: block.args,
      cwd: layout.cwd,
      state,
      lastComponent,
      expanded: layout.isExpanded,
      argsComplete: true,
      executionStarted: block.stage !== "waiting",
      isPartial: block.stage !== "done",
      isError: block.isError ?? false,
      durationMs: block.durationMs,
      invalidate: () => redraw(block),
    };
  }

  /** Has the renderers make the components for a call as it is now. */
  function render(block: ToolBlock, layout: Layout, renderers: ToolRenderers): Memory {
    const memory = memories.get(block.id) ?? { state: {} };
    memories.set(block.id, memory);

    const callContext = contextOf(block, layout, memory.state, memory.call);
    memory.call = renderers.renderCall?.(block.args, theme, callContext);

    if (block.result) {
      const context = contextOf(block, layout, memory.state, memory.result);
      const options = { expanded: context.expanded, isPartial: context.isPartial };
      memory.result = renderers.renderResult?.(block.result, options, theme, context);
    } else {
      memory.result = undefined;
    }
    return memory;
  }

  return (block, layout) => {
    const renderers = renderersFor(block.name);
    const hasRenderer = renderers?.renderCall || renderers?.renderResult;
    if (block.draft || !hasRenderer) return undefined;

    const memory = render(block, layout, renderers);
    const rows = shellRows(block, memory, renderers, layout.width);
    if (memory.result) return rows;
    return [...rows, ...usualResultRows(block, layout)];
  };
}

/**
 * Lets extensions draw their own tools, messages and entries. One that throws gets the usual look.
 */
export function extensionPainter(
  extensions: readonly Extension[],
  display: Display,
): (block: Block, layout: Layout) => readonly string[] | undefined {
  function redraw(block: Block): void {
    display.transcript.painter.forget(block);
    display.drawSoon();
  }
  const toolRows = toolPainter((name) => renderersOf(extensions, name), redraw);

  return (block, layout) => {
    try {
      if (block.kind === "tool") return toolRows(block, layout);
      const component = componentOf(extensions, block, layout);
      return component && hostedRows(component, layout.width);
    } catch {
      return undefined;
    }
  };
}
