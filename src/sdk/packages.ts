import {
  type InstallOptions,
  installPackage,
  uninstallPackage,
} from "../config/packages/install.ts";
import {
  isMeantBy,
  type Listed,
  listedPackages,
  listing,
  type Place,
  typedPackage,
  unlisting,
} from "../config/packages/list.ts";
import { isInstalled, withoutCredentials } from "../config/packages/source.ts";
import type { SettingsManager, SettingsScope } from "../config/settings.ts";
import { errorClause, errorText } from "../support/errors.ts";
import type { JsonChange } from "../support/json-file.ts";
import { isOffline } from "../support/paths.ts";
import { type ResolvedPaths, resolveResources, resolveSources } from "./resolve.ts";

export interface ProgressEvent {
  type: "start" | "progress" | "complete" | "error";
  action: "install" | "remove" | "update";
  source: string;
  message?: string;
}

export type ProgressCallback = (event: ProgressEvent) => void;
export type MissingSourceAction = "install" | "skip" | "error";

export interface ConfiguredPackage {
  source: string;
  scope: SettingsScope;
  filtered: boolean;
  installedPath?: string;
}

/** `local` means the project's settings, which takes trust. */
type Where = { local?: boolean };

/** What `pink install`, `remove`, `update` and `list` do, for a host. */
export class DefaultPackageManager {
  private readonly place: Place;
  private onProgress: ProgressCallback | undefined;

  constructor(options: { cwd: string; agentDir: string; settingsManager: SettingsManager }) {
    const { cwd, agentDir, settingsManager: settings } = options;
    this.place = { cwd, agentDir, settings };
  }

  setProgressCallback(callback: ProgressCallback | undefined): void {
    this.onProgress = callback;
  }

  listConfiguredPackages(): ConfiguredPackage[] {
    return listedPackages(this.place).map(({ source, scope, hasFilters = false }) => ({
      source: source.text,
      scope,
      filtered: hasFilters,
      installedPath: isInstalled(source) ? source.root : undefined,
    }));
  }

  getInstalledPath(typed: string, scope: SettingsScope): string | undefined {
    const { source } = this.find(typed, scope);
    return isInstalled(source) ? source.root : undefined;
  }

  /** Every resource, also those that are switched off. A missing package is installed first. */
  async resolve(
    onMissing: (source: string) => Promise<MissingSourceAction> = async () => "install",
  ): Promise<ResolvedPaths> {
    const installFailures: ResolvedPaths["installFailures"] = [];
    for (const listed of listedPackages(this.place)) {
      const { source, scope } = listed;
      if (source.kind === "local" || isInstalled(source) || isOffline()) continue;

      const action = await onMissing(source.text);
      if (action === "skip") continue;
      if (action === "error") {
        throw new Error(`${withoutCredentials(source.text)} is not installed.`);
      }

      await this.run("install", listed).catch((error: unknown) => {
        installFailures.push({ source: source.text, scope, message: errorText(error) });
      });
    }
    return { ...(await resolveResources(this.place)), installFailures };
  }

  /** The resources of packages that no settings list, as with `--extension`. */
  resolveExtensionSources(sources: string[]): Promise<ResolvedPaths> {
    return resolveSources(this.place, sources);
  }

  async install(typed: string, where?: Where): Promise<void> {
    await this.run("install", this.target(typed, where));
  }

  async installAndPersist(typed: string, where?: Where): Promise<void> {
    await this.install(typed, where);
    this.addSourceToSettings(typed, where);
    await this.place.settings.flush();
  }

  async remove(typed: string, where?: Where): Promise<void> {
    await this.run("remove", this.target(typed, where));
  }

  /** Whether the settings listed it. */
  async removeAndPersist(typed: string, where?: Where): Promise<boolean> {
    await this.remove(typed, where);
    const wasListed = this.removeSourceFromSettings(typed, where);
    await this.place.settings.flush();
    return wasListed;
  }

  /** One package, or else all. One that fails does not keep the others back. */
  async update(typed?: string): Promise<void> {
    const isDue = (listed: Listed): boolean =>
      !typed || listed.source.text === typed || isMeantBy(typed, listed, this.place);
    const due = listedPackages(this.place).filter(isDue);
    if (typed && due.length === 0) {
      throw new Error(`${withoutCredentials(typed)} is not among the packages.`);
    }

    const failures: string[] = [];
    for (const listed of due) {
      await this.run("update", listed).catch((error: unknown) => failures.push(errorText(error)));
    }
    if (failures.length > 0) throw new Error(failures.join("\n"));
  }

  /** Both return whether the settings have changed. */
  addSourceToSettings(typed: string, where?: Where): boolean {
    return this.change(this.target(typed, where), listing);
  }

  removeSourceFromSettings(typed: string, where?: Where): boolean {
    return this.change(this.target(typed, where), unlisting);
  }

  private change(
    target: Listed,
    plan: (target: Listed, saved: Record<string, unknown>) => JsonChange[],
  ): boolean {
    const { settings } = this.place;
    if (plan(target, settings.layer(target.scope)).length === 0) return false;

    settings.edit(target.scope, (saved) => plan(target, saved));
    return true;
  }

  private target(typed: string, { local }: Where = {}): Listed {
    if (local && !this.place.settings.isProjectTrusted()) {
      throw new Error("This project is not trusted, so its packages would not load.");
    }
    return this.find(typed, local ? "project" : "user");
  }

  /** A host may hand back a path as the settings spell it, which is not from the working directory. */
  private find(typed: string, scope: SettingsScope): Listed {
    const listed = listedPackages(this.place).find(
      (one) => one.scope === scope && one.source.text === typed,
    );
    return listed ?? typedPackage(typed, this.place, scope);
  }

  private async run(action: ProgressEvent["action"], { source }: Listed): Promise<void> {
    const { agentDir, settings } = this.place;
    const shown = withoutCredentials(source.text);
    const report = (type: ProgressEvent["type"], message?: string): void =>
      this.onProgress?.({ type, action, source: shown, message });
    const options: InstallOptions = {
      agentDir,
      npmCommand: settings.current.npmCommand,
      onProgress: (message) => report("progress", message),
    };

    report("start");
    try {
      await (action === "remove" ? uninstallPackage : installPackage)(source, options);
    } catch (error) {
      const message = `Cannot ${action} ${shown}: ${errorClause(error)}.`;
      report("error", message);
      throw new Error(message);
    }
    report("complete");
  }
}
