import path from "node:path";
import type { Diagnostic } from "../protocol/resources.ts";
import { withoutFaults } from "../support/checked.ts";
import { errorText } from "../support/errors.ts";
import { updateJsonFile } from "../support/json-file.ts";
import { CONFIG_DIR_NAME, getAgentDir } from "../support/paths.ts";
import { describeProblem, findProblems } from "../support/schema.ts";
import { changesFor, editedRules, type RuleEdit, type RuleList } from "./rule-edits.ts";
import { merge, readLayer, resolveLayers } from "./settings-layers.ts";
import { type ResolvedSettings, Settings } from "./settings-schema.ts";

export type { ResolvedSettings, Settings };
export type SettingsScope = "user" | "project";

/** The user's settings, the project's once it is trusted, and what was changed since the start. */
export class SettingsManager {
  current!: ResolvedSettings;
  diagnostics: Diagnostic[] = [];
  private layers: Record<SettingsScope, Settings> = { user: {}, project: {} };
  private overrides: Settings = {};

  private constructor(
    /** Each scope's settings.json. Without them nothing is read or saved. */
    private readonly files: Record<SettingsScope, string> | undefined,
    private trusted: boolean,
  ) {
    this.read();
  }

  static create(
    cwd = process.cwd(),
    agentDir = getAgentDir(),
    { projectTrusted = false } = {},
  ): SettingsManager {
    const files = {
      user: path.join(agentDir, "settings.json"),
      project: path.resolve(cwd, CONFIG_DIR_NAME, "settings.json"),
    };
    return new SettingsManager(files, projectTrusted);
  }

  static inMemory(settings: Settings = {}): SettingsManager {
    const manager = new SettingsManager(undefined, false);
    const copy = structuredClone(settings);
    manager.layers.user = withoutFaults(copy, Settings, "settings", manager.diagnostics);
    manager.resolve();
    return manager;
  }

  isProjectTrusted(): boolean {
    return this.trusted;
  }

  setProjectTrusted(trusted: boolean): void {
    if (trusted === this.trusted) return;
    this.trusted = trusted;
    this.read();
  }

  getTheme(): string | undefined {
    return this.current.theme;
  }

  getExternalEditorCommand(): string {
    return this.current.externalEditor || process.env.VISUAL || process.env.EDITOR || "vi";
  }

  getShellPath(): string | undefined {
    return this.current.shellPath;
  }

  getShellCommandPrefix(): string | undefined {
    return this.current.shellCommandPrefix;
  }

  /** One file's own settings. */
  layer(scope: SettingsScope): Settings {
    return this.layers[scope];
  }

  /** For this process only. */
  applyOverrides(settings: Settings): void {
    this.overrides = merge(this.overrides, settings);
    this.resolve();
  }

  async reload(): Promise<void> {
    this.read();
  }

  /** Takes effect at once, even against the project's value, then saves. `key` may be dotted. */
  async set(key: string, value: unknown, scope: SettingsScope = "user"): Promise<void> {
    const keys = key.split(".");
    const change = keys.reduceRight((inner, name) => ({ [name]: inner }), value) as Settings;
    const [problem] = findProblems(Settings, change);
    if (problem) throw new Error(`The setting ${describeProblem(problem)}.`);

    const [topKey = ""] = keys;
    const isShadowed = topKey in this.layers.project || topKey in this.overrides;
    this.layers[scope] = merge(this.layers[scope], change);
    if (isShadowed) this.overrides = merge(this.overrides, change);
    this.resolve();

    if (!this.files) return;
    try {
      await updateJsonFile(this.files[scope], () => [[keys, value]]);
    } catch (error) {
      throw new Error(`${key} applies for now, but was not saved: ${errorText(error)}`);
    }
  }

  /** Adds a permission rule or removes one. It goes by the file as it is now, not as it was read. */
  async editRules(scope: SettingsScope, list: RuleList, edit: RuleEdit): Promise<void> {
    if (scope === "project" && !this.trusted) {
      throw new Error(
        "This project is not trusted, so its rules would not be read. Use /trust first.",
      );
    }

    if (this.files) {
      await updateJsonFile(this.files[scope], (saved) => changesFor(saved, list, edit));
      return this.read();
    }
    const rules = editedRules(this.layers[scope].permissions?.[list] ?? [], edit);
    this.layers[scope] = merge(this.layers[scope], { permissions: { [list]: rules } });
    this.resolve();
  }

  private read(): void {
    if (this.files) {
      this.diagnostics = [];
      const user = readLayer(this.files.user, this.diagnostics);
      const project = this.trusted ? readLayer(this.files.project, this.diagnostics) : {};
      this.layers = { user, project };
    }
    this.resolve();
  }

  private resolve(): void {
    this.current = resolveLayers(this.layers.user, this.layers.project, this.overrides);
  }
}
