import path from "node:path";
import type { Diagnostic } from "../protocol/resources.ts";
import { withoutFaults } from "../support/checked.ts";
import { errorText } from "../support/errors.ts";
import { type JsonChange, updateJsonFile, withChanges } from "../support/json-file.ts";
import { CONFIG_DIR_NAME } from "../support/paths.ts";
import { readLayer } from "./settings-layers.ts";
import { Settings } from "./settings-schema.ts";

export type SettingsScope = "user" | "project";

/** Decides on changes from the settings as they are saved at that moment. */
export type SettingsPlan = (saved: Record<string, unknown>) => JsonChange[];

/** Where the two scopes' settings are kept. */
export interface SettingsStore {
  read(scope: SettingsScope, diagnostics: Diagnostic[]): Settings;
  update(scope: SettingsScope, plan: SettingsPlan): Promise<void>;
}

/** A host's own place for settings. `change` gets the JSON, and returns new JSON if there is any. */
export interface SettingsStorage {
  withLock(
    scope: "global" | "project",
    change: (current: string | undefined) => string | undefined,
  ): void;
}

export const PI_SCOPES = { user: "global", project: "project" } as const;

/** The folder of a scope's settings.json, from which the paths in it start. */
export function scopeFolder(cwd: string, agentDir: string, scope: SettingsScope): string {
  return scope === "user" ? agentDir : path.resolve(cwd, CONFIG_DIR_NAME);
}

export function fileStore(cwd: string, agentDir: string): SettingsStore {
  const folder = path.resolve(cwd);
  const fileOf = (scope: SettingsScope): string =>
    path.join(scopeFolder(folder, agentDir, scope), "settings.json");

  return {
    read: (scope, diagnostics) => readLayer(fileOf(scope), diagnostics),
    update: (scope, plan) => updateJsonFile(fileOf(scope), plan),
  };
}

export function hostStore(storage: SettingsStorage): SettingsStore {
  return {
    read(scope, diagnostics) {
      const origin = `The ${scope}'s settings`;
      let layer: Settings = {};
      try {
        storage.withLock(PI_SCOPES[scope], (text) => {
          layer = withoutFaults(JSON.parse(text || "{}"), Settings, origin, diagnostics);
          return undefined;
        });
      } catch (error) {
        diagnostics.push({ type: "error", message: `${origin} are ignored: ${errorText(error)}` });
      }
      return layer;
    },

    async update(scope, plan) {
      storage.withLock(PI_SCOPES[scope], (text) => {
        const saved = text || "{}";
        return withChanges(saved, plan(JSON.parse(saved)));
      });
    },
  };
}
