import { existsSync } from "node:fs";
import type { Dialogs } from "../../protocol/ui.ts";
import { belongsTo, peekHeader, sessionFiles } from "./listing.ts";
import { SessionManager } from "./manager.ts";

/** Where sessions are looked for. */
export interface SessionPlace {
  cwd: string;
  sessionDir?: string;
}

/** The session of this directory that has exactly this id. */
export function findSessionById(id: string, { cwd, sessionDir }: SessionPlace): string | undefined {
  return sessionFiles(cwd, sessionDir).find(
    (file) => peekHeader(file).id === id && belongsTo(file, cwd),
  );
}

/** Finds a session by the start of its id: among this directory's sessions first, then among all. */
export function findSessionByPrefix(prefix: string, { cwd, sessionDir }: SessionPlace): string {
  for (const scope of [cwd, undefined]) {
    const matches = sessionFiles(scope, sessionDir)
      .map((file) => ({ file, id: String(peekHeader(file).id) }))
      .filter(({ file, id }) => id.startsWith(prefix) && (!scope || belongsTo(file, scope)));
    const chosen =
      matches.find(({ id }) => id === prefix) ?? (matches.length === 1 ? matches[0] : undefined);
    if (chosen) return chosen.file;
    if (matches.length > 1) {
      const ids = matches.slice(0, 5).map(({ id }) => id);
      throw new Error(
        `Several sessions start with "${prefix}": ${ids.join(", ")}. Give more of the id.`,
      );
    }
  }
  throw new Error(
    `No session id starts with "${prefix}". Give the path of a session file, or pick one with pink -r.`,
  );
}

/**
 * Opens a session in its own directory. When that is gone, asks how to go on, or with nobody to ask, throws
 * with `wayOut`. `undefined` means that they cancelled.
 */
export async function openSession(
  file: string,
  here: SessionPlace,
  dialogs: Dialogs | undefined,
  wayOut: string,
): Promise<SessionManager | undefined> {
  const manager = SessionManager.open(file, here.sessionDir);
  if (existsSync(manager.getCwd())) return manager;
  const problem = `The session's directory, ${manager.getCwd()}, no longer exists.`;
  if (!dialogs) throw new Error(`${problem} ${wayOut}`);
  const [proceed, fork] = [`Continue in ${here.cwd}`, "Fork it into a new session there"];
  const choice = await dialogs.select(problem, [proceed, fork, "Cancel"]);
  if (choice === proceed) return SessionManager.open(file, here.sessionDir, here.cwd);
  return choice === fork ? SessionManager.forkFrom(file, here.cwd, here.sessionDir) : undefined;
}
