import { existsSync } from "node:fs";
import type { Dialogs } from "../../protocol/ui.ts";
import { belongsTo, peekHeader, sessionFiles } from "./listing.ts";
import { SessionManager } from "./manager.ts";

/** Where sessions are looked for. */
export interface SessionPlace {
  cwd: string;
  sessionDir?: string;
}

const IDS_NAMED = 5;

/** The session of this directory that has exactly this id. */
export function findSessionById(id: string, { cwd, sessionDir }: SessionPlace): string | undefined {
  return SessionManager.findById(cwd, id, sessionDir);
}

/** Finds a session by the start of its id: among this directory's sessions, then among all. */
export function findSessionByPrefix(prefix: string, { cwd, sessionDir }: SessionPlace): string {
  const file = matchPrefix(prefix, cwd, sessionDir) ?? matchPrefix(prefix, undefined, sessionDir);
  if (file) return file;

  const advice = "Give the path of a session file, or pick one with pink -r.";
  throw new Error(`No session id starts with "${prefix}". ${advice}`);
}

/** Looks among the sessions of `cwd`, or without it among all. Throws when several would do. */
function matchPrefix(
  prefix: string,
  cwd: string | undefined,
  sessionDir: string | undefined,
): string | undefined {
  const matches = sessionFiles(cwd, sessionDir)
    .map((file) => ({ file, id: String(peekHeader(file).id) }))
    .filter(({ id }) => id.startsWith(prefix))
    .filter(({ file }) => !cwd || belongsTo(file, cwd));

  const exact = matches.find(({ id }) => id === prefix);
  if (exact) return exact.file;
  if (matches.length <= 1) return matches[0]?.file;

  const ids = matches.slice(0, IDS_NAMED).map(({ id }) => id);
  throw new Error(
    `Several sessions start with "${prefix}": ${ids.join(", ")}. Give more of the id.`,
  );
}

/**
 * Opens a session in its own directory. When that is gone, asks how to go on, or with nobody to
 * ask, throws with `wayOut`. `undefined` means that they cancelled.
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

  const proceed = `Continue in ${here.cwd}`;
  const fork = "Fork it into a new session there";
  const choice = await dialogs.select(problem, [proceed, fork, "Cancel"]);
  if (choice === proceed) return SessionManager.open(file, here.sessionDir, here.cwd);
  if (choice === fork) return SessionManager.forkFrom(file, here.cwd, here.sessionDir);
  return undefined;
}
