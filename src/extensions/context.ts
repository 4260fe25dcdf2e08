import { resolveScope } from "../models/select.ts";
import type { CompactionResult } from "../protocol/events.ts";
import type { ScopedModel } from "../protocol/model.ts";
import { type Dialogs, NO_DIALOGS } from "../protocol/ui.ts";
import type { AgentSession } from "../session/agent-session.ts";
import type { Continued, SessionControls } from "../session/bindings.ts";
import type { NavigateOptions } from "../session/navigate.ts";
import type { ChildOptions } from "./child.ts";
import type { ExtensionLink } from "./link.ts";
import { modelRegistryOf } from "./model-registry.ts";
import { uiOf, withoutTerminal } from "./ui.ts";
import type { ExtensionUIContext } from "./ui-types.ts";

/** What a handler or a tool gets. Its fields always show the session as it is now. */
export interface ExtensionContext extends ReturnType<typeof createContext> {}

/** What a command gets: it may also wait for the session, move in it, and replace it. */
export interface ExtensionCommandContext
  extends ExtensionContext,
    ReturnType<typeof commandActions> {}

export interface ReplacedSessionContext extends ExtensionCommandContext {
  sendMessage: AgentSession["sendCustomMessage"];
  sendUserMessage: AgentSession["sendUserMessage"];
}

// The session hands one on, and cannot import its type from here.
declare module "../session/bindings.ts" {
  interface ReplacedContext extends ReplacedSessionContext {}
}

interface CompactOptions {
  customInstructions?: string;
  onComplete?(result: CompactionResult): void;
  onError?(error: Error): void;
}

export function createContext(session: AgentSession, link: ExtensionLink) {
  const { frontEnd } = session;
  let made: { over: Dialogs | undefined; ui: ExtensionUIContext } | undefined;

  return {
    cwd: session.cwd,
    agentDir: session.agentDir,
    sessionManager: session.sessionManager,
    modelRegistry: modelRegistryOf(session.modelRuntime, link),
    get ui(): ExtensionUIContext {
      if (link.isStale) return withoutTerminal(NO_DIALOGS, link.theme);

      const over = frontEnd.bindings.uiContext;
      if (!made || made.over !== over) made = { over, ui: uiOf(session, link.theme) };
      return made.ui;
    },
    /** pink's own: a typed question, which each front end puts in its own way. */
    ask: frontEnd.ask.bind(frontEnd),
    get mode() {
      return frontEnd.bindings.mode ?? "print";
    },
    get hasUI() {
      return frontEnd.bindings.uiContext !== undefined;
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
    shutdown: () => frontEnd.bindings.shutdownHandler?.(),
    getContextUsage: () => session.getContextUsage(),
    getSystemPrompt: () => session.systemPrompt,
    /** pink's own: runs a command in the sandbox when that is on, and covered by undo. */
    runAsModel: session.runAsModel.bind(session),
    /** pink's own: runs work that changes the project's files, so that undo covers it. */
    changeFiles: session.changeFiles.bind(session),
    /** pink's own: as `pi.appendEntry`, but in a sub-agent's tool it writes to the sub-agent's log. */
    appendEntry: (customType: string, data?: unknown) =>
      session.appendEntry({ type: "custom", customType, data }),
    /** pink's own: every background job of the session, the ended ones too. */
    getJobs: () => session.backgroundJobs.list(),
    getJob: (id: number) => session.backgroundJobs.show(id),
    stopJob: (id: number) => session.backgroundJobs.stop(id),
    hadJobSince: (time: number) => session.backgroundJobs.hadAnySince(time),
    /** pink's own: the usable model that a pattern of `--model` names, at this provider if it can. */
    findModel(pattern: string): ScopedModel | undefined {
      const found = resolveScope(session.modelRuntime, [pattern], () => {});
      return found.find(({ model }) => model.provider === session.model?.provider) ?? found[0];
    },
    /** pink's own: a sub-agent, which this session's gates bind. End it with `shutdown()`. */
    async spawnSession(options: ChildOptions): Promise<AgentSession> {
      if (session !== link.requireSession()) throw new Error("A sub-agent cannot start another.");
      const { spawnChild } = await import("./child.ts");
      return spawnChild({ parent: session, link, createContext }, options);
    },
    compact({ customInstructions, onComplete, onError }: CompactOptions = {}): void {
      const compacting = link.requireSession().compact(customInstructions);
      void link.guard({ path: "(a caller of ctx.compact)" }, "compact", () =>
        compacting.then(onComplete, onError),
      );
    },
  };
}

export function commandActions(link: ExtensionLink) {
  function controls(): SessionControls {
    const { controls: host } = link.requireSession();
    if (host) return host;
    throw new Error("Only a host can replace a session. Create it with createAgentSessionRuntime.");
  }

  return {
    waitForIdle: () => link.requireSession().waitForIdle(),
    reload: () => link.requireSession().reload(),
    getSystemPromptOptions: () => link.requireSession().promptOptions(),
    navigateTree: (entryId: string, options?: NavigateOptions) =>
      link.requireSession().navigateTree(entryId, options),
    newSession: async (options?: Parameters<SessionControls["newSession"]>[0]) =>
      controls().newSession(options),
    switchSession: async (file: string, { withSession }: Continued = {}) =>
      controls().switchSession(file, { withSession }),
    fork: async (entryId: string, options?: Parameters<SessionControls["fork"]>[1]) =>
      controls().fork(entryId, options),
  };
}
