import type { Theme } from "../components/theme.ts";
import { type Dialogs, NO_DIALOGS } from "../protocol/ui.ts";
import type { AgentSession } from "../session/agent-session.ts";
import type { ExtensionUIContext } from "./ui-types.ts";

const nothing = (): undefined => undefined;

/** `ctx.ui` for a front end that has only dialogs, or not even those. */
export function withoutTerminal(dialogs: Dialogs, theme: Theme | undefined): ExtensionUIContext {
  return {
    ...dialogs,
    theme: theme as Theme,
    custom: async () => undefined,
    setWidget(key, content, options) {
      if (typeof content !== "function") dialogs.setWidget(key, content, options);
    },
    setHeader: nothing,
    setFooter: nothing,

    setEditorComponent: nothing,
    getEditorComponent: nothing,
    addAutocompleteProvider: nothing,
    onTerminalInput: () => nothing,
    getEditorText: () => "",
    pasteToEditor: dialogs.setEditorText,

    setWorkingMessage: nothing,
    setWorkingVisible: nothing,
    setWorkingIndicator: nothing,
    setHiddenThinkingLabel: nothing,

    getAllThemes: () => [],
    getTheme: nothing,
    setTheme: () => ({ success: false, error: "Themes apply only in the terminal." }),

    getToolsExpanded: () => false,
    setToolsExpanded: nothing,
  };
}

/** `ctx.ui` over the session's present front end. Its questions go by way of the session. */
export function uiOf(session: AgentSession, theme: Theme | undefined): ExtensionUIContext {
  const { frontEnd } = session;
  const lent = frontEnd.bindings.uiContext;
  if (!lent) {
    const notify: Dialogs["notify"] = (message, level = "info") => session.notice(level, message);
    return withoutTerminal({ ...NO_DIALOGS, notify }, theme);
  }
  if (!("custom" in lent)) return withoutTerminal({ ...lent, ...frontEnd.dialogs }, theme);

  const terminal = lent as ExtensionUIContext;
  const custom: ExtensionUIContext["custom"] = (factory, options) =>
    frontEnd.whileAsking({ kind: "custom" }, () => terminal.custom(factory, options));
  return Object.assign(forwardingTo(terminal), frontEnd.questions, { custom });
}

/** An object of our own, with the members of one that may be an instance of a host's class. */
function forwardingTo(lent: ExtensionUIContext): ExtensionUIContext {
  const ui = Object.create(lent);
  for (const name of Object.keys(withoutTerminal(NO_DIALOGS, undefined))) {
    const member: unknown = Reflect.get(lent, name);
    if (typeof member === "function") ui[name] = member.bind(lent);
  }
  return Object.defineProperty(ui, "theme", { enumerable: true, get: () => lent.theme });
}
