import { existsSync } from "node:fs";
import type { ResolvedSettings } from "../config/settings.ts";
import type { Dialogs } from "../protocol/ui.ts";
import { SessionManager } from "../session/log/manager.ts";
import {
  findSessionById,
  findSessionByPrefix,
  openSession,
  type SessionPlace,
} from "../session/log/open.ts";
import { resolvePath } from "../support/paths.ts";
import type { Flags } from "./flags.ts";

/** What only the terminal can do before there is a session. */
export interface Chooser {
  dialogs: Dialogs;
  pickSession(place: SessionPlace): Promise<string | undefined>;
}

const LOOKS_LIKE_PATH = /[\\/]|\.jsonl$/;

export function sessionPlace(
  cwd: string,
  flags: Pick<Flags, "sessionDir">,
  settings: ResolvedSettings,
): SessionPlace {
  const typed = flags.sessionDir || process.env.PI_CODING_AGENT_SESSION_DIR || settings.sessionDir;
  return { cwd, sessionDir: typed ? resolvePath(cwd, typed) : undefined };
}

/** The file that a path, or the start of a session's id, stands for. */
export function locateSession(typed: string, place: SessionPlace, mustExist: boolean): string {
  if (!LOOKS_LIKE_PATH.test(typed)) return findSessionByPrefix(typed, place);

  const file = resolvePath(place.cwd, typed);
  if (mustExist && !existsSync(file)) {
    throw new Error(`There is no session file at ${file}. Check the path.`);
  }
  return file;
}

/** The session that the flags ask for; `undefined` when the user backs out. */
export async function chooseSession(
  flags: Flags,
  place: SessionPlace,
  chooser?: Chooser,
): Promise<SessionManager | undefined> {
  const { cwd, sessionDir } = place;
  const id = flags.sessionId;
  if (flags.session === false) return SessionManager.inMemory(cwd, { id });
  if (flags.session && id) {
    throw new Error("--session-id cannot be used with --session. Choose one.");
  }

  if (flags.fork) return fork(flags.fork, id, place);
  if (flags.session) return openTyped(flags.session, place, chooser);
  if (flags.resume) return pick(place, chooser);
  if (flags.continue) return SessionManager.continueRecent(cwd, sessionDir);

  const existing = id === undefined ? undefined : findSessionById(id, place);
  if (existing) return SessionManager.open(existing, sessionDir, cwd);
  return SessionManager.create(cwd, sessionDir, { id });
}

function fork(typed: string, id: string | undefined, place: SessionPlace): SessionManager {
  if (id !== undefined && findSessionById(id, place)) {
    throw new Error(`A session with the id "${id}" exists already. Choose another id.`);
  }

  const source = locateSession(typed, place, true);
  return SessionManager.forkFrom(source, place.cwd, place.sessionDir, { id });
}

async function openTyped(
  typed: string,
  place: SessionPlace,
  chooser?: Chooser,
): Promise<SessionManager | undefined> {
  const file = locateSession(typed, place, false);
  const isNew = !existsSync(file);

  const log = await open(file, place, chooser);
  if (isNew) log?.warnings.push(`There was no session at ${file}, so a new one starts there.`);
  return log;
}

async function pick(place: SessionPlace, chooser?: Chooser): Promise<SessionManager | undefined> {
  if (!chooser) {
    throw new Error(
      "--resume needs a terminal to pick in. Use -c, or --session with a path or an id.",
    );
  }

  const file = await chooser.pickSession(place);
  if (file === undefined) return undefined;
  return open(file, place, chooser);
}

function open(
  file: string,
  place: SessionPlace,
  chooser?: Chooser,
): Promise<SessionManager | undefined> {
  const wayOut = `To go on in the current directory, run: pink --fork ${file}`;
  return openSession(file, place, chooser?.dialogs, wayOut);
}
