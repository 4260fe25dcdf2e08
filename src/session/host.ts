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
type Question = HookEvent<"session_before_switch" | "session_before_fork">;

/** Makes the next session's log from the present one. `undefined` cancels. */
type OpenLog = (
  log: SessionManager,
) => SessionManager | undefined | Promise<SessionManager | undefined>;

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

  /** Calls `bind` with this session and each later one. `connect` is the usual way to do that. */
  async attach(bind: (session: AgentSession) => void | Promise<void>): Promise<void> {
    this.bind = bind;
    await bind(this.current);
  }

  get isReplacing(): boolean {
    return this.replacing !== undefined;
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

  async switchSession(file: string, options: { cwdOverride?: string } = {}): Promise<Outcome> {
    const target = this.existingFile(file);
    const { mode, uiContext } = this.current.frontEnd.bindings;
    const dialogs = mode === "tui" ? uiContext : undefined;

    return this.resume(target, (log) => {
      const { cwd } = this;
      const sessionDir = log.getCustomSessionDir();
      if (options.cwdOverride) {
        return SessionManager.open(target, sessionDir, resolvePath(cwd, options.cwdOverride));
      }
      return openSession(target, { cwd, sessionDir }, dialogs, "Name another in cwdOverride.");
    });
  }

  /** Goes on in a copy of a session file, which itself stays as it is. */
  async importFromJsonl(file: string): Promise<Outcome> {
    const target = this.existingFile(file);
    return this.resume(target, (log) => {
      const itsOwn = SessionManager.open(target).getCwd();
      const cwd = existsSync(itsOwn) ? itsOwn : this.cwd;
      return SessionManager.forkFrom(target, cwd, log.getCustomSessionDir());
    });
  }

  /** A new session that ends just before a prompt, whose text is returned, or `at` any entry. */
  async fork(
    entryId: string,
    { position = "before" }: { position?: "before" | "at" } = {},
  ): Promise<Outcome & { selectedText?: string }> {
    const entry = this.current.sessionManager.requireEntry(entryId);
    const forkAt = (leafId: string | null): Promise<Outcome> =>
      this.replace("fork", { type: "session_before_fork", entryId, position }, (log) =>
        log.copyBranch(leafId, log.getSessionFile()),
      );
    if (position === "at") return forkAt(entryId);

    const message = messageOf(entry);
    if (message?.role !== "user") {
      throw new Error(`The entry "${entryId}" is not a user message. Fork from one that is.`);
    }

    const outcome = await forkAt(entry.parentId);
    if (outcome.cancelled) return outcome;
    return { ...outcome, selectedText: textOf(message.content) };
  }

  async clone(): Promise<Outcome> {
    const log = this.current.sessionManager;
    const leafId = log.getLeafId();
    if (!leafId || log.getContext().messages.length === 0) {
      throw new Error("There is nothing to clone yet. Send a message first.");
    }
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

  private resume(targetSessionFile: string, open: OpenLog): Promise<Outcome> {
    const reason = "resume";
    return this.replace(reason, { type: "session_before_switch", reason, targetSessionFile }, open);
  }

  /** One replacement at a time. */
  private replace(reason: ReplaceReason, question: Question, open: OpenLog): Promise<Outcome> {
    const turn = this.replacing ?? Promise.resolve();
    const outcome = turn.then(() => this.tryToReplace(reason, question, open));

    const finish = (): void => {
      if (this.replacing === over) this.replacing = undefined;
    };
    const over = outcome.then(finish, finish);
    this.replacing = over;
    return outcome;
  }

  /** The old session is disturbed only once the new one exists, so a failure costs nothing. */
  private async tryToReplace(
    reason: ReplaceReason,
    question: Question,
    open: OpenLog,
  ): Promise<Outcome> {
    const previous = this.current;
    for await (const { cancel } of previous.extensionRunner.results(question)) {
      if (cancel) return { cancelled: true };
    }

    const isWritingTheFile =
      "targetSessionFile" in question && question.targetSessionFile === previous.sessionFile;
    if (isWritingTheFile) await previous.abort();

    const sessionManager = await open(previous.sessionManager);
    if (!sessionManager) return { cancelled: true };

    const previousSessionFile = previous.sessionFile;
    const { session } = await this.create({
      cwd: sessionManager.getCwd(),
      agentDir: previous.agentDir,
      sessionManager,
      sessionStartEvent: { type: "session_start", reason, previousSessionFile },
      previous,
    });

    const targetSessionFile = session.sessionFile;
    await previous.shutdown({ type: "session_shutdown", reason, targetSessionFile });
    for (const [name, value] of previous.changedFlags) session.changedFlags.set(name, value);

    this.current = session;
    session.controls = this;
    await this.bind(session);
    return { cancelled: false };
  }
}

export async function createAgentSessionRuntime(
  create: CreateAgentSessionRuntimeFactory,
  target: SessionTarget,
): Promise<AgentSessionRuntime> {
  return new AgentSessionRuntime((await create(target)).session, create);
}
