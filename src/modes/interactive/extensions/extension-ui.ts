import { theme } from "../../../components/theme.ts";
import type {
  Component,
  CustomOptions,
  ExtensionUIContext,
  FooterData,
  InputListener,
} from "../../../extensions/ui-types.ts";
import { keybindings } from "../../../terminal/keybindings.ts";
import { styledOnly, wrap } from "../../../terminal/text.ts";
import type { Connection } from "../connection.ts";
import type { Composer } from "../input/composer.ts";
import type { Conversation } from "../screen/conversation.ts";
import type { Display } from "../screen/display.ts";
import type { Dock } from "../screen/dock.tsx";
import type { Questions } from "../screen/questions.ts";
import type { Themes } from "../screen/themes.ts";
import type { Working } from "../screen/working.tsx";

/** What extensions may change. Each group of calls below takes only its own. */
interface UiParts {
  connection: Connection;
  display: Display;
  conversation: Conversation;
  questions: Questions;
  working: Working;
  dock: Dock;
  themes: Themes;
  composer: Composer;
}

export interface ExtensionUi {
  /** `ctx.ui` in the terminal. */
  ui: ExtensionUIContext;
  /** Takes away all that extensions have put on the screen. */
  reset(): void;
}

type Calls<Name extends keyof ExtensionUIContext> = Pick<ExtensionUIContext, Name>;

const WIDGET_ROWS = 10;

/** Returns a function that takes the overlay away. */
function float(
  display: Display,
  component: Component & { width?: number },
  { overlayOptions, onHandle }: CustomOptions,
): () => void {
  const handle = display.overlays.show(component, overlayOptions ?? { width: component.width });
  onHandle?.(handle);
  return handle.hide;
}

function dialogCalls(
  display: Display,
  questions: Questions,
): Calls<"select" | "confirm" | "input" | "editor" | "custom"> {
  return {
    select: (title, options, settings) => questions.select(title, options, settings),
    confirm: (title, message, settings) => questions.confirm(title, message, settings),
    input: (title, placeholder, settings) => questions.input(title, placeholder, settings),
    editor: (title, prefill, settings) => questions.editor(title, prefill, settings),
    custom(factory, options = {}) {
      const show = (component: Component): (() => void) => {
        if (options.overlay) return float(display, component, options);
        return display.open(component);
      };
      return questions.ask((done) => factory(display.tui, theme, keybindings, done), {}, show);
    },
  };
}

function transcriptCalls(
  display: Display,
  conversation: Conversation,
): Calls<
  "notify" | "setHeader" | "setHiddenThinkingLabel" | "getToolsExpanded" | "setToolsExpanded"
> {
  const { transcript } = display;
  const repaint = (): void => {
    transcript.painter.forget();
    display.drawSoon();
  };

  return {
    notify(text, level = "info", format) {
      display.add({ kind: "note", level, format, text: format ? text : styledOnly(text) });
    },
    setHeader(factory) {
      conversation.header?.dispose?.();
      conversation.header = factory?.(display.tui, theme);
      repaint();
    },
    setHiddenThinkingLabel(label) {
      transcript.painter.hiddenThinkingLabel = label ?? "Thinking…";
      repaint();
    },
    getToolsExpanded: () => transcript.isExpanded,
    setToolsExpanded(isExpanded) {
      transcript.isExpanded = isExpanded;
      display.drawSoon();
    },
  };
}

function textWidget(texts: string[]): Component {
  return {
    render(width) {
      const rows = texts.flatMap((text) => wrap(styledOnly(text), width - 2));
      return rows.slice(0, WIDGET_ROWS).map((row) => `  ${row}`);
    },
  };
}

function footerDataOf(dock: Dock, connection: Connection): FooterData {
  return {
    getGitBranch: () => dock.branch ?? null,
    getExtensionStatuses: () => dock.statuses,
    getAvailableProviderCount() {
      const models = connection.session.modelRuntime.getAvailable();
      return new Set(models.map(({ provider }) => provider)).size;
    },
    // The footer is drawn again on a change whether or not anyone listens.
    onBranchChange: () => () => {},
  };
}

function dockCalls(
  display: Display,
  dock: Dock,
  footerData: FooterData,
): Calls<"setStatus" | "setWidget" | "setFooter"> {
  const { tui } = display;
  return {
    setStatus(key, text) {
      if (text) dock.statuses.set(key, text);
      else dock.statuses.delete(key);
      display.drawSoon();
    },
    setWidget(key, content, { placement = "aboveEditor" } = {}) {
      dock.widgets.get(key)?.component.dispose?.();
      if (content) {
        const component = Array.isArray(content) ? textWidget(content) : content(tui, theme);
        dock.widgets.set(key, { placement, component });
      } else {
        dock.widgets.delete(key);
      }
      display.drawSoon();
    },
    setFooter(factory) {
      dock.footer?.dispose?.();
      dock.footer = factory?.(tui, theme, footerData);
      display.drawSoon();
    },
  };
}

function editorCalls(
  display: Display,
  composer: Composer,
): Calls<
  | "getEditorComponent"
  | "setEditorComponent"
  | "getEditorText"
  | "setEditorText"
  | "pasteToEditor"
  | "addAutocompleteProvider"
> {
  return {
    getEditorComponent: () => composer.factory,
    setEditorComponent(factory) {
      composer.useEditor(factory);
      display.drawSoon();
    },
    getEditorText: () => composer.draft,
    setEditorText(text, settings) {
      if (settings?.givesWay) composer.offer(text);
      else composer.editor.setText(text);
      display.drawSoon();
    },
    pasteToEditor(text) {
      composer.paste(text);
      display.drawSoon();
    },
    addAutocompleteProvider: (wrapper) => composer.wrapCompleter(wrapper),
  };
}

function workingCalls(
  display: Display,
  working: Working,
): Calls<"setWorkingMessage" | "setWorkingVisible" | "setWorkingIndicator"> {
  return {
    setWorkingMessage(message) {
      working.custom.message = message;
      display.drawSoon();
    },
    setWorkingVisible(isVisible) {
      working.custom.isHidden = !isVisible;
      display.drawSoon();
    },
    setWorkingIndicator(indicator) {
      working.custom.indicator = indicator;
      display.drawSoon();
    },
  };
}

function themeCalls(themes: Themes): Calls<"theme" | "getAllThemes" | "getTheme" | "setTheme"> {
  return {
    theme,
    getAllThemes: () => themes.all(),
    getTheme: (name) => themes.get(name),
    setTheme(wanted) {
      const error = themes.use(wanted);
      return { success: !error, error };
    },
  };
}

export function createExtensionUi(parts: UiParts): ExtensionUi {
  const { connection, display, conversation, questions, working, dock, themes, composer } = parts;
  /** The display has listeners of our own too, which outlast a reset. */
  const listeners = new Set<InputListener>();

  const ui: ExtensionUIContext = {
    ...dialogCalls(display, questions),
    ...transcriptCalls(display, conversation),
    ...dockCalls(display, dock, footerDataOf(dock, connection)),
    ...editorCalls(display, composer),
    ...workingCalls(display, working),
    ...themeCalls(themes),
    setTitle: (title) => display.setTitle(title),
    onTerminalInput(listener) {
      listeners.add(listener);
      display.listeners.add(listener);
      return () => void display.listeners.delete(listener);
    },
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
