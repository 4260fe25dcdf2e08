import ignore, { type Ignore } from "ignore";
import { digest } from "../../../support/digest.ts";
import { readBytes } from "../store/versions.ts";
import { gitDirectoryOf } from "./repository.ts";

interface Layer {
  folder: string;
  patterns: Ignore;
}

/** What the `.gitignore` files from the root down to one folder leave out. */
export class IgnoreRules {
  constructor(
    private readonly layers: Layer[] = [],
    /** Changes whenever the rules do. */
    readonly signature = "",
  ) {}

  /** The rules inside a folder that holds these names. */
  within(folder: string, names: string[]): IgnoreRules {
    const files: string[] = [];
    if (names.includes(".git")) files.push(`${gitDirectoryOf(folder)}/info/exclude`);
    if (names.includes(".gitignore")) files.push(`${folder}/.gitignore`);

    const text = files.map(readRules).join("\n");
    if (!/^[^#\s]/m.test(text)) return this;

    const patterns = ignore({ ignorecase: false, allowRelativePaths: true }).add(text);
    const signature = digest(`${this.signature}\n${folder}\n${text}`, 12);
    return new IgnoreRules([{ folder, patterns }, ...this.layers], signature);
  }

  /** The nearest file that speaks of a path decides. */
  ignores(file: string, isFolder: boolean): boolean {
    for (const { folder, patterns } of this.layers) {
      const relative = file.slice(folder.length + 1);
      const { ignored, unignored } = patterns.test(isFolder ? `${relative}/` : relative);
      if (ignored || unignored) return ignored;
    }
    return false;
  }
}

function readRules(file: string): string {
  try {
    return new TextDecoder().decode(readBytes(file));
  } catch {
    return "";
  }
}
