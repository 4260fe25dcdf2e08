import * as Type from "typebox/type";
import type { ResolvedSettings } from "../../config/settings.ts";
import { PERMISSION_MODES } from "../../config/settings-schema.ts";
import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ExtensionContext } from "../../extensions/context.ts";
import { inert } from "../../support/text.ts";
import { parseRule } from "./syntax.ts";

type Permissions = ResolvedSettings["permissions"];

const FLAG = "permission-mode";
const MODES: Record<Permissions["mode"], string> = {
  allow: "run everything that no rule stops",
  ask: "ask before anything that may change something",
  "read-only": "block file changes, and commands that no rule allows",
};

export function permissions(pi: ExtensionAPI): void {
  pi.registerFlag(FLAG, { type: "string" });

  function current(): Permissions {
    const own = pi.getSettings().permissions;
    return { ...own, mode: PERMISSION_MODES.find((mode) => mode === pi.getFlag(FLAG)) ?? own.mode };
  }

  function setMode(mode: Permissions["mode"], { ui }: ExtensionContext): void {
    pi.setFlag(FLAG, mode);
    ui.setStatus("permissions", mode === "allow" ? undefined : `permissions: ${mode}`);
  }

  pi.on("session_start", (_, { ui }) => {
    const { mode, allow, ask, deny } = current();
    if (mode !== "allow") ui.setStatus("permissions", `permissions: ${mode}`);
    for (const rule of [...allow, ...ask, ...deny].filter((text) => !parseRule(text)))
      ui.notify(
        `The permission rule "${inert(rule)}" in settings.json is ignored. Write it like bash(rm *) or write(.env).`,
        "warning",
      );
  });

  pi.on("tool_gate", async ({ toolName, input }, ctx) => {
    const settings = current();
    if (settings.mode === "allow" && settings.ask.length + settings.deny.length + settings.allow.length === 0)
      return undefined;
    const isReadOnly = pi.getAllTools().find(({ name }) => name === toolName)?.annotations?.readOnlyHint === true;
    const call = { toolName, input, cwd: ctx.cwd, isReadOnly };
    const verdict = (await import("./rules.ts")).judge(call, settings);
    if (verdict.action === "allow") return undefined;
    if (verdict.action === "deny")
      return { block: true, reason: `This call was blocked: ${verdict.reason}. Do not try it another way.` };
    const reason = await (await import("./question.ts")).askUser(call, verdict.reason, ctx);
    return { block: reason !== undefined, reason };
  });

  pi.registerOperation("get_permissions", { input: Type.Object({}), run: current });
  pi.registerOperation("set_permission_mode", {
    input: Type.Object({ mode: Type.Enum([...PERMISSION_MODES]) }),
    run: ({ mode }, ctx) => setMode(mode, ctx),
  });

  pi.registerCommand("permissions", {
    description: "Show the permission rules, and change the mode",
    argumentHint: "[allow|ask|read-only|forget]",
    getArgumentCompletions: (typed) =>
      Object.entries(MODES).flatMap(([value, description]) =>
        value.startsWith(typed) ? [{ value, label: value, description }] : [],
      ),
    async handler(args, ctx) {
      const { mode: now, ...rules } = current();
      const lists = Object.entries(rules).flatMap(([kind, list]) =>
        list.length > 0 ? [`${kind}: ${list.join(", ")}`] : [],
      );
      const text = inert(lists.join("\n")) || 'No rules. Add some under "permissions" in settings.json.';
      const options = [
        ...Object.entries(MODES).map(([mode, does]) => `${mode}: ${does}`),
        'forget: drop my "always" answers here',
      ];
      if (!args && !ctx.hasUI) return ctx.ui.notify(`Permission mode: ${now}\n${text}`);
      const chosen =
        args.trim() ||
        (await ctx.ui.select(`Permission mode: ${now}`, options, { preview: { kind: "text", text } }))?.split(":")[0];
      const mode = PERMISSION_MODES.find((one) => one === chosen);
      if (mode) setMode(mode, ctx);
      if (mode) return ctx.ui.notify(`Until you quit, pink will ${MODES[mode]}.`);
      if (chosen === "forget")
        return (await import("./question.ts")).forgetGrants(ctx).then(() => ctx.ui.notify("Forgotten."));
      if (chosen)
        ctx.ui.notify(
          `"${inert(chosen)}" is not a permission mode. Use ${PERMISSION_MODES.join(", ")} or forget.`,
          "error",
        );
    },
  });
}
