import { existsSync } from "node:fs";
import { messageOf } from "../protocol/entries.ts";
import { textOf } from "../protocol/messages.ts";
import type { Diagnostic } from "../protocol/resources.ts";
import { resolvePath } from "../support/paths.ts";
import type { AgentSession } from "./agent-session.ts";
import type { Continued, SessionControls } from "./bindings.ts";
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

/** What a factory says of the session that it has made. */
interface Remarks {
  diagnostics?: Diagnostic[];
  modelFallbackMessage?: string;
}

export type CreateAgentSessionRuntimeFactory = (
  target: SessionTarget,
) => Promise<Remarks & { session: AgentSession }>;

type Services = Pick<
  AgentSession,
  "cwd" | "agentDir" | "modelRuntime" | "settingsManager" | "resourceLoader"
> & { diagnostics: Diagnostic[] };

type Outcome = { cancelled: boolean };
type Question = HookEvent<"session_before_switch" | "session_before_fork">;

/** Makes the next session's log from the present one. `undefined` cancels. */
type OpenLog = (
  log: SessionManager,
) => SessionManager | undefined | Promise<SessionManager | undefined>;

/** Holds the current session, and replaces it on new, resume, fork and import. */
export class AgentSessionRuntime implements SessionControls {
  private bind: (session: AgentSession) => void | Promise<void> = () => {};
  private beforeInvalidate: (() => void) | undefined;
  /** The logs of sessions that were left before their first prompt, by the file they would have. */
  private readonly unwritten = new Map<string, SessionManager>();
  private replacing: Promise<unknown> | undefined;

  constructor(
    private current: AgentSession,
    private readonly create: CreateAgentSessionRuntimeFactory,
    private remarks: Remarks = {},
  ) {
    current.controls = this;
  }

  get session(): AgentSession {
    return this.current;
  }

  get cwd(): string {
    return this.current.cwd;
  }

  get services(): Services {
    const { cwd, agentDir, modelRuntime, settingsManager, resourceLoader } = this.current;
    const { diagnostics } = this;
    return { cwd, agentDir, modelRuntime, settingsManager, resourceLoader, diagnostics };
  }

  /** The factory's. pink's own arrive as `notice` events. */
  get diagnostics(): Diagnostic[] {
    return this.remarks.diagnostics ?? [];
  }

  get modelFallbackMessage(): string | undefined {
    return this.remarks.modelFallbackMessage;
  }

  /** As `attach`, but only for later sessions. */
  setRebindSession(bind: (session: AgentSession) => void | Promise<void> = () => {}): void {
    this.bind = bind;
  }

  /** `listener` runs after a session's `session_shutdown`, while its extensions can still act. */
  setBeforeSessionInvalidate(listener?: () => void): void {
    this.beforeInvalidate = listener;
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
    const question = { type: "session_before_switch", reason: "new" } as const;
    return this.replace("new", question, options, async (log) => {
      const fresh = log.copyBranch(null, options.parentSession);
      await options.setup?.(fresh);
      return fresh;
    });
  }

  async switchSession(
    file: string,
    options: Continued & { cwdOverride?: string } = {},
  ): Promise<Outcome> {
    const unwritten = !existsSync(file) && this.unwritten.get(file);
    if (unwritten) return this.resume(file, options, () => unwritten);

    const target = this.existingFile(file);
    const { mode, uiContext } = this.current.frontEnd.bindings;
    const dialogs = mode === "tui" ? uiContext : undefined;

    return this.resume(target, options, (log) => {
      const { cwd } = this;
      const sessionDir = log.getCustomSessionDir();
      if (options.cwdOverride) {
        return SessionManager.open(target, sessionDir, resolvePath(cwd, options.cwdOverride));
      }
      return openSession(target, { cwd, sessionDir }, dialogs, "Name another in cwdOverride.");
    });
  }

  /** Goes on in a copy of a session file, which itself stays as it is. */
  async importFromJsonl(file: string, cwdOverride?: string): Promise<Outcome> {
    const target = this.existingFile(file);
    return this.resume(target, {}, (log) => {
      const itsOwn = resolvePath(this.cwd, cwdOverride ?? SessionManager.open(target).getCwd());
      const cwd = existsSync(itsOwn) ? itsOwn : this.cwd;
      return SessionManager.forkFrom(target, cwd, log.getCustomSessionDir());
    });
  }

  /** A new session that ends just before a prompt, whose text is returned, or `at` any entry. */
  async fork(
    entryId: string,
    options: Continued & { position?: "before" | "at" } = {},
  ): Promise<Outcome & { selectedText?: string }> {
    const { position = "before" } = options;
    const entry = this.current.sessionManager.requireEntry(entryId);
    const forkAt = (leafId: string | null): Promise<Outcome> =>
      this.replace("fork", { type: "session_before_fork", entryId, position }, options, (log) =>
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
    return this.current.shutdown(undefined, this.beforeInvalidate);
  }

  private existingFile(typed: string): string {
    const file = resolvePath(this.cwd, typed);
    if (!existsSync(file)) throw new Error(`There is no session file at ${file}. Check the path.`);
    return file;
  }

  private resume(targetSessionFile: string, options: Continued, open: OpenLog): Promise<Outcome> {
    const reason = "resume";
    const question = { type: "session_before_switch", reason, targetSessionFile } as const;
    return this.replace(reason, question, options, open);
  }

  /** One replacement at a time. */
  private async replace(
    reason: ReplaceReason,
    question: Question,
    { withSession }: Continued,
    open: OpenLog,
  ): Promise<Outcome> {
    const turn = this.replacing ?? Promise.resolve();
    const outcome = turn.then(() => this.tryToReplace(reason, question, open));

    const finish = (): void => {
      if (this.replacing === over) this.replacing = undefined;
    };
    const over = outcome.then(finish, finish);
    this.replacing = over;

    const { cancelled } = await outcome;
    if (!cancelled) await withSession?.(this.current.createReplacedSessionContext());
    return { cancelled };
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
    const { session, ...remarks } = await this.create({
      cwd: sessionManager.getCwd(),
      agentDir: previous.agentDir,
      sessionManager,
      sessionStartEvent: { type: "session_start", reason, previousSessionFile },
      previous,
    });

    const targetSessionFile = session.sessionFile;
    const farewell = { type: "session_shutdown", reason, targetSessionFile } as const;
    await previous.shutdown(farewell, this.beforeInvalidate);
    for (const [name, value] of previous.changedFlags) session.changedFlags.set(name, value);

    if (targetSessionFile) this.unwritten.delete(targetSessionFile);
    if (previousSessionFile && !existsSync(previousSessionFile)) {
      this.unwritten.set(previousSessionFile, previous.sessionManager);
    }

    this.current = session;
    this.remarks = remarks;
    session.controls = this;
    await this.bind(session);
    return { cancelled: false };
  }
}

export async function createAgentSessionRuntime(
  create: CreateAgentSessionRuntimeFactory,
  target: SessionTarget,
): Promise<AgentSessionRuntime> {
  const { session, ...remarks } = await create(target);
  return new AgentSessionRuntime(session, create, remarks);
}
