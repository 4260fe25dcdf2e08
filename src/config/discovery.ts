import { existsSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import type { Diagnostic, SourceInfo } from "../protocol/resources.ts";
import { errorClause, errorText } from "../support/errors.ts";
import { realTarget } from "../support/files.ts";
import { CONFIG_DIR_NAME, isOffline, resolvePath } from "../support/paths.ts";
import { adjustmentOf, isAdjustment } from "./packages/list.ts";
import {
  isExactVersion,
  isInstalled,
  isRemote,
  type PackageSource,
  parseSource,
  sourceText,
  withoutCredentials,
} from "./packages/source.ts";
import {
  applyFilters,
  expandEntries,
  filesAt,
  filterPackage,
  isGlob,
  type PackageFilters,
  packageFiles,
  plainEntries,
  RESOURCE_KINDS,
  type ResourceKind,
} from "./resource-files.ts";
import type { SettingsManager, SettingsScope } from "./settings.ts";
import type { PackageEntry } from "./settings-schema.ts";
import { projectSkillFolders } from "./trust.ts";

export interface DiscoveryOptions {
  cwd: string;
  agentDir: string;
  settingsManager: SettingsManager;
  /** Named on the command line. An extension's entry may be any package source. */
  explicit: Record<ResourceKind, readonly string[]>;
  /** Kinds of which only the explicit ones load. */
  disabled: ResourceKind[];
  onProgress?(message: string): void;
}

type Origin = Omit<SourceInfo, "path">;
type Scope = SourceInfo["scope"];

/**
 * Finds resource files, in order of precedence: the command line, the project, the user, then
 * packages.
 */
export class Discovery {
  readonly diagnostics: Diagnostic[] = [];
  private readonly found = new Map<string, { kind: ResourceKind; source: SourceInfo }>();
  private readonly seenPackages = new Set<string>();

  private constructor(private readonly options: DiscoveryOptions) {}

  static async run(options: DiscoveryOptions): Promise<Discovery> {
    const { settingsManager } = options;
    const scopes: SettingsScope[] = ["user"];
    if (settingsManager.isProjectTrusted()) scopes.unshift("project");

    const discovery = new Discovery(options);
    await discovery.addExplicit();
    for (const scope of scopes) discovery.addFolders(scope);
    for (const scope of scopes) {
      const packages = settingsManager.layer(scope).packages ?? [];
      for (const entry of packages) await discovery.addPackage(entry, scope);
    }
    return discovery;
  }

  sources(kind: ResourceKind): SourceInfo[] {
    const ofKind = [...this.found.values()].filter((resource) => resource.kind === kind);
    return ofKind.map((resource) => resource.source);
  }

  addPaths(kind: ResourceKind, paths: readonly string[], source: string): void {
    const origin: Origin = { source, scope: "temporary", origin: "top-level" };
    for (const typed of paths) {
      const location = resolvePath(this.options.cwd, typed);
      if (!existsSync(location)) {
        this.report(`There is nothing at ${location}, so no ${kind} load from there.`);
      }
      this.add(kind, origin, () => filesAt(kind, location));
    }
  }

  private report(message: string): void {
    const isKnown = this.diagnostics.some((known) => known.message === message);
    if (!isKnown) this.diagnostics.push({ type: "warning", message });
  }

  private add(kind: ResourceKind, origin: Origin, listFiles: () => string[]): void {
    if (origin.scope !== "temporary" && this.options.disabled.includes(kind)) return;

    try {
      for (const file of listFiles()) {
        const key = `${kind}:${realTarget(file)}`;
        if (!this.found.has(key)) this.found.set(key, { kind, source: { path: file, ...origin } });
      }
    } catch (error) {
      this.report(`Some ${kind} are not loaded: ${errorText(error)}`);
    }
  }

  private baseOf(scope: Scope): string {
    const { cwd, agentDir } = this.options;
    if (scope === "user") return agentDir;
    if (scope === "project") return path.join(cwd, CONFIG_DIR_NAME);
    return path.join(agentDir, "tmp", "extensions");
  }

  private async addExplicit(): Promise<void> {
    const { explicit, cwd } = this.options;
    for (const typed of explicit.extensions) {
      if (typed.startsWith("builtin:")) continue;
      const source = isRemote(typed) ? typed : resolvePath(cwd, typed);
      await this.addPackage(source, "temporary");
    }

    for (const kind of ["skills", "prompts", "themes"] as const) {
      this.addPaths(kind, explicit[kind], "cli");
    }
  }

  /** What a scope's settings list, and then what lies in its conventional folders. */
  private addFolders(scope: SettingsScope): void {
    const baseDir = this.baseOf(scope);
    const settings = this.options.settingsManager.layer(scope);
    const origin = { scope, origin: "top-level", baseDir } as const;

    for (const kind of RESOURCE_KINDS) {
      const entries = (settings[kind] ?? []).filter((entry) => !entry.includes("builtin:"));
      this.reportMissing(kind, baseDir, entries);
      this.add(kind, { source: "local", ...origin }, () => expandEntries(kind, baseDir, entries));

      const folders = conventionalFolders(kind, scope, baseDir, this.options.cwd);
      this.add(kind, { source: "auto", ...origin }, () => {
        const files = folders.flatMap((folder) => filesAt(kind, folder));
        return applyFilters(files, baseDir, entries);
      });
    }
  }

  private reportMissing(kind: ResourceKind, baseDir: string, entries: string[]): void {
    const settingsFile = path.join(baseDir, "settings.json");
    for (const entry of plainEntries(entries)) {
      if (isGlob(entry) || existsSync(resolvePath(baseDir, entry))) continue;
      this.report(`${settingsFile}: ${kind}: there is nothing at ${entry}.`);
    }
  }

  private async addPackage(entry: PackageEntry, scope: Scope): Promise<void> {
    try {
      const source = parseSource(sourceText(entry), this.baseOf(scope));
      if (this.seenPackages.has(source.identity)) return;
      if (scope === "project" && isAdjustment(entry)) return;

      this.seenPackages.add(source.identity);
      await this.ensureInstalled(source, scope);

      const origin = originOf(source, scope);
      const ownEntry = typeof entry === "string" ? undefined : entry;
      const { cwd, agentDir, settingsManager: settings } = this.options;
      const adjustment = adjustmentOf({ cwd, agentDir, settings }, source);
      for (const kind of RESOURCE_KINDS) {
        const filters = { own: ownEntry?.[kind], adjustments: adjustment?.[kind] };
        if (filters.own?.length === 0 && !filters.adjustments) continue;
        this.add(kind, origin, () => this.chosenFiles(kind, source.root, origin, filters));
      }
    } catch (error) {
      this.report(`${withoutCredentials(sourceText(entry))} is not loaded: ${errorClause(error)}.`);
    }
  }

  /** The package's files that pass the filters. A name that matches none of them is reported. */
  private chosenFiles(
    kind: ResourceKind,
    root: string,
    origin: Origin,
    filters: PackageFilters,
  ): string[] {
    const files = packageFiles(kind, root);
    for (const name of plainEntries(filters.own ?? [])) {
      if (applyFilters(files, root, [], [name]).length > 0) continue;
      this.report(
        `${origin.source} has no ${kind} that match "${name}". Check its filter in settings.json.`,
      );
    }
    return filterPackage(files, root, filters);
  }

  private async ensureInstalled(source: PackageSource, scope: Scope): Promise<void> {
    const isPresent = isInstalled(source);
    const isFetched = source.kind !== "local";
    // One that is named for a single run, without an exact version, means the latest.
    const wantsLatest = scope === "temporary" && isFetched && !isExactVersion(source);
    if (isPresent && (!wantsLatest || isOffline())) return;
    if (isFetched && isOffline()) throw new Error("it is not installed, and pink is offline");

    const { installPackage } = await import("./packages/install.ts");
    const { agentDir, onProgress, settingsManager } = this.options;
    const { npmCommand } = settingsManager.current;
    try {
      await installPackage(source, { agentDir, onProgress, npmCommand });
    } catch (error) {
      // When only an update has failed, the copy that is there will do.
      if (!isPresent) throw error;
    }
  }
}

/** Where resources lie without being listed. For skills, that is also where other agents look. */
export function conventionalFolders(
  kind: ResourceKind,
  scope: SettingsScope,
  baseDir: string,
  cwd: string,
): string[] {
  const own = path.join(baseDir, kind);
  if (kind !== "skills") return [own];
  if (scope === "project") return [own, ...projectSkillFolders(cwd)];
  return [own, path.join(homedir(), ".agents", "skills")];
}

function originOf(source: PackageSource, scope: Scope): Origin {
  const baseDir = source.root;
  const isPathOnCommandLine = scope === "temporary" && source.kind === "local";
  if (isPathOnCommandLine) return { source: "cli", scope, origin: "top-level", baseDir };
  return { source: withoutCredentials(source.text), scope, origin: "package", baseDir };
}
