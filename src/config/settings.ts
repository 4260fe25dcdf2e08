import path from "node:path";
import type { Diagnostic } from "../protocol/resources.ts";
import { readChecked, withoutFaults } from "../support/checked.ts";
import { errorText } from "../support/errors.ts";
import { readTypedText } from "../support/files.ts";
import { updateJsonFile } from "../support/json-file.ts";
import { CONFIG_DIR_NAME, getAgentDir } from "../support/paths.ts";
import { describeProblem, findProblems, isRecord } from "../support/schema.ts";
import { DEFAULTS, PERMISSION_MODES, type ResolvedSettings, Settings } from "./settings-schema.ts";

export type { ResolvedSettings, Settings };
export type SettingsScope = "user" | "project";

/** Objects merge key by key; anything else is replaced. */
function merge<Value>(below: unknown, above: Value): Value {
  if (!isRecord(below) || !isRecord(above)) return above;
  const own = Object.entries(above).filter(([, value]) => value !== undefined);
  return {
    ...below,
    ...Object.fromEntries(own.map(([key, value]) => [key, merge(below[key], value)])),
  } as Value;
}

/** Plain names replace the tools; `+name` and `-name` then adjust them. */
function adjustTools(inherited: string[], list: string[] | undefined): string[] {
  const plain = list?.filter((entry) => !/^[+-]/.test(entry)) ?? [];
  const tools = new Set(plain.length > 0 || list?.length === 0 ? plain : inherited);
  for (const entry of list ?? []) {
    if (entry.startsWith("+")) tools.add(entry.slice(1));
    if (entry.startsWith("-")) tools.delete(entry.slice(1));
  }
  return [...tools];
}

function mayHoldPermissions(file: string): boolean {
  try {
    return readTypedText(file).includes("permissions");
  } catch {
    return true;
  }
}

/** A fault in the permissions may have cost a rule, so it must not leave the agent free to do anything. */
function readLayer(file: string, diagnostics: Diagnostic[]): Settings {
  const faults: Diagnostic[] = [];
  const layer = readChecked(file, Settings, faults);
  const isRuleLost = faults.some(({ type, message }) =>
    type === "error" ? mayHoldPermissions(file) : message.includes("permissions", file.length),
  );
  diagnostics.push(...faults);
  if (!isRuleLost || (layer.permissions?.mode ?? "allow") !== "allow") return layer;
  diagnostics.push({
    type: "warning",
    path: file,
    message: "Until that is put right, the permission mode is ask.",
  });
  return { ...layer, permissions: { ...layer.permissions, mode: "ask" } };
}

/** The user's settings, the project's once it is trusted, and what was changed since the start. */
export class SettingsManager {
  current!: ResolvedSettings;
  diagnostics: Diagnostic[] = [];
  private layers: Record<SettingsScope, Settings> = { user: {}, project: {} };
  private overrides: Settings = {};

  private constructor(
    /** The folder of each scope's settings.json. Without them nothing is read or saved. */
    private readonly folders: Record<SettingsScope, string> | undefined,
    private trusted: boolean,
  ) {
    this.read();
  }

  static create(
    cwd = process.cwd(),
    agentDir = getAgentDir(),
    { projectTrusted = false } = {},
  ): SettingsManager {
    return new SettingsManager(
      { user: agentDir, project: path.resolve(cwd, CONFIG_DIR_NAME) },
      projectTrusted,
    );
  }

  static inMemory(settings: Settings = {}): SettingsManager {
    const manager = new SettingsManager(undefined, false);
    manager.layers.user = withoutFaults(
      structuredClone(settings),
      Settings,
      "settings",
      manager.diagnostics,
    );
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
    this.read();
  }

  /** Takes effect at once, even against the project's value, and then saves. `key` may be dotted. */
  async set(key: string, value: unknown, scope: SettingsScope = "user"): Promise<void> {
    const keys = key.split(".");
    const change = keys.reduceRight((inner, name) => ({ [name]: inner }), value) as Settings;
    const [problem] = findProblems(Settings, change);
    if (problem) throw new Error(`The setting ${describeProblem(problem)}.`);
    const isShadowed = [this.layers.project, this.overrides].some(
      (layer) => (keys[0] ?? "") in layer,
    );
    this.layers[scope] = merge(this.layers[scope], change);
    this.applyOverrides(isShadowed ? change : {});
    if (!this.folders) return;
    await updateJsonFile(path.join(this.folders[scope], "settings.json"), () => [
      [keys, value],
    ]).catch((error) => {
      throw new Error(`${key} applies for now, but was not saved: ${errorText(error)}`);
    });
  }

  private read(): void {
    const { folders } = this;
    if (folders) {
      this.diagnostics = [];
      const read = (scope: SettingsScope): Settings =>
        readLayer(path.join(folders[scope], "settings.json"), this.diagnostics);
      this.layers = { user: read("user"), project: this.trusted ? read("project") : {} };
    }
    this.resolve();
  }

  private resolve(): void {
    const { user, project } = this.layers;
    const { defaultProjectTrust: _, httpProxy: __, ...allowed } = project;
    const layers: Settings[] = [DEFAULTS, user, allowed, this.overrides];
    const rules = (kind: "allow" | "ask" | "deny"): string[] =>
      layers.flatMap((layer) => layer.permissions?.[kind] ?? []);
    // A project adds rules, and may choose a stricter mode, but never a looser one.
    const strictest = PERMISSION_MODES.findLast((mode) =>
      [user, project].some((l) => l.permissions?.mode === mode),
    );
    const mode = this.overrides.permissions?.mode ?? strictest ?? "allow";
    this.current = {
      ...(layers.reduce(merge) as ResolvedSettings),
      defaultTools: layers.map((layer) => layer.defaultTools).reduce<string[]>(adjustTools, []),
      permissions: { mode, allow: rules("allow"), ask: rules("ask"), deny: rules("deny") },
    };
  }
}
