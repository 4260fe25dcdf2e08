import type { Theme } from "../components/theme.ts";
import type { CompactionResult } from "../protocol/events.ts";
import { type Dialogs, NO_DIALOGS } from "../protocol/ui.ts";
import type { AgentSession } from "../session/agent-session.ts";
import type { SessionControls } from "../session/bindings.ts";
import type { NavigateOptions } from "../session/navigate.ts";
import type { ExtensionLink } from "./link.ts";
import { modelRegistryOf } from "./model-registry.ts";
import type { ExtensionUIContext } from "./ui-types.ts";

/** What a handler or a tool gets. Its fields always show the session as it is now. */
export interface ExtensionContext extends ReturnType<typeof createContext> {}

/** What a command gets: it may also wait for the session, move in it, and replace it. */
export interface ExtensionCommandContext
  extends ExtensionContext,
    ReturnType<typeof commandActions> {}

interface ReplacedSessionContext extends ExtensionCommandContext {
  sendMessage: AgentSession["sendCustomMessage"];
  sendUserMessage: AgentSession["sendUserMessage"];
}

interface CompactOptions {
  customInstructions?: string;
  onComplete?(result: CompactionResult): void;
  onError?(error: Error): void;
}

const nothing = (): undefined => undefined;

/** `ctx.ui` for a front end that has only dialogs, or not even those. */
export function withoutTerminal(dialogs: Dialogs, theme: Theme | undefined): ExtensionUIContext {
  return {
    ...dialogs,
    ...{
      setHeader: nothing,
      setFooter: nothing,
      setEditorComponent: nothing,
      getEditorComponent: nothing,
    },
    ...{
      setWorkingMessage: nothing,
      setWorkingVisible: nothing,
      setWorkingIndicator: nothing,
      getTheme: nothing,
    },
    ...{
      setHiddenThinkingLabel: nothing,
      setToolsExpanded: nothing,
      addAutocompleteProvider: nothing,
    },
    theme: theme as Theme,
    custom: async () => undefined,
    setWidget: (key, content, options) =>
      typeof content === "function" ? undefined : dialogs.setWidget(key, content, options),
    onTerminalInput: () => nothing,
    getEditorText: () => "",
    pasteToEditor: dialogs.setEditorText,
    getAllThemes: () => [],
    setTheme: () => ({ success: false, error: "Themes apply only in the terminal." }),
    getToolsExpanded: () => false,
  };
}

function uiOf(session: AgentSession, link: ExtensionLink): ExtensionUIContext {
  const { uiContext } = session.bindings;
  if (uiContext && "custom" in uiContext) return uiContext as ExtensionUIContext;
  const notify: Dialogs["notify"] = (message, level = "info") => session.notice(level, message);
  return withoutTerminal(uiContext ?? { ...NO_DIALOGS, notify }, link.theme);
}

export function createContext(session: AgentSession, link: ExtensionLink) {
  return {
    cwd: session.cwd,
    agentDir: session.agentDir,
    sessionManager: session.sessionManager,
    modelRegistry: modelRegistryOf(session.modelRuntime),
    get ui(): ExtensionUIContext {
      return link.isStale ? withoutTerminal(NO_DIALOGS, link.theme) : uiOf(session, link);
    },
    get mode() {
      return session.bindings.mode ?? "print";
    },
    get hasUI() {
      return session.bindings.uiContext !== undefined;
    },
    get model() {
      return session.model;
    },
    get scopedModels() {
      return session.scopedModels;
    },
    get thinkingLevel() {
      return session.thinkingLevel;
    },
    get signal() {
      return session.signal;
    },
    isIdle: () => session.isIdle,
    isProjectTrusted: () => session.settingsManager.isProjectTrusted(),
    hasPendingMessages: () => session.queue.size > 0,
    abort: () => void session.abort(),
    shutdown: () => session.bindings.shutdownHandler?.(),
    getContextUsage: () => session.getContextUsage(),
    getSystemPrompt: () => session.systemPrompt,
    compact({ customInstructions, onComplete, onError }: CompactOptions = {}): void {
      const compacting = link.requireSession().compact(customInstructions);
      void link.guard({ path: "(a caller of ctx.compact)" }, "compact", () =>
        compacting.then(onComplete, onError),
      );
    },
  };
}

type Continued = { withSession?(ctx: ReplacedSessionContext): unknown };

export function commandActions(link: ExtensionLink, contextOf: (session: AgentSession) => object) {
  async function replace<Outcome extends { cancelled: boolean }>(
    { withSession }: Continued,
    act: (controls: SessionControls) => Promise<Outcome>,
  ): Promise<Outcome> {
    const { controls } = link.requireSession();
    if (!controls)
      throw new Error(
        "Only a host can replace a session. Create it with createAgentSessionRuntime.",
      );
    const outcome = await act(controls);
    const next = controls.session as AgentSession;
    const senders = {
      sendMessage: next.sendCustomMessage.bind(next),
      sendUserMessage: next.sendUserMessage.bind(next),
    };
    if (!outcome.cancelled)
      await withSession?.(Object.assign(contextOf(next), senders) as ReplacedSessionContext);
    return outcome;
  }
  return {
    waitForIdle: () => link.requireSession().waitForIdle(),
    reload: () => link.requireSession().reload(),
    getSystemPromptOptions: () => link.requireSession().promptOptions(),
    navigateTree: (entryId: string, options?: NavigateOptions) =>
      link.requireSession().navigateTree(entryId, options),
    newSession: (options: Parameters<SessionControls["newSession"]>[0] & Continued = {}) =>
      replace(options, (controls) => controls.newSession(options)),
    switchSession: (file: string, options: Continued = {}) =>
      replace(options, (controls) => controls.switchSession(file)),
    fork: (entryId: string, options: { position?: "before" | "at" } & Continued = {}) =>
      replace(options, (controls) => controls.fork(entryId, options)),
  };
}
