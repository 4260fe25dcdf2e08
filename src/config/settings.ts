import { type Model, modelKey, type ThinkingLevel } from "../protocol/model.ts";
import type { Diagnostic } from "../protocol/resources.ts";
import { withoutFaults } from "../support/checked.ts";
import { errorText } from "../support/errors.ts";
import { withChanges } from "../support/json-file.ts";
import { getAgentDir } from "../support/paths.ts";
import { describeProblem, findProblems } from "../support/schema.ts";
import { changesFor, type RuleEdit, type RuleList } from "./rule-edits.ts";
import { WithAccessors } from "./settings-accessors.ts";
import { merge, resolveLayers } from "./settings-layers.ts";
import { type ResolvedSettings, Settings } from "./settings-schema.ts";
import {
  fileStore,
  hostStore,
  PI_SCOPES,
  type SettingsPlan,
  type SettingsScope,
  type SettingsStorage,
  type SettingsStore,
} from "./settings-store.ts";

export type { ResolvedSettings, Settings, SettingsScope };

export interface SettingsError {
  scope: "global" | "project";
  error: Error;
}

type ModelName = Pick<Model, "provider" | "id">;

function edited(layer: Settings, plan: SettingsPlan): Settings {
  return JSON.parse(withChanges(JSON.stringify(layer), plan(layer)));
}

/** The user's settings, the project's once it is trusted, and what was changed since the start. */
export class SettingsManager extends WithAccessors {
  current!: ResolvedSettings;
  diagnostics: Diagnostic[] = [];
  private layers: Record<SettingsScope, Settings> = { user: {}, project: {} };
  private overrides: Settings = {};
  /** The end of the last save that is still under way. It never rejects. */
  private saving: Promise<void> | undefined;
  private errors: SettingsError[] = [];

  private constructor(
    /** Without one nothing is read or saved. */
    private readonly store: SettingsStore | undefined,
    private trusted: boolean,
  ) {
    super();
    this.read();
  }

  static create(
    cwd = process.cwd(),
    agentDir = getAgentDir(),
    { projectTrusted = false } = {},
  ): SettingsManager {
    return new SettingsManager(fileStore(cwd, agentDir), projectTrusted);
  }

  static fromStorage(storage: SettingsStorage, { projectTrusted = false } = {}): SettingsManager {
    return new SettingsManager(hostStore(storage), projectTrusted);
  }

  static inMemory(settings: Settings = {}, { projectTrusted = false } = {}): SettingsManager {
    const manager = new SettingsManager(undefined, projectTrusted);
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
    if (this.saving) await this.flush();
    this.read();
  }

  /** Takes effect at once, even against the project's value, then saves. `key` may be dotted. */
  async set(key: string, value: unknown, scope: SettingsScope = "user"): Promise<void> {
    const plan = this.assign(key.split("."), value, scope);
    try {
      await this.save(scope, plan);
    } catch (error) {
      throw new Error(`${key} applies for now, but was not saved: ${errorText(error)}`);
    }
  }

  /** `set` for a caller that does not wait. `undefined` removes the key. */
  put(keys: string[], value: unknown, scope: SettingsScope = "user"): void {
    this.requireTrust(scope, "settings");
    this.saveLater(scope, this.assign(keys, value, scope));
  }

  /** As `put`, for a change that depends on what is there. */
  edit(scope: SettingsScope, plan: SettingsPlan): void {
    this.requireTrust(scope, "settings");
    this.apply(scope, plan);
    this.saveLater(scope, plan);
  }

  /** Adds a permission rule or removes one. It goes by the file as it is now, not as it was read. */
  async editRules(scope: SettingsScope, list: RuleList, edit: RuleEdit): Promise<void> {
    this.requireTrust(scope, "rules");
    const plan: SettingsPlan = (saved) => changesFor(saved, list, edit);
    if (!this.store) return this.apply(scope, plan);

    await this.save(scope, plan);
    await this.reload();
  }

  /** Resolves once every change so far is saved, or has failed to be. */
  async flush(): Promise<void> {
    while (this.saving) await this.saving;
  }

  /** The failures to read, or to save for `put` and `edit`, since the last call. */
  drainErrors(): SettingsError[] {
    return this.errors.splice(0);
  }

  // Those of pi's accessors that are more than one key's getter or setter.

  getSettings(): ResolvedSettings {
    return structuredClone(this.current);
  }

  getGlobalSettings(): Settings {
    return structuredClone(this.layers.user);
  }

  getProjectSettings(): Settings {
    return structuredClone(this.layers.project);
  }

  getExternalEditorCommand(): string {
    return this.current.externalEditor || process.env.VISUAL || process.env.EDITOR || "vi";
  }

  setDefaultModelAndProvider(provider: string, modelId: string): void {
    this.setDefaultProvider(provider);
    this.setDefaultModel(modelId);
  }

  getAllModelThinkingLevels(): Record<string, ThinkingLevel> {
    return { ...this.current.modelThinkingLevels };
  }

  getModelThinkingLevel(provider: string, id: string): ThinkingLevel | undefined {
    return this.current.modelThinkingLevels?.[modelKey({ provider, id })];
  }

  setModelThinkingLevel(provider: string, id: string, level: ThinkingLevel): void {
    this.put(["modelThinkingLevels", modelKey({ provider, id })], level);
  }

  removeModelThinkingLevel(provider: string, id: string): void {
    this.put(["modelThinkingLevels", modelKey({ provider, id })], undefined);
  }

  getCompactionSettings(model?: ModelName): Omit<ResolvedSettings["compaction"], "modelOverrides"> {
    const { modelOverrides, ...general } = this.current.compaction;
    return { ...general, ...(model && modelOverrides?.[modelKey(model)]) };
  }

  getCompactionReserveTokens(model?: ModelName): number {
    return this.getCompactionSettings(model).reserveTokens;
  }

  getCompactionKeepRecentTokens(model?: ModelName): number {
    return this.getCompactionSettings(model).keepRecentTokens;
  }

  private requireTrust(scope: SettingsScope, what: string): void {
    if (scope === "user" || this.trusted) return;
    throw new Error(
      `This project is not trusted, so its ${what} would not be read. Use /trust first.`,
    );
  }

  /** Changes one value in memory, and returns the same change for the store. */
  private assign(keys: string[], value: unknown, scope: SettingsScope): SettingsPlan {
    const change = keys.reduceRight((inner, name) => ({ [name]: inner }), value);
    const [problem] = value === undefined ? [] : findProblems(Settings, change);
    if (problem) throw new Error(`The setting ${describeProblem(problem)}.`);

    const copy = structuredClone(value);
    const plan: SettingsPlan = () => [[keys, copy]];
    const [topKey = ""] = keys;
    const isShadowed = topKey in this.layers.project || topKey in this.overrides;
    if (isShadowed) this.overrides = edited(this.overrides, plan);
    this.apply(scope, plan);
    return plan;
  }

  private apply(scope: SettingsScope, plan: SettingsPlan): void {
    this.layers[scope] = edited(this.layers[scope], plan);
    this.resolve();
  }

  /** One at a time, since a file's lock is not handed out in order. */
  private save(scope: SettingsScope, plan: SettingsPlan): Promise<void> {
    const earlier = this.saving ?? Promise.resolve();
    const saved = earlier.then(() => this.store?.update(scope, plan));

    const finish = (): void => {
      if (this.saving === over) this.saving = undefined;
    };
    const over = saved.then(finish, finish);
    this.saving = over;
    return saved;
  }

  private saveLater(scope: SettingsScope, plan: SettingsPlan): void {
    this.save(scope, plan).catch((error: unknown) => this.noteError(scope, errorText(error)));
  }

  private noteError(scope: SettingsScope, message: string): void {
    this.errors.push({ scope: PI_SCOPES[scope], error: new Error(message) });
  }

  private read(): void {
    const { store } = this;
    if (store) {
      this.diagnostics = [];
      const user = this.readScope(store, "user");
      this.layers = { user, project: this.trusted ? this.readScope(store, "project") : {} };
    }
    this.resolve();
  }

  private readScope(store: SettingsStore, scope: SettingsScope): Settings {
    const faults: Diagnostic[] = [];
    const layer = store.read(scope, faults);

    this.diagnostics.push(...faults);
    for (const { type, message } of faults) {
      if (type === "error") this.noteError(scope, message);
    }
    return layer;
  }

  private resolve(): void {
    this.current = resolveLayers(this.layers.user, this.layers.project, this.overrides);
  }
}
