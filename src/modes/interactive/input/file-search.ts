import fs from "node:fs";
import { fuzzyFilter } from "../../../components/selector.tsx";
import { resolvePath } from "../../../support/paths.ts";
import { ripgrep } from "../../../tools/ripgrep.ts";

interface Listed {
  path: string;
  lowerCase: string;
}

const MOST_FILES = 300_000;
const FRESH_FOR_MS = 5000;
/** Only this many of the paths that could match are scored, the shortest first. */
const SCORED = 1000;
const OFFERED = 50;

function hasInOrder(text: string, letters: string): boolean {
  let at = -1;
  for (const letter of letters) {
    at = text.indexOf(letter, at + 1);
    if (at < 0) return false;
  }
  return true;
}

/** The paths that hold the query as it is, and then those that hold its letters in order. */
function candidatesFor(query: string, listed: Listed[]): Set<string> {
  const wanted = query.toLowerCase();
  const candidates = new Set<string>();
  const collect = (fits: (text: string) => boolean): void => {
    for (const { path, lowerCase } of listed) {
      if (candidates.size >= SCORED) return;
      if (fits(lowerCase)) candidates.add(path);
    }
  };

  collect((text) => text.includes(wanted));
  collect((text) => hasInOrder(text, wanted));
  return candidates;
}

/** Adds a file, and the folders above it that are not there yet. */
function addWithFolders(paths: Set<string>, file: string): void {
  let path = file;
  while (path && !paths.has(path)) {
    paths.add(path);
    // The search starts before the last character, which in a folder is its own slash.
    const folderLength = path.lastIndexOf("/", path.length - 2) + 1;
    path = path.slice(0, folderLength);
  }
}

/** Fuzzy search over a project's files and folders, less what git ignores. Folders end in `/`. */
export class FileSearch {
  private index: Promise<Listed[]> | undefined;
  /** Unset while a list is being made. */
  private listedAt: number | undefined;

  constructor(private readonly cwd: string) {}

  async find(query: string): Promise<string[]> {
    const isStale = this.listedAt !== undefined && Date.now() - this.listedAt > FRESH_FOR_MS;
    if (isStale) void this.refresh();
    this.index ??= this.list();

    const candidates = candidatesFor(query, await this.index);
    if (query.endsWith("/")) candidates.delete(query);
    return fuzzyFilter([...candidates], query, (path) => path).slice(0, OFFERED);
  }

  /** The stale list still answers while the next one is being made. */
  private async refresh(): Promise<void> {
    const fresh = await this.list();
    this.index = Promise.resolve(fresh);
  }

  private async list(): Promise<Listed[]> {
    this.listedAt = undefined;
    const paths = new Set<string>();
    for await (const file of ripgrep(["--files"], this.cwd)) {
      addWithFolders(paths, file);
      if (paths.size > MOST_FILES) break;
    }
    this.listedAt = Date.now();

    return [...paths]
      .sort((a, b) => a.length - b.length)
      .map((path) => ({ path, lowerCase: path.toLowerCase() }));
  }
}

/** What a path that is partly typed could go on as, the way a shell completes it. */
export function completePath(cwd: string, typed: string): string[] {
  const folder = typed.slice(0, typed.lastIndexOf("/") + 1);
  const start = typed.slice(folder.length).toLowerCase();
  const fits = ({ name }: fs.Dirent): boolean => {
    if (start === "") return !name.startsWith(".");
    return name.toLowerCase().startsWith(start);
  };

  try {
    return fs
      .readdirSync(resolvePath(cwd, folder), { withFileTypes: true })
      .filter(fits)
      .slice(0, SCORED)
      .map((entry) => folder + entry.name + (entry.isDirectory() ? "/" : ""));
  } catch {
    return [];
  }
}
