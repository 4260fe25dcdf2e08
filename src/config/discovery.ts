import { existsSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import type { Diagnostic, SourceInfo } from "../protocol/resources.ts";
import { errorClause, errorText } from "../support/errors.ts";
import { realTarget } from "../support/files.ts";
import { CONFIG_DIR_NAME, isOffline, resolvePath } from "../support/paths.ts";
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
  isGlob,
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

/** Finds resource files, in order of precedence: the command line, the project, the user, then packages. */
export class Discovery {
  readonly diagnostics: Diagnostic[] = [];
  private readonly found = new Map<string, { kind: ResourceKind; source: SourceInfo }>();
  private readonly seenPackages = new Set<string>();

  private constructor(private readonly options: DiscoveryOptions) {}

  static async run(options: DiscoveryOptions): Promise<Discovery> {
    const discovery = new Discovery(options);
    const scopes: SettingsScope[] = options.settingsManager.isProjectTrusted()
      ? ["project", "user"]
      : ["user"];
    await discovery.addExplicit();
    for (const scope of scopes) discovery.addFolders(scope);
    for (const scope of scopes)
      for (const entry of options.settingsManager.layer(scope).packages ?? [])
        await discovery.addPackage(entry, scope);
    return discovery;
  }

  sources(kind: ResourceKind): SourceInfo[] {
    return [...this.found.values()].flatMap((one) => (one.kind === kind ? [one.source] : []));
  }

  addPaths(kind: ResourceKind, paths: readonly string[], source: string): void {
    for (const typed of paths) {
      const location = resolvePath(this.options.cwd, typed);
      if (!existsSync(location))
        this.report(`There is nothing at ${location}, so no ${kind} load from there.`);
      this.add(kind, { source, scope: "temporary", origin: "top-level" }, () =>
        filesAt(kind, location),
      );
    }
  }

  private report(message: string): void {
    if (!this.diagnostics.some((known) => known.message === message))
      this.diagnostics.push({ type: "warning", message });
  }

  private add(kind: ResourceKind, origin: Origin, list: () => string[]): void {
    if (origin.scope !== "temporary" && this.options.disabled.includes(kind)) return;
    try {
      for (const file of list()) {
        const key = `${kind}:${realTarget(file)}`;
        if (!this.found.has(key)) this.found.set(key, { kind, source: { path: file, ...origin } });
      }
    } catch (error) {
      this.report(`Some ${kind} are not loaded: ${errorText(error)}`);
    }
  }

  private baseOf(scope: SourceInfo["scope"]): string {
    const { cwd, agentDir } = this.options;
    return {
      user: agentDir,
      project: path.join(cwd, CONFIG_DIR_NAME),
      temporary: path.join(agentDir, "tmp", "extensions"),
    }[scope];
  }

  private async addExplicit(): Promise<void> {
    const { explicit, cwd } = this.options;
    for (const typed of explicit.extensions.filter((entry) => !entry.startsWith("builtin:")))
      await this.addPackage(isRemote(typed) ? typed : resolvePath(cwd, typed), "temporary");
    for (const kind of ["skills", "prompts", "themes"] as const)
      this.addPaths(kind, explicit[kind], "cli");
  }

  private addFolders(scope: SettingsScope): void {
    const baseDir = this.baseOf(scope);
    const shared =
      scope === "user"
        ? [path.join(homedir(), ".agents", "skills")]
        : projectSkillFolders(this.options.cwd);
    for (const kind of RESOURCE_KINDS) {
      const entries = (this.options.settingsManager.layer(scope)[kind] ?? []).filter(
        (entry) => !entry.includes("builtin:"),
      );
      const folders = [path.join(baseDir, kind), ...(kind === "skills" ? shared : [])];
      const origin = { scope, origin: "top-level" as const, baseDir };
      for (const entry of plainEntries(entries))
        if (!isGlob(entry) && !existsSync(resolvePath(baseDir, entry)))
          this.report(
            `${path.join(baseDir, "settings.json")}: ${kind}: there is nothing at ${entry}.`,
          );
      this.add(kind, { source: "local", ...origin }, () => expandEntries(kind, baseDir, entries));
      this.add(kind, { source: "auto", ...origin }, () =>
        applyFilters(
          folders.flatMap((folder) => filesAt(kind, folder)),
          baseDir,
          entries,
        ),
      );
    }
  }

  private async addPackage(entry: PackageEntry, scope: SourceInfo["scope"]): Promise<void> {
    try {
      const source = parseSource(sourceText(entry), this.baseOf(scope));
      // Such an entry only filters the user's own copy of the package.
      if (this.seenPackages.has(source.identity) || (scope === "project" && isDelta(entry))) return;
      this.seenPackages.add(source.identity);
      await this.ensureInstalled(source, scope);
      const delta = this.options.settingsManager
        .layer("project")
        .packages?.filter(isDelta)
        .find(
          (other) => parseSource(other.source, this.baseOf("project")).identity === source.identity,
        );
      const isLoose = scope === "temporary" && source.kind === "local";
      const origin: Origin = {
        source: isLoose ? "cli" : withoutCredentials(source.text),
        scope,
        origin: isLoose ? "top-level" : "package",
        baseDir: source.root,
      };
      for (const kind of RESOURCE_KINDS) {
        const own = typeof entry === "string" ? undefined : entry[kind];
        const filters = [...(own ?? []), ...(delta?.[kind] ?? [])];
        if (own?.length === 0) continue;
        this.add(kind, origin, () => {
          const [files, wanted] = [packageFiles(kind, source.root), plainEntries(own ?? [])];
          for (const name of wanted)
            if (applyFilters(files, source.root, [], [name]).length === 0)
              this.report(
                `${origin.source} has no ${kind} that match "${name}". Check its filter in settings.json.`,
              );
          return applyFilters(files, source.root, filters, wanted);
        });
      }
    } catch (error) {
      this.report(`${withoutCredentials(sourceText(entry))} is not loaded: ${errorClause(error)}.`);
    }
  }

  private async ensureInstalled(source: PackageSource, scope: SourceInfo["scope"]): Promise<void> {
    const isPresent = isInstalled(source);
    const isFloating =
      scope === "temporary" && source.kind !== "local" && !isExactVersion(source) && !isOffline();
    if (isPresent && !isFloating) return;
    if (isOffline() && source.kind !== "local")
      throw new Error("it is not installed, and pink is offline");
    const { installPackage } = await import("./packages/install.ts");
    const { agentDir, onProgress, settingsManager } = this.options;
    await installPackage(source, {
      agentDir,
      onProgress,
      npmCommand: settingsManager.current.npmCommand,
    }).catch((error) => {
      if (!isPresent) throw error;
    });
  }
}

function isDelta(entry: PackageEntry): entry is Exclude<PackageEntry, string> {
  return typeof entry !== "string" && entry.autoload === false;
}
