import fs from "node:fs";
import { fuzzyFilter } from "../../../components/selector.tsx";
import { resolvePath } from "../../../support/paths.ts";
import { ripgrep } from "../../../tools/ripgrep.ts";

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

/** Fuzzy search over a project's files and folders, less what git ignores. Folders end in a slash. */
export class FileSearch {
  private index: Promise<{ path: string; lower: string }[]> | undefined;
  private listedAt = Number.POSITIVE_INFINITY;

  constructor(private readonly cwd: string) {}

  async find(query: string): Promise<string[]> {
    // A stale list still answers while the next one is being made.
    if (Date.now() - this.listedAt > FRESH_FOR_MS)
      void this.list().then((fresh) => Object.assign(this, { index: Promise.resolve(fresh) }));
    this.index ??= this.list();
    const all = await this.index;
    const wanted = query.toLowerCase();
    const candidates = new Set<string>();
    for (const fits of [
      (text: string) => text.includes(wanted),
      (text: string) => hasInOrder(text, wanted),
    ]) {
      for (const { path, lower } of all) {
        if (candidates.size >= SCORED) break;
        if (fits(lower)) candidates.add(path);
      }
    }
    if (query.endsWith("/")) candidates.delete(query);
    return fuzzyFilter([...candidates], query, (path) => path).slice(0, OFFERED);
  }

  private async list(): Promise<{ path: string; lower: string }[]> {
    this.listedAt = Number.POSITIVE_INFINITY;
    const paths = new Set<string>();
    for await (const file of ripgrep(["--files"], this.cwd)) {
      for (
        let end = file.length;
        end > 0 && !paths.has(file.slice(0, end));
        end = file.lastIndexOf("/", end - 2) + 1
      )
        paths.add(file.slice(0, end));
      if (paths.size > MOST_FILES) break;
    }
    this.listedAt = Date.now();
    return [...paths]
      .sort((a, b) => a.length - b.length)
      .map((path) => ({ path, lower: path.toLowerCase() }));
  }
}

/** What a path that is partly typed could go on as, the way a shell completes it. */
export function completePath(cwd: string, typed: string): string[] {
  const folder = typed.slice(0, typed.lastIndexOf("/") + 1);
  const start = typed.slice(folder.length).toLowerCase();
  try {
    return fs
      .readdirSync(resolvePath(cwd, folder), { withFileTypes: true })
      .filter(
        ({ name }) =>
          name.toLowerCase().startsWith(start) && (start !== "" || !name.startsWith(".")),
      )
      .slice(0, SCORED)
      .map((entry) => folder + entry.name + (entry.isDirectory() ? "/" : ""));
  } catch {
    return [];
  }
}
