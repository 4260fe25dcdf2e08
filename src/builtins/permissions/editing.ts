// Adding and removing rules, for the command and for RPC.
import { RULE_LISTS, type RuleList } from "../../config/rule-edits.ts";
import type { SettingsScope } from "../../config/settings.ts";
import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ExtensionContext } from "../../extensions/context.ts";
import { dropRule, grantedRules } from "./grants.ts";
import { currentPermissions, faultIn, showMode } from "./settings.ts";

export interface NewRule {
  list: RuleList;
  rule: string;
  scope?: SettingsScope;
}

export async function addRule(
  pi: ExtensionAPI,
  { list, rule, scope = "user" }: NewRule,
): Promise<void> {
  const fault = faultIn(pi, rule);
  if (fault) {
    throw new Error(`The rule "${rule}" could match nothing, so it was not added. ${fault}`);
  }

  await pi.editRules(scope, list, { add: rule.trim() });
}

/** From one list, or else from all of them and from the "always" answers. */
export async function removeRule(
  pi: ExtensionAPI,
  { list, rule }: { list?: RuleList | "always"; rule: string },
  ctx: ExtensionContext,
): Promise<void> {
  const holders = (): RuleList[] =>
    RULE_LISTS.filter((one) => (list ?? one) === one && currentPermissions(pi)[one].includes(rule));
  const isGranted = (list ?? "always") === "always" && grantedRules(ctx).includes(rule);
  if (holders().length === 0 && !isGranted) {
    throw new Error(`There is no rule "${rule}". /permissions lists them.`);
  }

  if (isGranted) await dropRule(rule, ctx);
  const scopes: SettingsScope[] = ctx.isProjectTrusted() ? ["user", "project"] : ["user"];
  for (const holder of holders()) {
    for (const scope of scopes) await pi.editRules(scope, holder, { remove: rule });
  }
  if (holders().length > 0) {
    throw new Error(`The rule "${rule}" was set by the program that runs pink.`);
  }

  // A faulty rule may have been what held the mode at ask.
  showMode(pi, ctx);
}
