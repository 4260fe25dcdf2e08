import { existsSync } from "node:fs";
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

export function locateSession(typed: string, place: SessionPlace, mustExist: boolean): string {
  const file = resolvePath(place.cwd, typed);
  if (!/[\\/]|\.jsonl$/.test(typed)) return findSessionByPrefix(typed, place);
  if (mustExist && !existsSync(file))
    throw new Error(`There is no session file at ${file}. Check the path.`);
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
  const existing = id === undefined ? undefined : findSessionById(id, place);
  const open = (file: string): Promise<SessionManager | undefined> =>
    openSession(
      file,
      place,
      chooser?.dialogs,
      `To go on in the current directory, run: pink --fork ${file}`,
    );
  if (flags.session === false) return SessionManager.inMemory(cwd, { id });
  if (flags.session && id)
    throw new Error("--session-id cannot be used with --session. Choose one.");
  if (flags.fork && existing)
    throw new Error(`A session with the id "${id}" exists already. Choose another id.`);
  if (flags.fork)
    return SessionManager.forkFrom(locateSession(flags.fork, place, true), cwd, sessionDir, { id });
  if (flags.session) {
    const file = locateSession(flags.session, place, false);
    const isNew = !existsSync(file);
    const log = await open(file);
    if (isNew) log?.warnings.push(`There was no session at ${file}, so a new one starts there.`);
    return log;
  }
  if (flags.resume) {
    if (!chooser)
      throw new Error(
        "--resume needs a terminal to pick in. Use -c, or --session with a path or an id.",
      );
    const file = await chooser.pickSession(place);
    return file === undefined ? undefined : open(file);
  }
  if (flags.continue) return SessionManager.continueRecent(cwd, sessionDir);
  return existing
    ? SessionManager.open(existing, sessionDir, cwd)
    : SessionManager.create(cwd, sessionDir, { id });
}
