import type { ResolvedSettings } from "../../config/settings.ts";
import { PERMISSION_MODES } from "../../config/settings-schema.ts";
import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ExtensionContext } from "../../extensions/context.ts";
import { inert } from "../../support/text.ts";
import { faultOf } from "./faults.ts";
import { offerSearchTools } from "./search-tools.ts";

export type Permissions = ResolvedSettings["permissions"];
export type Mode = Permissions["mode"];

export const MODE_FLAG = "permission-mode";

export function asMode(value: unknown): Mode | undefined {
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

export function setMode(pi: ExtensionAPI, mode: Mode, { ui }: ExtensionContext): void {
  pi.setFlag(MODE_FLAG, mode);
  offerSearchTools(pi, mode === "read-only");
  ui.setStatus("permissions", mode === "allow" ? undefined : `permissions: ${mode}`);
}

/** Shows a mode that is not the default, and warns of each faulty rule. */
export function announcePermissions(pi: ExtensionAPI, { ui }: ExtensionContext): void {
  const { mode, allow, ask, deny } = currentPermissions(pi);
  offerSearchTools(pi, mode === "read-only");
  if (mode !== "allow") ui.setStatus("permissions", `permissions: ${mode}`);

  for (const rule of [...allow, ...ask, ...deny]) {
    const fault = faultIn(pi, rule);
    if (!fault) continue;

    const sentences = [`The permission rule "${inert(rule)}" in settings.json is ignored.`, fault];
    if (!allow.includes(rule)) sentences.push(`Until then, the permission mode is ${mode}.`);
    ui.notify(sentences.join(" "), "warning");
  }
}

function faultIn(pi: ExtensionAPI, rule: string): string | undefined {
  return faultOf(rule, () => pi.getAllTools().map(({ name }) => name));
}
