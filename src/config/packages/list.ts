// The `packages` setting: what it lists, and the changes that add to it or take from it.
import path from "node:path";
import { errorText } from "../../support/errors.ts";
import type { JsonChange } from "../../support/json-file.ts";
import { resolvePath } from "../../support/paths.ts";
import type { SettingsManager, SettingsScope } from "../settings.ts";
import type { PackageEntry } from "../settings-schema.ts";
import { scopeFolder } from "../settings-store.ts";
import { isRemote, type PackageSource, parseSource, sourceText } from "./source.ts";

export interface Place {
  cwd: string;
  agentDir: string;
  settings: SettingsManager;
}

export interface Listed {
  scope: SettingsScope;
  /** The folder of the scope's settings file. */
  base: string;
  source: PackageSource;
  hasFilters?: boolean;
  filters?: FilteredPackage;
}

type FilteredPackage = Exclude<PackageEntry, string>;

type Saved = Record<string, unknown>;

/** A local path is typed from the working directory, and saved from the settings file's. */
export function typedPackage(typed: string, place: Place, scope: SettingsScope): Listed {
  const base = scopeFolder(place.cwd, place.agentDir, scope);
  if (isRemote(typed)) return { scope, base, source: parseSource(typed, base) };

  const fromBase = path.relative(base, resolvePath(place.cwd, typed));
  return { scope, base, source: parseSource(fromBase || ".", base) };
}

export function isMeantBy(typed: string, { scope, source }: Listed, place: Place): boolean {
  return typedPackage(typed, place, scope).source.identity === source.identity;
}

/** The packages with that source, or failing those, with that name or spelt so in the settings. */
export function packagesCalled(typed: string, packages: Listed[], place: Place): Listed[] {
  const meant = packages.filter((one) => isMeantBy(typed, one, place));
  if (meant.length > 0) return meant;

  return packages.filter(({ source }) => {
    const npmName = source.kind === "npm" ? source.name : undefined;
    return [source.text, npmName, path.basename(source.root)].includes(typed);
  });
}

export function listedPackages(place: Place, report?: (problem: string) => void): Listed[] {
  const packages: Listed[] = [];
  for (const scope of ["user", "project"] as const) {
    const base = scopeFolder(place.cwd, place.agentDir, scope);
    for (const entry of place.settings.layer(scope).packages ?? []) {
      const source = savedSource(entry, base, report);
      const filters = typeof entry === "string" ? undefined : entry;
      if (source) packages.push({ scope, base, source, filters, hasFilters: Boolean(filters) });
    }
  }
  return packages;
}

/** Such an entry in a project only filters the user's own copy of the package. */
export function isAdjustment(entry: PackageEntry): boolean {
  return typeof entry !== "string" && entry.autoload === false;
}

function adjusts({ scope, filters }: Listed): boolean {
  return scope === "project" && filters !== undefined && isAdjustment(filters);
}

/** The entries that stand for an installed copy. */
export function packageCopies(place: Place, report?: (problem: string) => void): Listed[] {
  return listedPackages(place, report).filter((one) => !adjusts(one));
}

export function adjustmentOf(place: Place, source: PackageSource): FilteredPackage | undefined {
  const adjustments = listedPackages(place).filter(adjusts);
  return adjustments.find((one) => one.source.identity === source.identity)?.filters;
}

/** Whether it is the user's, and the project has a copy of its own. */
export function isReplaced({ scope, source }: Listed, copies: Listed[]): boolean {
  const alike = copies.filter((other) => other.source.identity === source.identity);
  return scope === "user" && alike.some((copy) => copy.scope === "project");
}

/** The change that lists a package, if it is not yet. An entry that it has keeps its filters. */
export function listing(wanted: Listed, saved: Saved): JsonChange[] {
  const { text } = wanted.source;
  const position = positionOf(wanted, saved);
  const entry = entriesOf(saved)[position];

  // An entry that only adjusted the user's copy now stands for a copy of the project's own.
  if (typeof entry === "object" && adjusts({ ...wanted, filters: entry })) {
    return [[["packages", position], { ...entry, source: text, autoload: undefined }]];
  }
  if (entry !== undefined && sourceText(entry) === text) return [];
  if (typeof entry === "object") return [[["packages", position, "source"], text]];
  return [[["packages", position], text]];
}

/** No change, if the package is not listed. */
export function unlisting(unwanted: Listed, saved: Saved): JsonChange[] {
  const position = positionOf(unwanted, saved);
  return position < 0 ? [] : [[["packages", position], undefined]];
}

export function entriesOf({ packages }: Saved): PackageEntry[] {
  return Array.isArray(packages) ? packages : [];
}

/** Where the settings list the package, at whatever version, or -1. */
export function positionOf(
  { source, base }: Pick<Listed, "source" | "base">,
  saved: Saved,
): number {
  return entriesOf(saved).findIndex(
    (entry) => savedSource(entry, base)?.identity === source.identity,
  );
}

/** A faulty entry must not stand in the way of work on the others. */
function savedSource(
  entry: PackageEntry,
  base: string,
  report?: (problem: string) => void,
): PackageSource | undefined {
  try {
    return parseSource(sourceText(entry), base);
  } catch (error) {
    report?.(`${path.join(base, "settings.json")}: ${errorText(error)}`);
    return undefined;
  }
}
