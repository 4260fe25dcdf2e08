import { PERMISSION_MODES } from "../../config/settings-schema.ts";
import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ExtensionContext } from "../../extensions/context.ts";
import { inert } from "../../support/text.ts";
import { asMode, currentPermissions, type Mode, type Permissions, setMode } from "./settings.ts";

const MEANINGS: Record<Mode, string> = {
  allow: "run everything that no rule stops",
  ask: "ask before anything that may change something",
  "read-only": "block file changes, and commands that no rule allows",
};

export function registerPermissionsCommand(pi: ExtensionAPI): void {
  pi.registerCommand("permissions", {
    description: "Show the permission rules, and change the mode",
    argumentHint: "[allow|ask|read-only|forget]",
    getArgumentCompletions: (typed) =>
      Object.entries(MEANINGS)
        .filter(([mode]) => mode.startsWith(typed))
        .map(([mode, description]) => ({ value: mode, label: mode, description })),
    async handler(args, ctx) {
      const permissions = currentPermissions(pi);
      if (!args && !ctx.hasUI) {
        ctx.ui.notify(`Permission mode: ${permissions.mode}\n${listRules(permissions)}`);
        return;
      }

      const choice = args.trim() || (await pick(permissions, ctx));
      if (choice) await carryOut(pi, choice, ctx);
    },
  });
}

function listRules({ mode: _mode, ...rules }: Permissions): string {
  const lines = Object.entries(rules)
    .filter(([, list]) => list.length > 0)
    .map(([kind, list]) => `${kind}: ${list.join(", ")}`);
  return inert(lines.join("\n")) || 'No rules. Add some under "permissions" in settings.json.';
}

/** Gives the word that could have been typed after the command. */
async function pick(permissions: Permissions, ctx: ExtensionContext): Promise<string | undefined> {
  const optionFor = (mode: Mode): string => `${mode}: ${MEANINGS[mode]}`;
  const options = [...PERMISSION_MODES.map(optionFor), 'forget: drop my "always" answers here'];

  const picked = await ctx.ui.select(`Permission mode: ${permissions.mode}`, options, {
    preview: { kind: "text", text: listRules(permissions) },
    initial: optionFor(permissions.mode),
  });
  return picked?.split(":")[0];
}

async function carryOut(pi: ExtensionAPI, choice: string, ctx: ExtensionContext): Promise<void> {
  const mode = asMode(choice);
  if (mode) {
    setMode(pi, mode, ctx);
    ctx.ui.notify(`Until you quit, pink will ${MEANINGS[mode]}.`);
  } else if (choice === "forget") {
    const { forgetGrants } = await import("./grants.ts");
    await forgetGrants(ctx);
    ctx.ui.notify("Forgotten.");
  } else {
    const wayOut = `Use ${PERMISSION_MODES.join(", ")} or forget.`;
    ctx.ui.notify(`"${inert(choice)}" is not a permission mode. ${wayOut}`, "error");
  }
}
