import * as Type from "typebox/type";
import { PERMISSION_MODES } from "../../config/settings-schema.ts";
import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ExtensionContext } from "../../extensions/context.ts";
import type { Call } from "./call.ts";
import { registerPermissionsCommand } from "./command.ts";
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
    const call = { ...event, id: event.toolCallId, cwd: event.cwd ?? ctx.cwd };
    const reason = await whyBlocked(call, currentPermissions(pi), ctx);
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
  call: Call & { id: string },
  settings: Permissions,
  ctx: ExtensionContext,
): Promise<string | undefined> {
  // The shell parser is slow to load, so it stays unloaded while there is nothing to judge by.
  const hasRules = [settings.allow, settings.ask, settings.deny].some((list) => list.length > 0);
  if (settings.mode === "allow" && !hasRules) return undefined;

  const { judge } = await import("./rules.ts");
  const verdict = judge(call, settings);
  if (verdict.action === "allow") return undefined;
  if (verdict.action === "deny") {
    return `This call was blocked: ${verdict.reason}. Do not try it another way.`;
  }

  const { askUser } = await import("./ask.ts");
  return askUser(call, verdict.reason, ctx);
}
