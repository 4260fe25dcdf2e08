import { lookUp } from "./plan/check.ts";
import { type Batch, KEPT_DAYS } from "./store/kept.ts";
import { isSame } from "./store/versions.ts";
import type { Workspace } from "./workspace.ts";

export interface KeptBatch {
  id: string;
  time: string;
  by: string;
  files: string[];
}

export interface Recovered {
  restored: string[];
  /** Something else is in their way, such as a folder with files in it. */
  conflicts: string[];
}

/** Lists and brings back what undo has removed or overwritten, in any session of the project. */
export class Recovery {
  constructor(private readonly workspace: Workspace) {}

  /** The latest first. */
  list(): KeptBatch[] {
    return this.workspace.store.kept.list().map(({ id, time, by, files }) => ({
      id,
      by,
      time: new Date(time).toISOString(),
      files: files.map(({ file }) => this.workspace.nameOf(file)),
    }));
  }

  /** From one batch, or else from the latest that has the path. What it replaces is kept in turn. */
  async recover({ id, path }: { id?: string; path?: string }): Promise<Recovered> {
    const { nameOf } = this.workspace;
    const moves = this.find(id, path)
      .map(({ file, version }) => ({ file, from: lookUp(file), to: version }))
      .filter(({ from, to }) => !isSame(from, to));

    const { done, left } = await this.workspace.restore(moves, "/recover");
    return {
      restored: done.map(({ file }) => nameOf(file)),
      conflicts: left.map(({ file }) => nameOf(file)),
    };
  }

  private find(id: string | undefined, typed: string | undefined): Batch["files"] {
    const isWanted = this.workspace.filterFor(typed);
    for (const batch of this.workspace.store.kept.list()) {
      const files = batch.files.filter(({ file }) => isWanted(file));
      if (files.length > 0 && (id === undefined || batch.id === id)) return files;
    }

    const what = typed ?? id;
    const subject = what ? `Nothing is kept as ${what}` : "Nothing is kept";
    throw new Error(`${subject}. Undo keeps what it replaces for ${KEPT_DAYS} days.`);
  }
}
