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

const load = createRequire(import.meta.url);
export const isGlob = (entry: string): boolean => /[*?{]/.test(entry);
const isDirectory = (file: string): boolean => fs.existsSync(`${file}/`);

/** In any case, so that a skill written on macOS or Windows loads everywhere. */
export const isSkillFile = (file: string): boolean =>
  path.basename(file).toLowerCase() === "skill.md";

function childrenOf(directory: string): string[] {
  const names = fs
    .readdirSync(directory)
    .filter((name) => !name.startsWith(".") && name !== "node_modules");
  return names.sort().map((name) => path.join(directory, name));
}

/** The `pi` key of a folder's package.json. */
function manifestOf(directory: string): Partial<Record<ResourceKind, unknown>> | undefined {
  const { pi } = readJsonFile(path.join(directory, "package.json"));
  return isRecord(pi) ? pi : undefined;
}

function entryPoints(directory: string): string[] {
  const listed = manifestOf(directory)?.extensions;
  if (Array.isArray(listed))
    return expandEntries("extensions", directory, listed.map(String), true);
  return ["index.ts", "index.js"]
    .map((name) => path.join(directory, name))
    .filter(fs.existsSync)
    .slice(0, 1);
}

function skillsUnder(directory: string, depth: number): string[] {
  const children = childrenOf(directory);
  const own = children.find(isSkillFile);
  if (own) return [own];
  return children.flatMap((child) => {
    if (isDirectory(child)) return depth < DEEPEST_SKILL ? skillsUnder(child, depth + 1) : [];
    return depth === 0 && child.endsWith(".md") ? [child] : [];
  });
}

/** The files of one kind that a path stands for: itself, or what a folder holds. */
export function filesAt(kind: ResourceKind, location: string, ignoreManifest = false): string[] {
  if (!isDirectory(location)) return fs.existsSync(location) ? [location] : [];
  if (kind === "skills") return skillsUnder(location, 0);
  const own = kind === "extensions" && !ignoreManifest ? entryPoints(location) : [];
  if (own.length > 0) return own;
  return childrenOf(location).flatMap((child) => {
    if (isDirectory(child)) return kind === "extensions" ? entryPoints(child) : [];
    return SUFFIXES[kind].test(child) ? [child] : [];
  });
}

/** Whether a pattern names a file, by its path from `base` or its name, or the folder that it is the main file of. */
function isNamed(file: string, base: string, pattern: string): boolean {
  const candidates = /^(SKILL\.md|index\.[jt]s)$/i.test(path.basename(file))
    ? [file, path.dirname(file)]
    : [file];
  const target = resolvePath(base, pattern);
  if (!isGlob(pattern))
    return (
      candidates.some((one) => path.basename(one) === pattern) ||
      `${file}/`.startsWith(`${target}/`)
    );
  const picomatch: typeof import("picomatch") = load("picomatch");
  const fits = picomatch(pattern.replace(/^\.\//, ""), { dot: true });
  return candidates.some(
    (one) => fits(path.relative(base, one)) || fits(path.basename(one)) || fits(one),
  );
}

/** `!pattern` leaves out, `+path` brings back, and `-path` has the last word. `plain` entries, if any, must match. */
export function applyFilters(
  files: string[],
  base: string,
  entries: readonly string[],
  plain: readonly string[] = [],
): string[] {
  const has = (mark: string, file: string): boolean =>
    entries.some((entry) => entry.startsWith(mark) && isNamed(file, base, entry.slice(1)));
  const isIncluded = (file: string): boolean =>
    plain.length === 0 || plain.some((entry) => isNamed(file, base, entry));
  return files.filter(
    (file) => !has("-", file) && (has("+", file) || (isIncluded(file) && !has("!", file))),
  );
}

export const plainEntries = (entries: readonly string[]): string[] =>
  entries.filter((entry) => !/^[!+-]/.test(entry));

/** The files that a list of paths, globs and filters stands for. */
export function expandEntries(
  kind: ResourceKind,
  base: string,
  entries: readonly string[],
  isManifest = false,
): string[] {
  const locations = plainEntries(entries).flatMap((entry) => {
    if (!isGlob(entry)) return [resolvePath(base, entry)];
    const { globSync }: typeof import("tinyglobby") = load("tinyglobby");
    const options = { cwd: base, absolute: true, onlyFiles: false, expandDirectories: false };
    return globSync(entry.startsWith("~") ? resolvePath(base, entry) : entry, options).sort();
  });
  // A manifest that lists its own folder means the files in it.
  const files = locations.flatMap((one) =>
    filesAt(kind, path.resolve(one), isManifest && path.resolve(one) === base),
  );
  return applyFilters(files, base, entries);
}

/** What a package offers: as its manifest says, else its conventional folders, else itself as one extension. */
export function packageFiles(kind: ResourceKind, root: string): string[] {
  const manifest = isDirectory(root) ? manifestOf(root) : undefined;
  const listed = manifest?.[kind];
  if (manifest)
    return Array.isArray(listed) ? expandEntries(kind, root, listed.map(String), true) : [];
  if (RESOURCE_KINDS.some((name) => isDirectory(path.join(root, name))))
    return filesAt(kind, path.join(root, kind));
  return kind === "extensions" ? filesAt(kind, root) : [];
}
