import fs from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { digest } from "../../../support/digest.ts";
import { realTarget } from "../../../support/files.ts";
import { ancestors } from "../../../support/paths.ts";
import { Journal } from "./journal.ts";
import { Kept } from "./kept.ts";
import { Packs } from "./packs.ts";

/** All that undo holds for one project. The sessions in that project share it. */
export class Store {
  /** The enclosing repository, or else the working directory. */
  readonly root: string;
  readonly directory: string;
  /** Where the first format kept this project, as a git directory. */
  readonly legacyDirectory: string;
  readonly packs: Packs;
  readonly journal: Journal;
  readonly kept: Kept;

  constructor(cwd: string, agentDir: string) {
    const here = realTarget(cwd);
    const isRepository = (folder: string): boolean =>
      folder !== homedir() && fs.existsSync(path.join(folder, ".git"));
    this.root = ancestors(here).find(isRepository) ?? here;

    this.legacyDirectory = path.join(agentDir, "pink", "undo", digest(this.root, 16));
    this.directory = `${this.legacyDirectory}.2`;
    this.packs = new Packs(path.join(this.directory, "packs"));
    this.journal = new Journal(path.join(this.directory, "steps"));
    this.kept = new Kept(path.join(this.directory, "kept"));
  }

  /** Names the latest picture, which spares the next scan from reading unchanged files. */
  get latestFile(): string {
    return path.join(this.directory, "latest");
  }
}
