import fs from "node:fs";
import path from "node:path";
import { errorCode, errorText } from "../../support/errors.ts";
import { withFileLock } from "../../support/files.ts";
import { forbidsRename, overwriteInPlace } from "../../tools/store.ts";
import { isBehindLink, lookUp } from "./plan/check.ts";
import type { Move } from "./plan/moves.ts";
import { namesIn, onDisk, statOf } from "./store/names.ts";
import { Pace } from "./store/pace.ts";
import type { Store } from "./store/store.ts";
import {
  type FileVersion,
  isSame,
  type LinkVersion,
  OWNER_ACCESS,
  observe,
} from "./store/versions.ts";

export interface Outcome {
  done: Move[];
  /** These changed at the last moment, or something that stays is in their way. */
  left: Move[];
  failed: { file: string; reason: string }[];
}

/** One name for each folder, so that the next try clears what a killed one left. */
const TEMPORARY = ".pink-undo.tmp";

/** Carries out moves. What they replace is kept first, and each file is whole at every moment. */
export function restore(store: Store, moves: Move[], by: string): Promise<Outcome> {
  if (moves.length === 0) return Promise.resolve({ done: [], left: [], failed: [] });

  return withFileLock(store.directory, async () => {
    const restoring = new Restoring(store);
    await restoring.carryOut(await restoring.keep(moves, by));
    return restoring.outcome;
  });
}

const holdsData = ({ from }: Move): boolean => from !== undefined && from.kind !== "folder";
const becomesFolder = ({ to }: Move): boolean => to?.kind === "folder";

/** Whether what is there has to go before anything else can take its place. */
function isCleared({ from, to }: Move): boolean {
  if (!from) return false;
  return !to || (from.kind === "folder") !== (to.kind === "folder");
}

class Restoring {
  readonly outcome: Outcome = { done: [], left: [], failed: [] };
  private readonly pace = new Pace();
  private readonly givenUp = new Set<Move>();

  constructor(private readonly store: Store) {}

  /** Returns the moves that can go ahead. Rejects if the copies cannot be saved. */
  async keep(moves: Move[], by: string): Promise<Move[]> {
    const files = await this.store.packs.write(
      async (pack) => {
        const copies = [];
        for (const move of moves.filter(holdsData)) {
          if (this.pace.isDue) await this.pace.pause();
          const version = move.from?.kind === "other" ? undefined : observe(move.file, pack);
          if (version && isSame(version, move.from)) copies.push({ file: move.file, version });
          else this.leave(move);
        }
        return copies;
      },
      { flush: true },
    );

    if (files.length > 0) this.store.kept.add(by, files);
    return moves.filter((move) => !this.givenUp.has(move));
  }

  /** The moves are in the order of their paths, so a folder comes before what it holds. */
  async carryOut(moves: Move[]): Promise<void> {
    const folders = moves.filter(becomesFolder);
    const changingKind = moves.filter((move) => move.to && isCleared(move));
    const isInTheWay = ({ file }: Move): boolean =>
      changingKind.some((other) => file === other.file || file.startsWith(`${other.file}/`));
    const cleared = moves.filter(isCleared).reverse();

    await this.each(moves, (move) => this.unlock(move));
    await this.each(cleared.filter(isInTheWay), (move) => this.clear(move));
    await this.each(moves, (move) => this.create(move));

    // A file that was moved leaves its new place only once it is back in its old one.
    const stuck = new Set([...this.givenUp].map(({ file }) => file));
    await this.each(
      cleared.filter((move) => !isInTheWay(move)),
      (move) => {
        if (move.source && stuck.has(move.source)) this.leave(move);
        else this.clear(move);
      },
    );

    await this.each(folders.reverse(), (move) => this.setFolderMode(move));
    this.outcome.done = moves.filter((move) => !this.givenUp.has(move));
  }

  private async each(moves: Move[], step: (move: Move) => void): Promise<void> {
    for (const move of moves) {
      if (this.pace.isDue) await this.pace.pause();
      if (this.givenUp.has(move)) continue;

      try {
        step(move);
      } catch (error) {
        this.givenUp.add(move);
        this.outcome.failed.push({ file: move.file, reason: errorText(error) });
      }
    }
  }

  private leave(move: Move): void {
    this.givenUp.add(move);
    this.outcome.left.push(move);
  }

  /** The agent may have made a folder read-only. */
  private unlock({ file, from }: Move): void {
    if (from?.kind !== "folder" || (from.mode & OWNER_ACCESS) === OWNER_ACCESS) return;
    if (lookUp(file)?.kind === "folder") fs.chmodSync(onDisk(file), from.mode | OWNER_ACCESS);
  }

  private clear(move: Move): void {
    const { file, from } = move;
    const now = lookUp(file);
    if (!now) return;

    if (now.kind !== "folder") {
      if (isSame(now, from)) fs.unlinkSync(onDisk(file));
      else this.leave(move);
    } else if (from?.kind === "folder" && isDispensable(file)) {
      fs.rmSync(onDisk(`${file}/${TEMPORARY}`), { force: true });
      fs.rmdirSync(onDisk(file));
    } else if (move.to) {
      this.leave(move);
    } else {
      // A folder that holds something which stays is no news: that thing is.
      this.givenUp.add(move);
    }
  }

  private create(move: Move): void {
    const { file, to } = move;
    if (!to || to.kind === "other") return;
    if (isBehindLink(file) || !makeFolders(path.dirname(file))) return this.leave(move);

    if (to.kind !== "folder") return this.replace(move, to);
    if (!statOf(file)) fs.mkdirSync(onDisk(file));
    if (statOf(file)?.isDirectory()) fs.chmodSync(onDisk(file), to.mode | OWNER_ACCESS);
    else this.leave(move);
  }

  private replace(move: Move, version: FileVersion | LinkVersion): void {
    const { file } = move;
    const temporary = onDisk(`${path.dirname(file)}/${TEMPORARY}`);
    const expected = isCleared(move) ? undefined : move.from;

    try {
      fs.rmSync(temporary, { force: true });
      if (version.kind === "link") fs.symlinkSync(onDisk(version.target), temporary);
      else this.writeCopy(temporary, version, file);

      if (isSame(lookUp(file), expected)) fs.renameSync(temporary, onDisk(file));
      else this.leave(move);
    } catch (error) {
      // In place, a file's other names would change too, and those are no part of the plan.
      const isLoneFile = expected?.kind === "file" && statOf(file)?.nlink === 1;
      if (!forbidsRename(error) || !isLoneFile || version.kind !== "file") throw error;
      this.replaceInPlace(move, version);
    } finally {
      fs.rmSync(temporary, { force: true });
    }
  }

  /** For a file that is mounted, or in a read-only folder. */
  private replaceInPlace(move: Move, { content, mode }: FileVersion): void {
    const now = lookUp(move.file);
    if (now?.kind !== "file" || !isSame(now, move.from)) return this.leave(move);

    overwriteInPlace(move.file, this.store.packs.read(content));
    if (now.mode !== mode) fs.chmodSync(move.file, mode);
  }

  private writeCopy(temporary: fs.PathLike, { content, mode }: FileVersion, file: string): void {
    const bytes = this.store.packs.read(content);
    fs.writeFileSync(temporary, bytes, { flag: "wx", mode: 0o600, flush: true });

    const owner = statOf(file) ?? statOf(path.dirname(file));
    if (owner && process.getuid?.() === 0) fs.chownSync(temporary, owner.uid, owner.gid);
    fs.chmodSync(temporary, mode);
  }

  private setFolderMode({ file, to }: Move): void {
    if (to?.kind === "folder") fs.chmodSync(onDisk(file), to.mode);
  }
}

/** Removing the working directory would leave the session with nowhere to run. */
function isDispensable(folder: string): boolean {
  return folder !== process.cwd() && namesIn(folder).every((name) => name === TEMPORARY);
}

/** False when a file is in the way. */
function makeFolders(folder: string): boolean {
  try {
    fs.mkdirSync(onDisk(folder), { recursive: true });
    return true;
  } catch (error) {
    if (errorCode(error) === "EEXIST" || errorCode(error) === "ENOTDIR") return false;
    throw error;
  }
}
