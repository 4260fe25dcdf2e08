import type { ResolvedSettings } from "../../config/settings.ts";
import { MODE_CHOICES, PERMISSION_MODES } from "../../config/settings-schema.ts";
import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ExtensionContext } from "../../extensions/context.ts";
import { inert } from "../../support/text.ts";
import { isPlanning, setPlanning } from "../plan/state.ts";
import { faultOf } from "./faults.ts";
import { offerSearchTools } from "./search-tools.ts";

export type Permissions = ResolvedSettings["permissions"];
type Mode = Permissions["mode"];

export const MODE_FLAG = "permission-mode";
type ModeChoice = (typeof MODE_CHOICES)[number];

export function checkMode(typed: string): void {
  if (MODE_CHOICES.some((mode) => mode === typed)) return;
  throw new Error(`"${typed}" is not a value of --${MODE_FLAG}. Use ${MODE_CHOICES.join(", ")}.`);
}

function asMode(value: unknown): Mode | undefined {
  return PERMISSION_MODES.find((mode) => mode === value);
}

/** The rules of the settings, with the mode that holds now. */
export function currentPermissions(pi: ExtensionAPI): Permissions {
  const saved = pi.getSettings().permissions;
  return { ...saved, mode: asMode(pi.getFlag(MODE_FLAG)) ?? usualMode(pi, saved) };
}

/** A faulty deny or ask rule protects nothing, so the user is asked instead. */
function usualMode(pi: ExtensionAPI, { mode, ask, deny }: Permissions): Mode {
  if (mode !== "allow") return mode;

  const hasFaultyLimit = [...ask, ...deny].some((rule) => faultIn(pi, rule));
  return hasFaultyLimit ? "ask" : mode;
}

export function modeInUse(pi: ExtensionAPI, ctx: ExtensionContext): ModeChoice {
  return isPlanning(ctx) ? "plan" : currentPermissions(pi).mode;
}

export function chooseMode(pi: ExtensionAPI, mode: ModeChoice, ctx: ExtensionContext): void {
  setPlanning(pi, mode === "plan", ctx);
  if (mode === "plan") return;

  pi.setFlag(MODE_FLAG, mode);
  showMode(pi, ctx);
}

export function showMode(pi: ExtensionAPI, { ui }: ExtensionContext): void {
  const { mode } = currentPermissions(pi);
  offerSearchTools(pi, mode === "read-only");
  ui.setStatus("permissions", mode === "allow" ? undefined : `permissions: ${mode}`);
}

/** Shows a mode that is not the default, and warns of each faulty rule. */
export function announcePermissions(pi: ExtensionAPI, ctx: ExtensionContext): void {
  const { mode, allow, ask, deny } = currentPermissions(pi);
  if (mode !== "allow") showMode(pi, ctx);

  for (const rule of [...allow, ...ask, ...deny]) {
    const fault = faultIn(pi, rule);
    if (!fault) continue;

    const sentences = [`The permission rule "${inert(rule)}" in settings.json is ignored.`, fault];
    if (!allow.includes(rule)) sentences.push(`Until then, the permission mode is ${mode}.`);
    ctx.ui.notify(sentences.join(" "), "warning");
  }
}

export function faultIn(pi: ExtensionAPI, rule: string): string | undefined {
  return faultOf(rule, () => pi.getAllTools().map(({ name }) => name));
}
