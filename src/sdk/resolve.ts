// Lists resources as a settings screen needs them: with those that a filter switches off.
import { Discovery } from "../config/discovery.ts";
import { isAdjustment, type Listed, listedPackages, type Place } from "../config/packages/list.ts";
import { isInstalled, sourceText } from "../config/packages/source.ts";
import { plainEntries, RESOURCE_KINDS, type ResourceKind } from "../config/resource-files.ts";
import { type Settings, SettingsManager, type SettingsScope } from "../config/settings.ts";
import type { PackageEntry } from "../config/settings-schema.ts";
import type { SettingsStorage } from "../config/settings-store.ts";
import type { SourceInfo } from "../protocol/resources.ts";

export type PathMetadata = Omit<SourceInfo, "path">;

export interface ResolvedResource {
  path: string;
  enabled: boolean;
  metadata: PathMetadata;
}

export interface ResolvedPaths extends Record<ResourceKind, ResolvedResource[]> {
  installFailures?: { source: string; scope: SettingsScope; message: string }[];
}

const NONE = { extensions: [], skills: [], prompts: [], themes: [] };

/** Installs nothing: a package that is missing is left out. */
export async function resolveResources(place: Place): Promise<ResolvedPaths> {
  const missing = listedPackages(place).filter(({ source }) => !isInstalled(source));
  const present = (scope: SettingsScope): Settings =>
    withoutPackages(place.settings.layer(scope), scope, missing);

  const inForce = await discover(place, present);
  const all = await discover(place, (scope) => withoutFilters(present(scope)));
  return pathsOf(all, inForce);
}

export async function resolveSources(place: Place, sources: string[]): Promise<ResolvedPaths> {
  const { cwd, agentDir, settings } = place;
  const found = await Discovery.run({
    cwd,
    agentDir,
    settingsManager: SettingsManager.inMemory({ npmCommand: settings.current.npmCommand }),
    explicit: { ...NONE, extensions: sources },
    disabled: [...RESOURCE_KINDS],
  });

  const [fault] = found.diagnostics;
  if (fault) throw new Error(fault.message);
  return pathsOf(found, found);
}

function discover(place: Place, layerOf: (scope: SettingsScope) => Settings): Promise<Discovery> {
  const { cwd, agentDir, settings } = place;
  const storage: SettingsStorage = {
    withLock: (scope, read) => read(JSON.stringify(layerOf(scope === "global" ? "user" : scope))),
  };

  const projectTrusted = settings.isProjectTrusted();
  const settingsManager = SettingsManager.fromStorage(storage, { projectTrusted });
  return Discovery.run({ cwd, agentDir, settingsManager, explicit: NONE, disabled: [] });
}

function withoutPackages(layer: Settings, scope: SettingsScope, unwanted: Listed[]): Settings {
  const texts = unwanted.filter((one) => one.scope === scope).map(({ source }) => source.text);
  const isKept = (entry: PackageEntry): boolean =>
    !texts.includes(sourceText(entry)) || (scope === "project" && isAdjustment(entry));
  return { ...layer, packages: layer.packages?.filter(isKept) };
}

function withoutFilters(layer: Settings): Settings {
  const lists = RESOURCE_KINDS.map((kind) => [kind, plainEntries(layer[kind] ?? [])]);
  const packages = layer.packages?.filter((entry) => !isAdjustment(entry)).map(sourceText);
  return { ...Object.fromEntries(lists), packages };
}

function pathsOf(all: Discovery, inForce: Discovery): ResolvedPaths {
  const byPath = (sources: SourceInfo[]) => new Map(sources.map((one) => [one.path, one]));

  function resourcesOf(kind: ResourceKind): ResolvedResource[] {
    const active = byPath(inForce.sources(kind));
    const known = new Map([...byPath(all.sources(kind)), ...active]);
    return [...known.values()].map(({ path, ...metadata }) => {
      return { path, enabled: active.has(path), metadata };
    });
  }

  const lists = RESOURCE_KINDS.map((kind) => [kind, resourcesOf(kind)]);
  return Object.fromEntries(lists);
}
