import { theme } from "../../../components/theme.ts";
import type {
  Component,
  ExtensionUIContext,
  FooterData,
  InputListener,
} from "../../../extensions/ui-types.ts";
import { keybindings } from "../../../terminal/keybindings.ts";
import { oneLine, styledOnly, wrap } from "../../../terminal/text.ts";
import type { App } from "../app.ts";

const WIDGET_ROWS = 10;

/** `ctx.ui` in the terminal. `reset` takes away all that extensions have put on the screen. */
export function createExtensionUi(app: App): { ui: ExtensionUIContext; reset(): void } {
  const { display, questions, dock, working, composer, themes } = app;
  const { tui, transcript } = display;
  const listeners = new Set<InputListener>();
  const footerData: FooterData = {
    getGitBranch: () => dock.branch ?? null,
    getExtensionStatuses: () => dock.statuses,
    getAvailableProviderCount: () =>
      new Set(app.session.modelRuntime.getAvailable().map(({ provider }) => provider)).size,
    // The footer is drawn again on a change whether or not anyone listens.
    onBranchChange: () => () => {},
  };
  const redrawn =
    <Arguments extends unknown[]>(change: (...args: Arguments) => unknown) =>
    (...args: Arguments): void => {
      change(...args);
      display.drawSoon();
    };
  const lines = (texts: string[]): Component => ({
    render: (width) =>
      texts
        .flatMap((text) => wrap(styledOnly(text), width - 2))
        .slice(0, WIDGET_ROWS)
        .map((row) => `  ${row}`),
  });

  const ui: ExtensionUIContext = {
    theme,
    select: questions.select.bind(questions),
    confirm: questions.confirm.bind(questions),
    input: questions.input.bind(questions),
    editor: questions.editor.bind(questions),
    notify: (text, level = "info", format) =>
      display.add({ kind: "note", level, format, text: format ? text : styledOnly(text) }),
    custom(factory, { overlay, overlayOptions, onHandle } = {}) {
      const float = (component: Component & { width?: number }): (() => void) => {
        const handle = display.overlays.show(
          component,
          overlayOptions ?? { width: component.width },
        );
        onHandle?.(handle);
        return handle.hide;
      };
      return questions.ask(
        (done) => factory(tui, theme, keybindings, done),
        {},
        overlay ? float : undefined,
      );
    },
    setTitle: (title) => display.terminal.write(`\x1b]0;${oneLine(title)}\x07`),
    setStatus: redrawn((key, text) =>
      text ? dock.statuses.set(key, text) : dock.statuses.delete(key),
    ),
    setWidget: redrawn<Parameters<ExtensionUIContext["setWidget"]>>(
      (key, content, { placement = "aboveEditor" } = {}) => {
        dock.widgets.get(key)?.component.dispose?.();
        if (content)
          dock.widgets.set(key, {
            placement,
            component: Array.isArray(content) ? lines(content) : content(tui, theme),
          });
        else dock.widgets.delete(key);
      },
    ),
    setHeader: redrawn((factory) => {
      app.header?.dispose?.();
      app.header = factory?.(tui, theme);
      transcript.painter.forget();
    }),
    setFooter: redrawn((factory) => {
      dock.footer?.dispose?.();
      dock.footer = factory?.(tui, theme, footerData);
    }),
    setEditorComponent: redrawn((factory) => composer.useEditor(factory)),
    getEditorComponent: () => composer.factory,
    addAutocompleteProvider: (wrapper) => composer.wrapCompleter(wrapper),
    setEditorText: redrawn((text) => composer.editor.setText(text)),
    getEditorText: () => composer.draft,
    pasteToEditor: redrawn((text) => composer.paste(text)),
    onTerminalInput(listener) {
      listeners.add(listener);
      display.listeners.add(listener);
      return () => void display.listeners.delete(listener);
    },
    setWorkingMessage: redrawn((message) => Object.assign(working.custom, { message })),
    setWorkingVisible: redrawn((isVisible) =>
      Object.assign(working.custom, { isHidden: !isVisible }),
    ),
    setWorkingIndicator: redrawn((indicator) => Object.assign(working.custom, { indicator })),
    setHiddenThinkingLabel: redrawn((label) => {
      transcript.painter.hiddenThinkingLabel = label ?? "Thinking…";
      transcript.painter.forget();
    }),
    getAllThemes: () => themes.all(),
    getTheme: (name) => themes.get(name),
    setTheme(wanted) {
      const error = themes.use(wanted);
      return { success: !error, error };
    },
    getToolsExpanded: () => transcript.isExpanded,
    setToolsExpanded: redrawn((isExpanded) => Object.assign(transcript, { isExpanded })),
  };

  function reset(): void {
    for (const key of dock.widgets.keys()) ui.setWidget(key, undefined);
    for (const listener of listeners) display.listeners.delete(listener);
    listeners.clear();
    dock.statuses.clear();
    working.custom = {};
    ui.setHeader(undefined);
    ui.setFooter(undefined);
    ui.setHiddenThinkingLabel();
  }
  return { ui, reset };
}
