// Plan mode is an entry in the log, so it belongs to one session and survives a resume.
import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ExtensionContext } from "../../extensions/context.ts";
import { isRecord } from "../../support/schema.ts";

export const PLAN_KEY = "alt+p";
export const PLAN_STATUS = "pink.plan";
const ENTRY_TYPE = "pink.plan";

/** Every branch counts, so that a move in the tree does not lift the mode unnoticed. */
export function isPlanning({ sessionManager }: ExtensionContext): boolean {
  const latest = sessionManager.getLatestCustom(ENTRY_TYPE);
  return latest?.type === "custom" && isRecord(latest.data) && latest.data.isOn === true;
}

export function setPlanning(pi: ExtensionAPI, isOn: boolean, ctx: ExtensionContext): void {
  if (isOn === isPlanning(ctx)) return;
  pi.appendEntry(ENTRY_TYPE, { isOn });
  showPlanning(isOn, ctx);
}

export function showPlanning(isOn: boolean, { ui, mode }: ExtensionContext): void {
  if (!isOn) return ui.setStatus(PLAN_STATUS, undefined);
  if (mode !== "tui") return ui.setStatus(PLAN_STATUS, "plan mode");

  const name = ui.theme.fg("accent", "plan mode");
  ui.setStatus(PLAN_STATUS, `${name}: the model only reads (${PLAN_KEY} to leave)`);
}
