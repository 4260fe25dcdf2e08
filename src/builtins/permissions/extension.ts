import * as Type from "typebox/type";
import { PERMISSION_MODES } from "../../config/settings-schema.ts";
import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ExtensionContext } from "../../extensions/context.ts";
import type { HookEvent } from "../../session/hooks.ts";
import { registerPermissionsCommand } from "./command.ts";
import { blocked, callOf } from "./gate.ts";
import {
  announcePermissions,
  currentPermissions,
  MODE_FLAG,
  type Permissions,
  setMode,
} from "./settings.ts";

export function permissions(pi: ExtensionAPI): void {
  pi.registerFlag(MODE_FLAG, { type: "string" });
  pi.on("session_start", (_, ctx) => announcePermissions(pi, ctx));

  pi.on("tool_gate", async (event, ctx) => {
    const reason = await whyBlocked(event, currentPermissions(pi), ctx);
    return reason === undefined ? undefined : { block: true, reason };
  });

  pi.registerOperation("get_permissions", {
    input: Type.Object({}),
    run: () => currentPermissions(pi),
  });
  pi.registerOperation("set_permission_mode", {
    input: Type.Object({ mode: Type.Enum([...PERMISSION_MODES]) }),
    run: ({ mode }, ctx) => setMode(pi, mode, ctx),
  });
  registerPermissionsCommand(pi);
}

/** What to tell the model, or `undefined` when the call may run. */
async function whyBlocked(
  event: HookEvent<"tool_gate">,
  settings: Permissions,
  ctx: ExtensionContext,
): Promise<string | undefined> {
  // The shell parser is slow to load, so it stays unloaded while there is nothing to judge by.
  const hasRules = [settings.allow, settings.ask, settings.deny].some((list) => list.length > 0);
  if (settings.mode === "allow" && !hasRules) return undefined;

  const { judge, hiddenFrom } = await import("./rules.ts");
  const call = callOf(event, ctx);
  const verdict = judge(call, settings);
  if (verdict.action === "deny") {
    const { reason, advice = "Do not try it another way." } = verdict;
    return `${blocked(call, reason, ctx)} ${advice}`;
  }

  const isHidden = hiddenFrom(call, settings);
  if (isHidden) event.hide?.(isHidden);
  if (verdict.action === "allow") return undefined;

  const { askUser } = await import("./ask.ts");
  return askUser(call, verdict.reason, ctx);
}
