// The resources that settings can switch on and off, each with the list that decides about it.
import path from "node:path";
import { abbreviateHome } from "../../support/paths.ts";
import { conventionalFolders } from "../discovery.ts";
import {
  adjustmentOf,
  isReplaced,
  type Listed,
  type Place,
  packageCopies,
} from "../packages/list.ts";
import { labelOf, type PackageSource } from "../packages/source.ts";
import {
  applyFilters,
  expandEntries,
  filesAt,
  filterPackage,
  isBuiltinOn,
  packageFiles,
  plainEntries,
  RESOURCE_KINDS,
  type ResourceKind,
} from "../resource-files.ts";
import type { SettingsScope } from "../settings.ts";
import { scopeFolder } from "../settings-store.ts";

export interface Switch {
  kind: ResourceKind;
  name: string;
  /** The package or the folder that it comes from. */
  owner: string;
  /** The settings file that holds its list. */
  scope: SettingsScope;
  /** Its list is in this package's entry, and otherwise at the top level. */
  package?: { source: PackageSource; isAdjusted: boolean };
  /** How an entry of that list names it. */
  spelling: string;
  isOn: boolean;
  isOnWith(list: string[] | undefined): boolean;
}

const BUILT_IN = "built in";

/** What the settings of one scope can switch. A project also has a say about the user's packages. */
export function switchesOf(place: Place, scope: SettingsScope, builtins: string[]): Switch[] {
  const all = packageCopies(place);
  const packages = all.filter((one) =>
    scope === "user" ? one.scope === "user" : !isReplaced(one, all),
  );

  return [
    ...packages.flatMap((one) => packageSwitches(place, one, scope)),
    ...RESOURCE_KINDS.flatMap((kind) => folderSwitches(place, kind, scope)),
    ...builtins.map((name) => builtinSwitch(place, name, scope)),
  ];
}

export function packageSwitches(
  place: Place,
  { source, filters, scope: ownScope }: Listed,
  scope: SettingsScope,
): Switch[] {
  const { root } = source;
  const isAdjusted = scope !== ownScope;
  const deciding = isAdjusted ? adjustmentOf(place, source) : filters;
  const shared = { owner: labelOf(source), scope, package: { source, isAdjusted } };

  return RESOURCE_KINDS.flatMap((kind) =>
    packageFiles(kind, root).map((file) => {
      function isOnWith(list: string[] | undefined): boolean {
        const lists = isAdjusted ? { own: filters?.[kind], adjustments: list } : { own: list };
        return filterPackage([file], root, lists).length > 0;
      }
      return {
        ...shared,
        ...namesOf(kind, file, root),
        isOn: isOnWith(deciding?.[kind]),
        isOnWith,
      };
    }),
  );
}

function folderSwitches(place: Place, kind: ResourceKind, scope: SettingsScope): Switch[] {
  const base = scopeFolder(place.cwd, place.agentDir, scope);
  const entries = place.settings.layer(scope)[kind] ?? [];
  const folders = conventionalFolders(kind, scope, base, place.cwd);
  const files = new Set([
    ...expandEntries(kind, base, plainEntries(entries)),
    ...folders.flatMap((folder) => filesAt(kind, folder)),
  ]);

  const owner = scope === "user" ? "your own" : "this project";
  return [...files].map((file) => {
    const isOnWith = (list: string[] = []): boolean => applyFilters([file], base, list).length > 0;
    return { owner, scope, ...namesOf(kind, file, base), isOn: isOnWith(entries), isOnWith };
  });
}

function builtinSwitch({ settings }: Place, name: string, scope: SettingsScope): Switch {
  const spelling = `builtin:${name}`;
  const inherited = scope === "project" ? (settings.layer("user").extensions ?? []) : [];
  const isOnWith = (list: string[] = []): boolean => isBuiltinOn(spelling, [...inherited, ...list]);

  const isOn = isOnWith(settings.layer(scope).extensions);
  return { kind: "extensions", name, owner: BUILT_IN, scope, spelling, isOn, isOnWith };
}

function namesOf(kind: ResourceKind, file: string, base: string) {
  const relative = path.relative(base, file);
  const name = resourceName(kind, file, base);
  if (!relative) return { kind, name, spelling: path.basename(file) };
  if (relative.startsWith("..")) return { kind, name, spelling: file };

  // A bare name would also match a file of that name in any folder.
  const isAmbiguous = /^index\.[jt]s$/.test(relative);
  return { kind, name, spelling: isAmbiguous ? `./${relative}` : relative };
}

/** As its user knows it: a skill by its folder, a template by its command. */
export function resourceName(kind: ResourceKind, file: string, base: string): string {
  const { dir, name } = path.parse(file);
  if (kind !== "extensions") return /^skill$/i.test(name) ? path.basename(dir) : name;

  const relative = path.relative(base, file) || path.basename(file);
  if (relative.startsWith("..")) return abbreviateHome(file);
  return relative.replace(/^extensions\//, "");
}

/** Such as "skill". */
export function nounOf(kind: ResourceKind): string {
  return kind.slice(0, -1);
}
