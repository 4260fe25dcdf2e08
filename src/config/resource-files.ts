import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { readJsonFile } from "../support/json-file.ts";
import { resolvePath } from "../support/paths.ts";
import { isRecord } from "../support/schema.ts";

export const RESOURCE_KINDS = ["extensions", "skills", "prompts", "themes"] as const;
export type ResourceKind = (typeof RESOURCE_KINDS)[number];

const SUFFIXES: Record<ResourceKind, RegExp> = {
  extensions: /(?<!\.d)\.[cm]?[jt]s$/,
  skills: /\.md$/,
  prompts: /\.md$/,
  themes: /\.json$/,
};
const DEEPEST_SKILL = 8;
/** A file that stands for the folder that it is in. */
const MAIN_FILE = /^(SKILL\.md|index\.[jt]s)$/i;

/** For packages that most starts do not need, in code that cannot await. */
const load = createRequire(import.meta.url);

export function isGlob(entry: string): boolean {
  return /[*?{]/.test(entry);
}

/** In any case, so that a skill written on macOS or Windows loads everywhere. */
export function isSkillFile(file: string): boolean {
  return path.basename(file).toLowerCase() === "skill.md";
}

function isDirectory(file: string): boolean {
  return fs.existsSync(`${file}/`);
}

function childrenOf(directory: string): string[] {
  return fs
    .readdirSync(directory)
    .filter((name) => !name.startsWith(".") && name !== "node_modules")
    .sort()
    .map((name) => path.join(directory, name));
}

/** The `pi` key of a folder's package.json. */
function manifestOf(directory: string): Partial<Record<ResourceKind, unknown>> | undefined {
  const { pi } = readJsonFile(path.join(directory, "package.json"));
  return isRecord(pi) ? pi : undefined;
}

/** The files that make a folder an extension: those that its manifest lists, or its index. */
function entryPoints(directory: string): string[] {
  const listed = manifestOf(directory)?.extensions;
  if (Array.isArray(listed)) return expandManifestEntries("extensions", directory, listed);

  const candidates = ["index.ts", "index.js"].map((name) => path.join(directory, name));
  const index = candidates.find(fs.existsSync);
  return index ? [index] : [];
}

function skillsUnder(directory: string, depth: number): string[] {
  const children = childrenOf(directory);
  const ownSkill = children.find(isSkillFile);
  if (ownSkill) return [ownSkill];

  const skills: string[] = [];
  for (const child of children) {
    if (isDirectory(child)) {
      if (depth < DEEPEST_SKILL) skills.push(...skillsUnder(child, depth + 1));
    } else if (depth === 0 && child.endsWith(".md")) {
      skills.push(child);
    }
  }
  return skills;
}

/** The files of one kind that a path stands for: itself, or what a folder holds. */
export function filesAt(kind: ResourceKind, location: string): string[] {
  if (!isDirectory(location)) return fs.existsSync(location) ? [location] : [];

  if (kind === "extensions") {
    const ownEntryPoints = entryPoints(location);
    if (ownEntryPoints.length > 0) return ownEntryPoints;
  }
  return filesInside(kind, location);
}

/** What a folder holds, whatever its own manifest says. */
function filesInside(kind: ResourceKind, directory: string): string[] {
  if (kind === "skills") return skillsUnder(directory, 0);

  const files: string[] = [];
  for (const child of childrenOf(directory)) {
    if (isDirectory(child)) {
      if (kind === "extensions") files.push(...entryPoints(child));
    } else if (SUFFIXES[kind].test(child)) {
      files.push(child);
    }
  }
  return files;
}

/**
 * Whether a pattern names a file, by its path from `base` or its name, or the folder that it is the
 * main file of.
 */
function isNamed(file: string, base: string, pattern: string): boolean {
  const candidates = [file];
  if (MAIN_FILE.test(path.basename(file))) candidates.push(path.dirname(file));

  if (!isGlob(pattern)) {
    const isAtOrUnder = `${file}/`.startsWith(`${resolvePath(base, pattern)}/`);
    return isAtOrUnder || candidates.some((candidate) => path.basename(candidate) === pattern);
  }

  const picomatch: typeof import("picomatch") = load("picomatch");
  const fits = picomatch(pattern.replace(/^\.\//, ""), { dot: true });
  return candidates.some((candidate) => {
    const spellings = [path.relative(base, candidate), path.basename(candidate), candidate];
    return spellings.some((spelling) => fits(spelling));
  });
}

/**
 * `!pattern` leaves out, `+path` brings back, and `-path` has the last word. `plain` entries, if
 * any, must match.
 */
export function applyFilters(
  files: string[],
  base: string,
  entries: readonly string[],
  plain: readonly string[] = [],
): string[] {
  function isMarked(file: string, mark: "!" | "+" | "-"): boolean {
    return entries.some((entry) => entry.startsWith(mark) && isNamed(file, base, entry.slice(1)));
  }

  return files.filter((file) => {
    if (isMarked(file, "-")) return false;
    if (isMarked(file, "+")) return true;

    const isIncluded = plain.length === 0 || plain.some((entry) => isNamed(file, base, entry));
    return isIncluded && !isMarked(file, "!");
  });
}

/** What settings say about one kind of resource in a package. */
export interface PackageFilters {
  /** From the package's own entry. An empty list means none of this kind. */
  own?: string[];
  /** From the project's entry that only adjusts the package. These go first. */
  adjustments?: string[];
}

export function filterPackage(
  files: string[],
  root: string,
  { own, adjustments = [] }: PackageFilters,
): string[] {
  const isNone = own?.length === 0;
  const byOwn = new Set(
    isNone ? [] : applyFilters(files, root, own ?? [], plainEntries(own ?? [])),
  );
  const isBroughtBack = (file: string): boolean =>
    adjustments.some((entry) => entry.startsWith("+") && isNamed(file, root, entry.slice(1)));

  const wanted = files.filter((file) => byOwn.has(file) || isBroughtBack(file));
  return applyFilters(wanted, root, adjustments);
}

/** The last entry that names a built-in extension decides. */
export function isBuiltinOn(id: string, entries: readonly string[]): boolean {
  const last = entries.findLast((entry) => entry.replace(/^[+!-]/, "") === id);
  return !/^[!-]/.test(last ?? "");
}

/** The entries that are paths or globs, and not filters. */
export function plainEntries(entries: readonly string[]): string[] {
  return entries.filter((entry) => !/^[!+-]/.test(entry));
}

/** The files that a list of paths, globs and filters stands for. */
export function expandEntries(
  kind: ResourceKind,
  base: string,
  entries: readonly string[],
): string[] {
  const files = locationsOf(base, entries).flatMap((location) => filesAt(kind, location));
  return applyFilters(files, base, entries);
}

function expandManifestEntries(kind: ResourceKind, root: string, listed: unknown[]): string[] {
  const entries = listed.map(String);
  const files = locationsOf(root, entries).flatMap((location) => {
    // A manifest that lists its own folder means the files in it.
    if (location === root) return filesInside(kind, root);
    return filesAt(kind, location);
  });
  return applyFilters(files, root, entries);
}

function locationsOf(base: string, entries: readonly string[]): string[] {
  return plainEntries(entries).flatMap((entry) => {
    if (isGlob(entry)) return matchesOf(base, entry);
    return resolvePath(base, entry);
  });
}

function matchesOf(base: string, glob: string): string[] {
  const { globSync }: typeof import("tinyglobby") = load("tinyglobby");
  const pattern = glob.startsWith("~") ? resolvePath(base, glob) : glob;
  const options = { cwd: base, absolute: true, onlyFiles: false, expandDirectories: false };
  const matches = globSync(pattern, options).sort();
  // This drops the slash that ends a folder's path.
  return matches.map((match) => path.resolve(match));
}

/**
 * What a package offers: as its manifest says, else its conventional folders, else itself as one
 * extension.
 */
export function packageFiles(kind: ResourceKind, root: string): string[] {
  const manifest = isDirectory(root) ? manifestOf(root) : undefined;
  if (manifest) {
    const listed = manifest[kind];
    if (!Array.isArray(listed)) return [];
    return expandManifestEntries(kind, root, listed);
  }

  const hasConventionalFolders = RESOURCE_KINDS.some((name) => isDirectory(path.join(root, name)));
  if (hasConventionalFolders) return filesAt(kind, path.join(root, kind));
  if (kind !== "extensions") return [];
  return mainOf(root) ?? filesAt(kind, root);
}

/** Without it, a package's `src` and `dist` would each count as an extension. */
function mainOf(root: string): string[] | undefined {
  if (!isDirectory(root) || entryPoints(root).length > 0) return undefined;

  const { main } = readJsonFile(path.join(root, "package.json"));
  const files = typeof main === "string" ? filesAt("extensions", path.resolve(root, main)) : [];
  return files.length > 0 ? files : undefined;
}
