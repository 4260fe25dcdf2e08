import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { realPath } from "../permissions/patterns.ts";
import { Globs } from "./globs.ts";

type Original = { data: Buffer; mode: number } | { linkTarget: string };

const MOST_FILES = 100_000;
const MOST_MEGABYTES = 512;
const MOST_NAMED = 10;
/** Running the tests rewrites these. They count only for a glob that starts inside one. */
const SKIPPED_FOLDERS = new Set([".git", "node_modules", "__pycache__", ".pytest_cache"]);

/** The protected files as a run found them. */
export class Protection {
  private readonly globs: Globs;
  private readonly root: string;
  /** Where to look for files. */
  private readonly starts: string[];
  private readonly originals = new Map<string, Original>();
  /** Those above the files, each after its own parent. */
  private readonly folders = new Set<string>();
  private bytes = 0;

  constructor(
    private readonly typed: string[],
    cwd: string,
  ) {
    this.root = realPath(cwd);
    this.globs = new Globs(typed, this.root);

    const tests = [...this.globs.wanted.values()];
    this.starts = tests.flatMap(({ bases }) => (bases.length > 0 ? bases : [this.root]));
    this.acceptNewFiles();
  }

  /** From now on they are protected too. */
  acceptNewFiles(): void {
    for (const file of this.newFiles()) this.remember(file);
  }

  isIntact(): boolean {
    return (
      [...this.folders].every((folder) => statOf(folder)?.isDirectory()) &&
      [...this.originals].every(([file, original]) => isAsBefore(file, original)) &&
      this.newFiles().length === 0
    );
  }

  /** A glob that matches nothing is more often a slip than a guard against new files. */
  idleGlobs(): string[] {
    const files = [...this.originals.keys()];
    const idle = [...this.globs.wanted].filter(([, { fits }]) => !files.some(fits));
    return idle.map(([glob]) => glob);
  }

  findAmong(files: string[], ownCwd: string | undefined): string | undefined {
    const all = [this.globs];
    if (ownCwd) all.push(new Globs(this.typed, ownCwd));

    const isProtected = (file: string): boolean => all.some((globs) => globs.fits(file));
    const found = files.find((file) => isProtected(file) || isProtected(realPath(file)));
    return found && path.relative(ownCwd ?? this.root, found);
  }

  /**
   * Makes the files as they were. Whatever is in the way is moved to a temporary folder. Returns
   * what to tell of that, or `undefined` if nothing had changed.
   */
  putBack(): string | undefined {
    const attic = new Attic(this.root);
    const touched: string[] = [];

    // A link in a folder's place must not lead the writes somewhere else.
    for (const folder of this.folders) {
      if (statOf(folder)?.isDirectory()) continue;
      attic.take(folder);
      fs.mkdirSync(folder);
    }

    for (const [file, original] of this.originals) {
      if (isAsBefore(file, original)) continue;
      attic.take(file);
      restore(file, original);
      touched.push(file);
    }

    for (const file of this.newFiles()) {
      attic.take(file);
      touched.push(file);
    }
    return touched.length > 0 ? this.describe(touched, attic) : undefined;
  }

  private describe(touched: string[], { folder }: Attic): string {
    const names = touched.slice(0, MOST_NAMED).map((file) => path.relative(this.root, file));
    if (touched.length > MOST_NAMED) names.push(`and ${touched.length - MOST_NAMED} more`);

    const said = `Protected files were put back as they were: ${names.join(", ")}.`;
    return folder ? `${said} The changes are kept in ${folder}.` : said;
  }

  /** The files and links that fit the globs, and were not there before. */
  private newFiles(): string[] {
    const found = new Set<string>();
    const visit = (file: string, kind: fs.Dirent | fs.Stats): void => {
      if (!kind.isDirectory()) {
        const isKept = kind.isFile() || kind.isSymbolicLink();
        if (isKept && (this.globs.fits(file) || this.starts.includes(file))) found.add(file);
        return;
      }
      for (const entry of fs.readdirSync(file, { withFileTypes: true })) {
        const isSkipped = entry.isDirectory() && SKIPPED_FOLDERS.has(entry.name);
        if (!isSkipped) visit(path.join(file, entry.name), entry);
      }
    };

    for (const start of this.starts) {
      const parent = path.dirname(start);
      const stat = realPath(parent) === parent && statOf(start);
      if (stat) visit(start, stat);
    }
    return [...found].filter((file) => !this.originals.has(file));
  }

  private remember(file: string): void {
    const stat = fs.lstatSync(file);
    this.bytes += stat.size;
    if (this.originals.size >= MOST_FILES || this.bytes > MOST_MEGABYTES * 2 ** 20) {
      const limit = `${MOST_FILES} files or ${MOST_MEGABYTES} MB`;
      throw new Error(`--protect covers more than ${limit}. Give narrower globs.`);
    }

    this.rememberFolder(path.dirname(file));
    if (stat.isFile()) this.originals.set(file, { data: fs.readFileSync(file), mode: stat.mode });
    else this.originals.set(file, { linkTarget: fs.readlinkSync(file) });
  }

  private rememberFolder(folder: string): void {
    const parent = path.dirname(folder);
    if (this.folders.has(folder) || parent === folder) return;

    this.rememberFolder(parent);
    this.folders.add(folder);
  }
}

/** Keeps what is taken out of the project, since it may be the user's own edit. */
class Attic {
  folder: string | undefined;

  constructor(private readonly root: string) {}

  take(file: string): void {
    const stat = statOf(file);
    if (!stat) return;

    this.folder ??= fs.mkdtempSync(path.join(tmpdir(), "pink-protected-"));
    const name = path.relative(this.root, file).replaceAll(`..${path.sep}`, "");
    fs.cpSync(file, path.join(this.folder, name), { recursive: true, verbatimSymlinks: true });
    fs.rmSync(file, { recursive: true });
  }
}

function statOf(file: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(file);
  } catch {
    return undefined;
  }
}

function isAsBefore(file: string, original: Original): boolean {
  const stat = statOf(file);
  if (!stat) return false;
  if ("linkTarget" in original) {
    return stat.isSymbolicLink() && fs.readlinkSync(file) === original.linkTarget;
  }

  const looksAlike = stat.mode === original.mode && stat.size === original.data.length;
  return looksAlike && fs.readFileSync(file).equals(original.data);
}

function restore(file: string, original: Original): void {
  if ("linkTarget" in original) {
    fs.symlinkSync(original.linkTarget, file);
    return;
  }
  fs.writeFileSync(file, original.data, { flag: "wx" });
  fs.chmodSync(file, original.mode);
}
