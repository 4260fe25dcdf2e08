import { existsSync } from "node:fs";
import path from "node:path";
import { SESSION_VERSION, type SessionEntry, type SessionHeader } from "../../protocol/entries.ts";
import type { NoticeLevel } from "../../protocol/ui.ts";
import { LogFile } from "./file.ts";
import { checkSessionId, uuidv7 } from "./ids.ts";
import {
  belongsTo,
  defaultSessionDir,
  describeSessions,
  type ListProgress,
  peekHeader,
  type SessionInfo,
  sessionFiles,
} from "./listing.ts";
import { readSession, type StoredSession } from "./read.ts";
import { SessionTree } from "./tree.ts";

export interface NewSessionOptions {
  id?: string;
  parentSession?: string;
}

interface Storage {
  /** A directory that the user chose, in place of the default one for the working directory. */
  sessionDir: string | undefined;
  file?: string;
  stored?: StoredSession;
}

function newHeader(cwd: string, { id, parentSession }: NewSessionOptions = {}): SessionHeader {
  const header: SessionHeader = {
    type: "session",
    version: SESSION_VERSION,
    id: id === undefined ? uuidv7() : checkSessionId(id),
    timestamp: new Date().toISOString(),
    cwd: path.resolve(cwd),
  };
  if (parentSession) header.parentSession = parentSession;
  return header;
}

/** A session's tree together with its identity and, unless it lives in memory, its file. */
export class SessionManager extends SessionTree {
  /** What was wrong with the file when it was opened. */
  readonly warnings: string[];
  /** Hears about trouble with saving. */
  onNotice: (level: NoticeLevel, message: string) => void = () => {};
  private log: LogFile | undefined;
  private readonly sessionDir: string | undefined;

  private constructor(
    private header: SessionHeader,
    private readonly cwd: string,
    entries: readonly SessionEntry[],
    storage?: Storage,
  ) {
    super(entries);
    this.warnings = storage?.stored?.warnings ?? [];
    this.sessionDir = storage?.sessionDir && path.resolve(storage.sessionDir);
    if (storage) this.attachFile(storage.file ?? this.newPath(), storage.stored);
  }

  static create(cwd: string, sessionDir?: string, options?: NewSessionOptions): SessionManager {
    const header = newHeader(cwd, options);
    return new SessionManager(header, header.cwd, [], { sessionDir });
  }

  static inMemory(
    cwd = process.cwd(),
    options?: NewSessionOptions,
    entries: readonly (SessionEntry | SessionHeader)[] = [],
  ): SessionManager {
    const header = newHeader(cwd, options);
    const withoutHeaders = entries.filter((entry) => entry.type !== "session");
    return new SessionManager(header, header.cwd, withoutHeaders);
  }

  /** Opens a session file. A path where there is no file yet starts a new session there. */
  static open(file: string, sessionDir?: string, cwdOverride?: string): SessionManager {
    const storage = { sessionDir, file: path.resolve(file) };
    if (!existsSync(file)) {
      const header = newHeader(cwdOverride ?? ".");
      return new SessionManager(header, header.cwd, [], storage);
    }

    const stored = readSession(storage.file);
    const cwd = path.resolve(cwdOverride ?? stored.header.cwd);
    const header = { ...stored.header, cwd: stored.header.cwd || cwd };
    return new SessionManager(header, cwd, stored.entries, { ...storage, stored });
  }

  static continueRecent(cwd: string, sessionDir?: string): SessionManager {
    const here = path.resolve(cwd);
    const latest = sessionFiles(here, sessionDir).find((file) => belongsTo(file, here));
    if (latest) return SessionManager.open(latest, sessionDir, here);
    return SessionManager.create(here, sessionDir);
  }

  /** Copies a whole session into a new one that runs in `cwd`. */
  static forkFrom(
    source: string,
    cwd: string,
    sessionDir?: string,
    options?: NewSessionOptions,
  ): SessionManager {
    const parentSession = path.resolve(source);
    const { entries, warnings } = readSession(parentSession);

    const header = newHeader(cwd, { ...options, parentSession });
    const copy = new SessionManager(header, header.cwd, entries, { sessionDir });
    copy.warnings.push(...warnings);
    return copy.savedIfBegun();
  }

  /** The file of one of a folder's sessions. */
  static findById(cwd: string, id: string, sessionDir?: string): string | undefined {
    const here = path.resolve(cwd);
    const files = sessionFiles(here, sessionDir);
    return files.find((file) => peekHeader(file).id === id && belongsTo(file, here));
  }

  static list(cwd: string, sessionDir?: string, onProgress?: ListProgress): Promise<SessionInfo[]> {
    const here = path.resolve(cwd);
    const files = sessionFiles(here, sessionDir).filter((file) => belongsTo(file, here));
    return describeSessions(files, onProgress);
  }

  static listAll(
    sessionDir?: string | ListProgress,
    onProgress?: ListProgress,
  ): Promise<SessionInfo[]> {
    if (typeof sessionDir === "function") return SessionManager.listAll(undefined, sessionDir);
    return describeSessions(sessionFiles(undefined, sessionDir), onProgress);
  }

  /**
   * A new session, stored like this one, that holds the path up to an entry (nothing, for `null`)
   * and its labels.
   */
  copyBranch(leafId: string | null, parentSession?: string): SessionManager {
    const branch = this.getBranch(leafId);
    const header = newHeader(this.cwd, { parentSession });
    const storage = this.log ? { sessionDir: this.sessionDir } : undefined;
    const copy = new SessionManager(header, this.cwd, branch, storage);

    // The entry that set a label may lie on another branch.
    for (const { id } of branch) {
      const label = this.getLabel(id);
      if (copy.getLabel(id) !== label) copy.appendLabelChange(id, label);
    }
    return copy.savedIfBegun();
  }

  // These three turn this manager into another session's, and leave the present file as it is. An
  // AgentSession does not hear of that: replace a running one through AgentSessionRuntime.

  /** Returns the new file, as does `newSession`. */
  createBranchedSession(leafId: string): string | undefined {
    this.requireEntry(leafId);
    return this.become(this.copyBranch(leafId, this.getSessionFile()));
  }

  newSession(options?: NewSessionOptions): string | undefined {
    if (!this.log) return this.become(SessionManager.inMemory(this.cwd, options));
    return this.become(SessionManager.create(this.cwd, this.sessionDir, options));
  }

  setSessionFile(file: string): void {
    this.become(SessionManager.open(file, this.sessionDir, this.cwd));
  }

  getHeader(): SessionHeader {
    return this.header;
  }

  getCwd(): string {
    return this.cwd;
  }

  getSessionId(): string {
    return this.header.id;
  }

  getSessionFile(): string | undefined {
    return this.log?.path;
  }

  getSessionDir(): string {
    return this.sessionDir ?? defaultSessionDir(this.cwd);
  }

  getCustomSessionDir(): string | undefined {
    return this.sessionDir;
  }

  usesDefaultSessionDir(): boolean {
    return this.getSessionDir() === defaultSessionDir(this.cwd);
  }

  isPersisted(): boolean {
    return this.log !== undefined;
  }

  /** Tries once more to write what a full disk refused. */
  flush(): void {
    if (this.log?.isBehind) this.log.save();
  }

  protected override commit(entry: SessionEntry): void {
    // Serialising first refuses data that JSON cannot hold before it is in the tree.
    const line = `${JSON.stringify(entry)}\n`;
    super.commit(entry);

    if (!this.log) return;
    const isDurable = isFrom("user", entry);
    if (this.log.isStarted || beginsConversation(entry)) this.log.append(line, isDurable);
  }

  private attachFile(file: string, stored?: StoredSession): void {
    const owner = {
      records: () => [this.header, ...this.entries],
      report: (level: NoticeLevel, message: string) => this.onNotice(level, message),
      moveAside: () => {
        this.header = newHeader(this.cwd, { parentSession: this.getSessionFile() });
        return this.newPath();
      },
    };
    this.log = new LogFile(file, owner, stored);
  }

  /** Goes on as a session that `other` has begun, and that nobody else holds. */
  private become(other: SessionManager): string | undefined {
    this.flush();
    if (this.log?.isBehind) throw new Error(`${this.log.path} is not saved yet. Free some space.`);

    this.header = other.header;
    this.restart(other.entries);
    this.warnings.push(...other.warnings);

    const file = other.getSessionFile();
    if (file) this.attachFile(file, existsSync(file) ? readSession(file) : undefined);
    return file;
  }

  private savedIfBegun(): this {
    if (this.entries.some(beginsConversation)) this.log?.save();
    return this;
  }

  private newPath(): string {
    const time = this.header.timestamp.replace(/[:.]/g, "-");
    return path.join(this.getSessionDir(), `${time}_${this.header.id}.jsonl`);
  }
}

function isFrom(role: string, entry: SessionEntry): boolean {
  return entry.type === "message" && entry.message.role === role;
}

/** Starting and quitting without a word leaves no file. */
function beginsConversation(entry: SessionEntry): boolean {
  return isFrom("user", entry) || isFrom("assistant", entry);
}
