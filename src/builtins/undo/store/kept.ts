import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { PRIVATE_FILE_MODE, readTextFile, writeFileAtomic } from "../../../support/files.ts";
import { isRecord, parseJson } from "../../../support/schema.ts";
import type { Version } from "./versions.ts";

export const KEPT_DAYS = 30;

/** What one undo, redo, revert or recovery removed or overwrote. */
export interface Batch {
  id: string;
  time: number;
  /** The command that it gave way to. */
  by: string;
  files: { file: string; version: Version }[];
}

export class Kept {
  constructor(readonly directory: string) {}

  /** It is on the disk when this returns. */
  add(by: string, files: Batch["files"]): void {
    const time = Date.now();
    const id = `${time}-${randomBytes(3).toString("hex")}`;
    const batch: Batch = { id, time, by, files };
    writeFileAtomic(this.fileOf(id), JSON.stringify(batch), PRIVATE_FILE_MODE);
  }

  /** The latest first. */
  list(): Batch[] {
    const ids = fs.existsSync(this.directory) ? fs.readdirSync(this.directory) : [];
    return ids
      .sort()
      .reverse()
      .flatMap((id) => {
        const batch = parseJson(readTextFile(this.fileOf(id)));
        return isRecord(batch) && batch.id === id ? [batch as unknown as Batch] : [];
      });
  }

  fileOf(id: string): string {
    return path.join(this.directory, id);
  }
}
