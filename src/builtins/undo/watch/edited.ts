import type { Change } from "../store/journal.ts";
import type { PackWriter } from "../store/packs.ts";
import {
  contentOf,
  isSame,
  observe,
  stampOf,
  type Version,
  wasWrittenBefore,
} from "../store/versions.ts";
import { entryAt, type Folder } from "./picture.ts";
import { lookAt } from "./scan.ts";

const MOST_FILES = 200;

/**
 * The files that a session's edits have touched. Those that no picture covers, such as `.env`, are
 * watched through later commands too, or what a command did to them would pass for the user's work.
 */
export class EditedFiles {
  /** With the last version that was seen, which saves copying it again. The latest come last. */
  private readonly versions = new Map<string, Version | undefined>();

  constructor(
    private readonly root: string,
    private readonly mostBytes: number,
  ) {}

  note(changes: Change[]): void {
    for (const { file, after } of changes) {
      this.versions.delete(file);
      if (after?.kind === "file") this.versions.set(file, after);
    }
    for (const file of [...this.versions.keys()].slice(0, -MOST_FILES)) this.versions.delete(file);
  }

  /** What the picture leaves out, as it is at the start of a command. */
  before(picture: Folder, pack: PackWriter): Change[] {
    return [...this.versions].flatMap(([file, known]) => {
      if (entryAt(picture, this.root, file)?.kind === "file") return [];

      const before = this.copy(file, known, pack);
      return before ? [{ file, before }] : [];
    });
  }

  /** Those of them that have been changed or removed since `start`. */
  after(watched: Change[], start: number, pack: PackWriter): Change[] {
    return watched.flatMap(({ file, before }): Change[] => {
      const stat = lookAt(file);
      if (!stat) return [{ file, before }];

      const after = this.copy(file, before, pack);
      if (!after || isSame(before, after)) return [];

      const stamp = stampOf(stat);
      const isBroughtIn = contentOf(after) !== contentOf(before) && wasWrittenBefore(stamp, start);
      return [{ file, before, after, ...(isBroughtIn && { isBroughtIn, stamp }) }];
    });
  }

  /** `undefined` unless it is a file that can be copied. */
  private copy(file: string, known: Version | undefined, pack: PackWriter): Version | undefined {
    const stat = lookAt(file);
    if (!stat?.isFile() || stat.size > this.mostBytes) return undefined;

    try {
      return observe(file, pack, known);
    } catch {
      return undefined;
    }
  }
}
