import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { fuzzyFilter } from "../../../components/selector.tsx";
import { resolvePath } from "../../../support/paths.ts";
import { ripgrep } from "../../../tools/ripgrep.ts";

interface Listed {
  path: string;
  lowerCase: string;
}

const MOST_FILES = 300_000;
/** How long a search waits for a new list, if the old one has an answer. */
const PATIENCE_MS = 150;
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
  private listed: Listed[] | undefined;
  /** Set while a list is being made, with the time after which the old one answers meanwhile. */
  private listing: { done: Promise<void>; overdue: Promise<void> } | undefined;
  private isStale = true;

  constructor(private readonly cwd: string) {}

  /** Files come and go between one mention and the next, so each starts with a new list. */
  expire(): void {
    this.isStale = true;
  }

  async find(query: string): Promise<string[]> {
    if (this.isStale) this.refresh();

    const { listing } = this;
    if (listing) await Promise.race([listing.done, listing.overdue]);
    const found = this.search(query);
    if (found.length > 0 || !listing) return found;

    await listing.done;
    return this.search(query);
  }

  private search(query: string): string[] {
    const candidates = candidatesFor(query, this.listed ?? []);
    if (query.endsWith("/")) candidates.delete(query);
    return fuzzyFilter([...candidates], query, (path) => path).slice(0, OFFERED);
  }

  private refresh(): void {
    this.isStale = false;
    this.listing ??= { done: this.replaceList(), overdue: sleep(PATIENCE_MS) };
  }

  private async replaceList(): Promise<void> {
    try {
      this.listed = await this.list();
    } finally {
      this.listing = undefined;
    }
  }

  private async list(): Promise<Listed[]> {
    const paths = new Set<string>();
    for await (const file of ripgrep(["--files"], this.cwd)) {
      addWithFolders(paths, file);
      if (paths.size > MOST_FILES) break;
    }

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
