import { RULE_LISTS, type RuleList } from "../../config/rule-edits.ts";
import { MODE_CHOICES } from "../../config/settings-schema.ts";
import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ExtensionContext } from "../../extensions/context.ts";
import { errorText } from "../../support/errors.ts";
import { inert } from "../../support/text.ts";
import { addRule, type NewRule, removeRule } from "./editing.ts";
import { type Approvals, forgetGrants, grantedRules } from "./grants.ts";
import { chooseMode, currentPermissions, modeInUse } from "./settings.ts";

const MEANINGS = new Map([
  ["allow", "run everything that no rule stops"],
  ["ask", "ask before anything that may change something"],
  ["read-only", "block file changes, and commands that no rule allows"],
  ["plan", "only read, until a plan is accepted"],
  ["add", "add an allow, ask or deny rule"],
  ["remove", "remove a rule"],
  ["forget", 'drop my "always" answers here'],
]);
/** RPC clients know the first four by their places. */
const RPC_ORDER = ["allow", "ask", "read-only", "forget", "plan", "add", "remove"];

const USAGE = `Use ${MODE_CHOICES.join(", ")}, add, remove or forget.`;
const EVERYWHERE = "In every folder";
const IN_PROJECT = "In this project (.pi/settings.json)";

export function registerPermissionsCommand(pi: ExtensionAPI, approvals: Approvals): void {
  pi.registerCommand("permissions", {
    description: "Change the permission mode, and add or remove rules",
    argumentHint: "[mode | allow|ask|deny|remove rule | forget]",
    getArgumentCompletions: (typed) =>
      [...MEANINGS]
        .filter(([word]) => word.startsWith(typed))
        .map(([word, description]) => ({ value: word, label: word, description })),
    async handler(args, ctx) {
      if (!args && !ctx.hasUI) {
        ctx.ui.notify(`Permission mode: ${modeInUse(pi, ctx)}\n${summary(pi, approvals, ctx)}`);
        return;
      }

      try {
        const typed = args.trim() || (await pick(pi, approvals, ctx));
        const report = typed && (await carryOut(pi, typed, approvals, ctx));
        if (report) ctx.ui.notify(inert(report));
      } catch (error) {
        ctx.ui.notify(inert(errorText(error)), "error");
      }
    },
  });
}

function rulesByList(pi: ExtensionAPI, ctx: ExtensionContext) {
  const saved = RULE_LISTS.map((list) => ({ list, rules: currentPermissions(pi)[list] }));
  return [...saved, { list: "always" as const, rules: grantedRules(ctx) }];
}

function summary(pi: ExtensionAPI, approvals: Approvals, ctx: ExtensionContext): string {
  const lines = rulesByList(pi, ctx)
    .filter(({ rules }) => rules.length > 0)
    .map(({ list, rules }) => `${list}: ${rules.join(", ")}`);
  if (approvals.allowsEdits) lines.push("this session: all edits in the project");
  return inert(lines.join("\n")) || "No rules.";
}

/** Gives the word that could have been typed after the command. */
async function pick(
  pi: ExtensionAPI,
  approvals: Approvals,
  ctx: ExtensionContext,
): Promise<string | undefined> {
  const optionFor = (word: string): string => `${word}: ${MEANINGS.get(word)}`;
  const mode = modeInUse(pi, ctx);
  const words = ctx.mode === "tui" ? [...MEANINGS.keys()] : RPC_ORDER;

  const picked = await ctx.ui.select(`Permission mode: ${mode}`, words.map(optionFor), {
    preview: { kind: "text", text: summary(pi, approvals, ctx) },
    initial: optionFor(mode),
  });
  return picked?.split(":")[0];
}

/** Returns what to tell the user, or nothing if they dismissed a question. */
async function carryOut(
  pi: ExtensionAPI,
  typed: string,
  approvals: Approvals,
  ctx: ExtensionContext,
): Promise<string | undefined> {
  const [, word, flag, rule = ""] = /^(?:add\s+)?(\S+)\s*(--project\s+)?(.*)$/s.exec(typed) ?? [];
  const list = RULE_LISTS.find((one) => one === word);
  if (list && rule) return add(pi, { list, rule, scope: flag ? "project" : "user" });
  if (word === "remove") return remove(pi, rule, ctx);
  // On their own, `allow` and `ask` are modes.
  if (typed === "add" || typed === "deny") return add(pi, await askForRule(list, ctx));

  if (typed === "forget") {
    approvals.allowsEdits = false;
    await forgetGrants(ctx);
    return "Forgotten.";
  }

  const mode = MODE_CHOICES.find((one) => one === typed);
  if (!mode) throw new Error(`"${typed}" is not a permission mode. ${USAGE}`);

  chooseMode(pi, mode, ctx);
  if (mode === "plan") return `pink will ${MEANINGS.get(mode)}.`;
  return `Until you quit, pink will ${MEANINGS.get(mode)}.`;
}

async function askForRule(
  given: RuleList | undefined,
  { ui, hasUI, isProjectTrusted }: ExtensionContext,
): Promise<NewRule | undefined> {
  if (!hasUI) throw new Error("Name the rule, as in /permissions deny bash(rm *).");

  const rule = await ui.input("Which calls?", "bash(npm test *), write(src/**) or read(.env)");
  if (!rule?.trim()) return undefined;

  const chosen =
    given ?? (await ui.select(`What should happen to ${inert(rule)}?`, [...RULE_LISTS]));
  const list = RULE_LISTS.find((one) => one === chosen);
  if (!list) return undefined;

  const where = isProjectTrusted()
    ? await ui.select("Where?", [EVERYWHERE, IN_PROJECT])
    : EVERYWHERE;
  if (!where) return undefined;
  return { list, rule, scope: where === EVERYWHERE ? "user" : "project" };
}

async function add(pi: ExtensionAPI, added: NewRule | undefined): Promise<string | undefined> {
  if (!added) return undefined;

  await addRule(pi, added);
  const where = added.scope === "project" ? "this project" : "every folder";
  return `Saved for ${where}: ${added.list} ${added.rule}`;
}

async function remove(
  pi: ExtensionAPI,
  typed: string,
  ctx: ExtensionContext,
): Promise<string | undefined> {
  const chosen = typed ? { rule: typed } : await pickRule(pi, ctx);
  if (!chosen) return undefined;

  await removeRule(pi, chosen, ctx);
  return `Removed ${chosen.rule}`;
}

async function pickRule(pi: ExtensionAPI, ctx: ExtensionContext) {
  const choices = rulesByList(pi, ctx).flatMap(({ list, rules }) =>
    rules.map((rule) => ({ list, rule, label: `${list}: ${rule}` })),
  );
  if (choices.length === 0) throw new Error("There are no rules to remove.");

  const labels = choices.map(({ label }) => label);
  const picked = await ctx.ui.select("Remove which rule?", labels);
  return choices.find(({ label }) => label === picked);
}
