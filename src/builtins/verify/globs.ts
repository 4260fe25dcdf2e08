import picomatch from "picomatch";
import { errorText } from "../../support/errors.ts";
import { type PathTest, pathTest } from "../permissions/patterns.ts";

/** Throws for a glob that could not mean what was intended. */
export function requireSound(globs: string[]): void {
  for (const glob of globs) {
    const pattern = glob.replace(/^!/, "").trim();
    if (!pattern) throw new Error('--protect needs a glob, as in --protect "tests/**".');

    try {
      picomatch.makeRe(pattern, { strictBrackets: true });
    } catch (error) {
      throw new Error(`--protect "${glob}" is not a glob. ${errorText(error)}`);
    }
  }

  if (globs.every(isException)) {
    throw new Error('A --protect glob with ! only makes an exception. Add one such as "tests/**".');
  }
}

function isException(glob: string): boolean {
  return glob.startsWith("!");
}

/** The globs of `--protect`, which read as the paths of permission rules do. */
export class Globs {
  readonly wanted = new Map<string, PathTest>();
  private readonly exceptions: PathTest[] = [];

  constructor(globs: string[], cwd: string) {
    requireSound(globs);
    for (const glob of globs) {
      const test = pathTest(glob.replace(/^!/, "").trim(), [cwd], true);
      if (isException(glob)) this.exceptions.push(test);
      else this.wanted.set(glob, test);
    }
  }

  /** Takes an absolute path, and follows no link. */
  fits(file: string): boolean {
    const matches = (test: PathTest): boolean => test.fits(file);
    return [...this.wanted.values()].some(matches) && !this.exceptions.some(matches);
  }
}
