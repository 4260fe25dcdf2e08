import { isDeepStrictEqual } from "node:util";
import type { SettingsManager } from "../config/settings.ts";
import { isVirtual, latestDispatch } from "../models/added/route.ts";
import type { Dispatch } from "../models/added/types.ts";
import type { ModelRuntime } from "../models/runtime.ts";
import { clampThinkingLevel, supportedThinkingLevels } from "../models/thinking.ts";
import {
  isThinkingLevel,
  type Model,
  modelKey,
  type ScopedModel,
  type ThinkingLevel,
  unknownLevel,
} from "../protocol/model.ts";
import type { Events } from "./events.ts";
import type { Hooks } from "./hooks.ts";
import type { SessionManager } from "./log/manager.ts";

export interface Selection {
  model: Model | undefined;
  thinkingLevel: ThinkingLevel;
  scopedModels: ScopedModel[];
}

export interface ModelCycleResult {
  model: Model;
  thinkingLevel: ThinkingLevel;
  isScoped: boolean;
}

export interface ChoiceOptions {
  /** Also saves the choice as the default for new sessions. */
  persist?: boolean;
}

interface ChoiceParts {
  log: SessionManager;
  settings: SettingsManager;
  models: ModelRuntime;
  hooks: Hooks;
  events: Events;
}

/** Chooses the model and the thinking level. */
export class ModelChoice {
  /** The models to cycle through; when empty, all that have credentials. */
  scopedModels: readonly ScopedModel[];
  private selected: Model | undefined;
  private wanted: ThinkingLevel;

  constructor(
    private readonly parts: ChoiceParts,
    opening: Selection,
  ) {
    this.selected = opening.model;
    this.wanted = opening.thinkingLevel;
    this.scopedModels = opening.scopedModels;

    // Merely opening an existing session leaves its file alone.
    if (parts.log.getEntryCount() === 0) this.record();
  }

  /** A virtual model has the limits of the real one that answered last. */
  get model(): Model | undefined {
    const { selected } = this;
    if (!selected || !isVirtual(selected)) return selected;

    const real = this.routed?.model ?? selected;
    return { ...selected, contextWindow: real.contextWindow, maxTokens: real.maxTokens };
  }

  /** The real model that answered last for a virtual one. */
  get routed(): Dispatch | undefined {
    const { selected, parts } = this;
    if (!selected || !isVirtual(selected)) return undefined;
    return latestDispatch(parts.models, parts.log.getContext().messages);
  }

  /** The level in force: the nearest to the wanted one that the model supports. */
  get thinkingLevel(): ThinkingLevel {
    return clampThinkingLevel(this.selected, this.wanted);
  }

  /** The level that the user asked for, which outlasts a model that cannot give it. */
  get wantedLevel(): ThinkingLevel {
    return this.wanted;
  }

  get availableLevels(): ThinkingLevel[] {
    return supportedThinkingLevels(this.selected);
  }

  /** Throws, with the way out, unless a request could be sent to the model. */
  requireModel(): Model {
    const { models } = this.parts;
    if (!this.selected) return models.refuseWithoutModel();

    models.requireAuth(this.selected);
    return this.selected;
  }

  setModel(model: Model, options?: ChoiceOptions): Promise<void> {
    return this.switchTo({ model }, "set", options);
  }

  async cycleModel(
    direction: "forward" | "backward",
    options?: ChoiceOptions,
  ): Promise<ModelCycleResult | undefined> {
    const { models } = this.parts;
    const scoped = this.scopedModels.filter(({ model }) =>
      models.hasConfiguredAuth(model.provider),
    );
    const isScoped = scoped.length > 0;
    const cycle = isScoped ? scoped : models.getAvailable().map((model) => ({ model }));

    const key = this.selected && modelKey(this.selected);
    const at = cycle.findIndex(({ model }) => modelKey(model) === key);
    const next = cycle.at(direction === "forward" ? (at + 1) % cycle.length : Math.max(at, 0) - 1);
    if (!next || next === cycle[at]) return undefined;

    await this.switchTo(next, "cycle", options);
    return { model: next.model, thinkingLevel: this.thinkingLevel, isScoped };
  }

  setThinkingLevel(level: ThinkingLevel, options?: ChoiceOptions): void {
    if (!isThinkingLevel(level)) throw new Error(unknownLevel(level));
    if (options?.persist) this.parts.settings.setDefaultThinkingLevel(level);
    void this.select(this.selected, level);
  }

  cycleThinkingLevel(options?: ChoiceOptions): ThinkingLevel | undefined {
    const levels = this.availableLevels;
    const next = levels[(levels.indexOf(this.thinkingLevel) + 1) % levels.length];
    if (!this.selected?.reasoning || !next) return undefined;

    this.setThinkingLevel(next, options);
    return next;
  }

  /** Brings the log up to date with the selected model and thinking level. */
  record(): void {
    const { log } = this.parts;
    const { selected, wanted } = this;
    const { model, thinkingLevel } = log.getContext();

    if (selected && (model?.provider !== selected.provider || model.modelId !== selected.id)) {
      log.appendModelChange(selected.provider, selected.id);
    }
    if (thinkingLevel !== wanted) log.appendThinkingLevelChange(wanted);
  }

  /**
   * Runs a change to the providers, and then takes the model as they now describe it. A model that
   * the caller made, and did not take from the list, stays as it was given.
   */
  async follow(change: () => Promise<void>): Promise<void> {
    const before = this.selected;
    const listed = (): Model | undefined =>
      before && this.parts.models.getModel(before.provider, before.id);
    const wasListed = isDeepStrictEqual(before, listed());

    await change();
    if (wasListed && this.selected === before) this.selected = listed() ?? before;
  }

  private async switchTo(
    next: ScopedModel,
    source: "set" | "cycle",
    options?: ChoiceOptions,
  ): Promise<void> {
    const { models, settings, events, hooks } = this.parts;
    const { model } = next;
    models.requireAuth(model);
    if (options?.persist) settings.setDefaultModelAndProvider(model.provider, model.id);

    const previousModel = this.selected;
    const ownLevel = next.thinkingLevel ?? settings.current.modelThinkingLevels?.[modelKey(model)];
    await this.select(model, ownLevel ?? this.wanted);

    events.emit({ type: "model_changed" });
    await hooks.notify({ type: "model_select", model, previousModel, source });
  }

  private async select(model: Model | undefined, wanted: ThinkingLevel): Promise<void> {
    const previousLevel = this.thinkingLevel;
    this.selected = model;
    this.wanted = wanted;
    this.record();

    const level = this.thinkingLevel;
    if (level === previousLevel) return;
    this.parts.events.emit({ type: "thinking_level_changed", level });
    await this.parts.hooks.notify({ type: "thinking_level_select", level, previousLevel });
  }
}
