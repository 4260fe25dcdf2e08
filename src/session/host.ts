import { existsSync } from "node:fs";
import { messageOf } from "../protocol/entries.ts";
import { textOf } from "../protocol/messages.ts";
import { resolvePath } from "../support/paths.ts";
import type { AgentSession } from "./agent-session.ts";
import type { SessionControls } from "./bindings.ts";
import type { HookEvent, ReplaceReason } from "./hooks.ts";
import { SessionManager } from "./log/manager.ts";
import { openSession } from "./log/open.ts";

export interface SessionTarget {
  cwd: string;
  agentDir: string;
  sessionManager: SessionManager;
  sessionStartEvent?: HookEvent<"session_start">;
  /** The session being replaced. */
  previous?: AgentSession;
}

export type CreateAgentSessionRuntimeFactory = (
  target: SessionTarget,
) => Promise<{ session: AgentSession }>;

type Outcome = { cancelled: boolean };

/** Holds the current session, and replaces it on new, resume, fork and import. */
export class AgentSessionRuntime implements SessionControls {
  private bind: (session: AgentSession) => void | Promise<void> = () => {};
  private replacing: Promise<unknown> | undefined;

  constructor(
    private current: AgentSession,
    private readonly create: CreateAgentSessionRuntimeFactory,
  ) {
    current.controls = this;
  }

  get session(): AgentSession {
    return this.current;
  }

  get cwd(): string {
    return this.current.cwd;
  }

  /** Calls `bind` with the session now, and with each session that replaces it. */
  async attach(bind: (session: AgentSession) => void | Promise<void>): Promise<void> {
    this.bind = bind;
    await bind(this.current);
  }

  /** The session, once any replacement in progress is over. */
  async settledSession(): Promise<AgentSession> {
    while (this.replacing) await this.replacing;
    return this.current;
  }

  newSession(options: Parameters<SessionControls["newSession"]>[0] = {}): Promise<Outcome> {
    return this.replace("new", { type: "session_before_switch", reason: "new" }, async (log) => {
      const fresh = log.copyBranch(null, options.parentSession);
      await options.setup?.(fresh);
      return fresh;
    });
  }

  async switchSession(
    file: string,
    { cwdOverride }: { cwdOverride?: string } = {},
  ): Promise<Outcome> {
    const targetSessionFile = this.existingFile(file);
    const { mode, uiContext } = this.current.bindings;
    return this.replace(
      "resume",
      { type: "session_before_switch", reason: "resume", targetSessionFile },
      (log) => {
        const sessionDir = log.getCustomSessionDir();
        if (cwdOverride)
          return SessionManager.open(
            targetSessionFile,
            sessionDir,
            resolvePath(this.cwd, cwdOverride),
          );
        const dialogs = mode === "tui" ? uiContext : undefined;
        return openSession(
          targetSessionFile,
          { cwd: this.cwd, sessionDir },
          dialogs,
          "Name another in cwdOverride.",
        );
      },
    );
  }

  /** Goes on in a copy of a session file, which itself stays as it is. */
  async importFromJsonl(file: string): Promise<Outcome> {
    const targetSessionFile = this.existingFile(file);
    return this.replace(
      "resume",
      { type: "session_before_switch", reason: "resume", targetSessionFile },
      (log) => {
        const own = SessionManager.open(targetSessionFile).getCwd();
        return SessionManager.forkFrom(
          targetSessionFile,
          existsSync(own) ? own : this.cwd,
          log.getCustomSessionDir(),
        );
      },
    );
  }

  /** A new session that ends just before a prompt, whose text is returned, or `at` any entry. */
  async fork(
    entryId: string,
    { position = "before" }: { position?: "before" | "at" } = {},
  ): Promise<Outcome & { selectedText?: string }> {
    const entry = this.current.sessionManager.requireEntry(entryId);
    const message = messageOf(entry);
    const selectedText =
      position === "before" && message?.role === "user" ? textOf(message.content) : undefined;
    if (position === "before" && selectedText === undefined)
      throw new Error(`The entry "${entryId}" is not a user message. Fork from one that is.`);
    const outcome = await this.replace(
      "fork",
      { type: "session_before_fork", entryId, position },
      (log) => log.copyBranch(position === "at" ? entryId : entry.parentId, log.getSessionFile()),
    );
    return outcome.cancelled ? outcome : { ...outcome, selectedText };
  }

  async clone(): Promise<Outcome> {
    const log = this.current.sessionManager;
    const leafId = log.getLeafId();
    if (!leafId || log.getContext().messages.length === 0)
      throw new Error("There is nothing to clone yet. Send a message first.");
    return this.fork(leafId, { position: "at" });
  }

  dispose(): Promise<void> {
    return this.current.shutdown();
  }

  private existingFile(typed: string): string {
    const file = resolvePath(this.cwd, typed);
    if (!existsSync(file)) throw new Error(`There is no session file at ${file}. Check the path.`);
    return file;
  }

  private replace(
    reason: ReplaceReason,
    question: HookEvent<"session_before_switch" | "session_before_fork">,
    open: (log: SessionManager) => SessionManager | undefined | Promise<SessionManager | undefined>,
  ): Promise<Outcome> {
    const work = async (): Promise<Outcome> => {
      const previous = this.current;
      for await (const { cancel } of previous.extensionRunner.results(question))
        if (cancel) return { cancelled: true };
      const isSameFile =
        "targetSessionFile" in question && question.targetSessionFile === previous.sessionFile;
      // The old session is disturbed only once the new one exists, unless it is still writing the file to be read.
      if (isSameFile) await previous.abort();
      const sessionManager = await open(previous.sessionManager);
      if (!sessionManager) return { cancelled: true };
      const sessionStartEvent = {
        type: "session_start" as const,
        reason,
        previousSessionFile: previous.sessionFile,
      };
      const { session } = await this.create({
        cwd: sessionManager.getCwd(),
        agentDir: previous.agentDir,
        sessionManager,
        sessionStartEvent,
        previous,
      });
      await previous.shutdown({
        type: "session_shutdown",
        reason,
        targetSessionFile: session.sessionFile,
      });
      this.current = session;
      session.controls = this;
      await this.bind(session);
      return { cancelled: false };
    };
    const outcome = (this.replacing ?? Promise.resolve()).then(work);
    const over = outcome
      .catch(() => {})
      .then(() => {
        if (this.replacing === over) this.replacing = undefined;
      });
    this.replacing = over;
    return outcome;
  }
}

export async function createAgentSessionRuntime(
  create: CreateAgentSessionRuntimeFactory,
  target: SessionTarget,
): Promise<AgentSessionRuntime> {
  return new AgentSessionRuntime((await create(target)).session, create);
}
