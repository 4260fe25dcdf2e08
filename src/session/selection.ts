import { clampThinkingLevel, supportedThinkingLevels } from "../models/thinking.ts";
import {
  isThinkingLevel,
  type Model,
  modelKey,
  type ScopedModel,
  type ThinkingLevel,
  unknownLevel,
} from "../protocol/model.ts";
import { type CoreConfig, SessionCore } from "./core.ts";

export interface SelectionConfig extends CoreConfig {
  model: Model | undefined;
  thinkingLevel: ThinkingLevel;
  scopedModels: ScopedModel[];
}

export interface ModelCycleResult {
  model: Model;
  thinkingLevel: ThinkingLevel;
  isScoped: boolean;
}

/** A session's choice of model and thinking level. */
export abstract class ModelSelection extends SessionCore {
  /** The models to cycle through; when empty, all that have credentials. */
  scopedModels: readonly ScopedModel[];
  private selected: Model | undefined;
  private wantedLevel: ThinkingLevel;

  constructor(config: SelectionConfig) {
    super(config);
    this.selected = config.model;
    this.wantedLevel = config.thinkingLevel;
    this.scopedModels = config.scopedModels;
    // Merely opening an existing session leaves its file alone.
    if (this.sessionManager.getEntryCount() === 0) this.recordSelection();
  }

  get model(): Model | undefined {
    return this.selected;
  }

  /** The level in force: the nearest to the wanted one that the model supports. */
  get thinkingLevel(): ThinkingLevel {
    return clampThinkingLevel(this.selected, this.wantedLevel);
  }

  /** The level that the user asked for, which outlasts a model that cannot give it. */
  get wantedThinkingLevel(): ThinkingLevel {
    return this.wantedLevel;
  }

  /** Rejects when the model's provider has no credentials. */
  async setModel(model: Model): Promise<void> {
    await this.switchTo({ model }, "set");
  }

  /** `undefined` when there is no other model to go to. */
  async cycleModel(
    direction: "forward" | "backward" = "forward",
  ): Promise<ModelCycleResult | undefined> {
    const scoped = this.scopedModels.filter(({ model }) =>
      this.modelRuntime.hasConfiguredAuth(model.provider),
    );
    const cycle =
      scoped.length > 0 ? scoped : this.modelRuntime.getAvailable().map((model) => ({ model }));
    const at = cycle.findIndex(
      ({ model }) => this.selected && modelKey(model) === modelKey(this.selected),
    );
    const next = cycle.at(direction === "forward" ? (at + 1) % cycle.length : Math.max(at, 0) - 1);
    if (!next || next === cycle[at]) return undefined;
    await this.switchTo(next, "cycle");
    return { model: next.model, thinkingLevel: this.thinkingLevel, isScoped: scoped.length > 0 };
  }

  setScopedModels(models: readonly ScopedModel[]): void {
    this.scopedModels = models;
  }

  getAvailableThinkingLevels(): ThinkingLevel[] {
    return supportedThinkingLevels(this.selected);
  }

  setThinkingLevel(level: ThinkingLevel): void {
    if (!isThinkingLevel(level)) throw new Error(unknownLevel(level));
    void this.select(this.selected, level);
  }

  /** `undefined` when the model cannot think. */
  cycleThinkingLevel(): ThinkingLevel | undefined {
    const levels = this.getAvailableThinkingLevels();
    const next = levels[(levels.indexOf(this.thinkingLevel) + 1) % levels.length];
    if (!this.selected?.reasoning || !next) return undefined;
    this.setThinkingLevel(next);
    return next;
  }

  /** The selected model. Throws, with the way out, unless a request could be sent to it. */
  requireModel(): Model {
    if (!this.selected) return this.modelRuntime.refuseWithoutModel();
    this.modelRuntime.requireAuth(this.selected);
    return this.selected;
  }

  recordSelection(): void {
    const { sessionManager: log, selected, wantedLevel } = this;
    const { model, thinkingLevel } = log.getContext();
    if (selected && (model?.provider !== selected.provider || model.modelId !== selected.id)) {
      log.appendModelChange(selected.provider, selected.id);
    }
    if (thinkingLevel !== wantedLevel) log.appendThinkingLevelChange(wantedLevel);
  }

  private async switchTo(
    { model, thinkingLevel }: ScopedModel,
    source: "set" | "cycle",
  ): Promise<void> {
    this.modelRuntime.requireAuth(model);
    const previousModel = this.selected;
    const ownLevel =
      thinkingLevel ?? this.settingsManager.current.modelThinkingLevels?.[modelKey(model)];
    await this.select(model, ownLevel ?? this.wantedLevel);
    this.emit({ type: "model_changed" });
    await this.extensionRunner.notify({ type: "model_select", model, previousModel, source });
  }

  private async select(model: Model | undefined, wanted: ThinkingLevel): Promise<void> {
    const previousLevel = this.thinkingLevel;
    this.selected = model;
    this.wantedLevel = wanted;
    this.recordSelection();
    const level = this.thinkingLevel;
    if (level === previousLevel) return;
    this.emit({ type: "thinking_level_changed", level });
    await this.extensionRunner.notify({ type: "thinking_level_select", level, previousLevel });
  }
}
