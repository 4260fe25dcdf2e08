import type { Diagnostic } from "../protocol/resources.ts";
import { readChecked } from "../support/checked.ts";
import { readTypedText } from "../support/files.ts";
import { isRecord } from "../support/schema.ts";
import { lostRules } from "./lost-rules.ts";
import { resolveSandbox, withSandboxKept } from "./sandbox-settings.ts";
import { DEFAULTS, PERMISSION_MODES, type ResolvedSettings, Settings } from "./settings-schema.ts";

type Permissions = ResolvedSettings["permissions"];

/**
 * One settings file. A fault in the permissions may have cost a rule, so it must not leave the
 * agent free to do anything.
 */
export function readLayer(file: string, diagnostics: Diagnostic[]): Settings {
  const faults: Diagnostic[] = [];
  const checked = readChecked(file, Settings, faults);
  const text = textOf(file);
  const lost = lostRules(text ?? "");
  diagnostics.push(...faults);
  for (const loss of lost)
    diagnostics.push({ type: "warning", path: file, message: `${file}: ${loss}` });
  const layer = withSandboxKept(checked, file, faults, diagnostics);

  const isRuleLost = lost.length > 0 || faults.some((fault) => mayHaveCostRule(fault, file, text));
  const mode = layer.permissions?.mode ?? "allow";
  if (!isRuleLost || mode !== "allow") return layer;

  const message = "Until that is put right, the permission mode is ask.";
  diagnostics.push({ type: "warning", path: file, message });
  return { ...layer, permissions: { ...layer.permissions, mode: "ask" } };
}

function textOf(file: string): string | undefined {
  try {
    return readTypedText(file);
  } catch {
    return undefined;
  }
}

function mayHaveCostRule(fault: Diagnostic, file: string, text: string | undefined): boolean {
  // A warning names the file, and then the key at fault. An error costs the whole file.
  if (fault.type === "warning") return fault.message.includes("permissions", file.length);
  return text === undefined || /permission|"deny"/i.test(text);
}

/** Objects merge key by key; anything else is replaced. */
export function merge<Value>(below: unknown, above: Value): Value {
  if (!isRecord(below) || !isRecord(above)) return above;

  const changes = Object.entries(above)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => [key, merge(below[key], value)]);
  return { ...below, ...Object.fromEntries(changes) } as Value;
}

/** The settings in force: the defaults, and each of these over the one before it. */
export function resolveLayers(
  user: Settings,
  project: Settings,
  overrides: Settings,
): ResolvedSettings {
  const layers: Settings[] = [DEFAULTS, user, withoutUserOnlyKeys(project), overrides];
  const merged = layers.reduce(merge) as ResolvedSettings;

  let defaultTools: string[] = [];
  for (const layer of layers) {
    if (layer.defaultTools) defaultTools = adjustTools(defaultTools, layer.defaultTools);
  }

  // A project adds rules, and may choose a stricter mode, but never a looser one.
  const permissions: Permissions = {
    mode: overrides.permissions?.mode ?? strictestMode([user, project]),
    allow: rulesOf(layers, "allow"),
    ask: rulesOf(layers, "ask"),
    deny: rulesOf(layers, "deny"),
  };
  const sandbox = resolveSandbox(user.sandbox, project.sandbox, overrides.sandbox);
  return { ...merged, sandbox, defaultTools, permissions };
}

function withoutUserOnlyKeys(project: Settings): Settings {
  const { defaultProjectTrust: _trust, httpProxy: _proxy, ...allowed } = project;
  return allowed;
}

/** Plain names, or an empty list, replace the tools; `+name` and `-name` then adjust them. */
function adjustTools(inherited: string[], entries: string[]): string[] {
  const plainNames = entries.filter((entry) => !/^[+-]/.test(entry));
  const replacesAll = plainNames.length > 0 || entries.length === 0;

  const tools = new Set(replacesAll ? plainNames : inherited);
  for (const entry of entries) {
    if (entry.startsWith("+")) tools.add(entry.slice(1));
    if (entry.startsWith("-")) tools.delete(entry.slice(1));
  }
  return [...tools];
}

function strictestMode(layers: Settings[]): Permissions["mode"] {
  const chosen = layers.map((layer) => layer.permissions?.mode);
  return PERMISSION_MODES.findLast((mode) => chosen.includes(mode)) ?? "allow";
}

function rulesOf(layers: Settings[], kind: "allow" | "ask" | "deny"): string[] {
  return layers.flatMap((layer) => layer.permissions?.[kind] ?? []);
}
