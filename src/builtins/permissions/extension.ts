import * as Type from "typebox/type";
import { RULE_LISTS } from "../../config/rule-edits.ts";
import { MODE_CHOICES } from "../../config/settings-schema.ts";
import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ExtensionContext } from "../../extensions/context.ts";
import type { HookEvent } from "../../session/hooks.ts";
import { isPlanning } from "../plan/state.ts";
import { registerPermissionsCommand } from "./command.ts";
import { addRule, removeRule } from "./editing.ts";
import { blocked, callOf } from "./gate.ts";
import { type Approvals, grantedRules } from "./grants.ts";
import {
  announcePermissions,
  chooseMode,
  currentPermissions,
  MODE_FLAG,
  modeInUse,
  type Permissions,
} from "./settings.ts";
import { READING_COMMANDS } from "./syntax.ts";

export function permissions(pi: ExtensionAPI): void {
  const approvals: Approvals = { allowsEdits: false, latestQuestion: Promise.resolve() };
  pi.registerFlag(MODE_FLAG, { type: "string" });
  pi.on("session_start", (_, ctx) => announcePermissions(pi, ctx));

  pi.on("tool_gate", async (event, ctx) => {
    const reason = await whyBlocked(event, currentPermissions(pi), approvals, ctx);
    return reason === undefined ? undefined : { block: true, reason };
  });

  registerOperations(pi);
  registerPermissionsCommand(pi, approvals);
}

function registerOperations(pi: ExtensionAPI): void {
  pi.registerOperation("get_permissions", {
    input: Type.Object({}),
    run: (_, ctx) => ({
      ...currentPermissions(pi),
      mode: modeInUse(pi, ctx),
      always: grantedRules(ctx),
    }),
  });
  pi.registerOperation("set_permission_mode", {
    input: Type.Object({ mode: Type.Enum([...MODE_CHOICES]) }),
    run: ({ mode }, ctx) => chooseMode(pi, mode, ctx),
  });
  pi.registerOperation("add_permission_rule", {
    input: Type.Object({
      list: Type.Enum([...RULE_LISTS]),
      rule: Type.String(),
      scope: Type.Optional(Type.Enum(["user", "project"])),
    }),
    run: (input) => addRule(pi, input),
  });
  pi.registerOperation("remove_permission_rule", {
    input: Type.Object({
      rule: Type.String(),
      list: Type.Optional(Type.Enum([...RULE_LISTS, "always"])),
    }),
    run: (input, ctx) => removeRule(pi, input, ctx),
  });
}

/** What to tell the model, or `undefined` when the call may run. */
async function whyBlocked(
  event: HookEvent<"tool_gate">,
  settings: Permissions,
  approvals: Approvals,
  ctx: ExtensionContext,
): Promise<string | undefined> {
  // The shell parser is slow to load, so it stays unloaded while there is nothing to judge by.
  const hasRules = [settings.allow, settings.ask, settings.deny].some((list) => list.length > 0);
  if (settings.mode === "allow" && !hasRules) return undefined;

  const { judge, hiddenFrom } = await import("./rules.ts");
  const call = callOf(event, ctx);
  const whilePlanning = isPlanning(ctx) ? [`bash(${READING_COMMANDS})`] : [];
  const permissions = { ...settings, allow: [...settings.allow, ...whilePlanning] };
  const verdict = judge(call, permissions);
  if (verdict.action === "deny") {
    const { reason, advice = "Do not try it another way." } = verdict;
    return `${blocked(call, reason, ctx)} ${advice}`;
  }

  const isHidden = hiddenFrom(call, settings);
  if (isHidden) event.hide?.(isHidden);
  if (verdict.action === "allow") return undefined;

  const { askUser } = await import("./ask.ts");
  return askUser({ call, verdict, permissions, approvals }, ctx);
}
