import * as Type from "typebox/type";
import type { ResolvedSettings } from "../../config/settings.ts";
import { PERMISSION_MODES } from "../../config/settings-schema.ts";
import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ExtensionContext } from "../../extensions/context.ts";
import { inert, slipFor } from "../../support/text.ts";
import { PATH_TOOLS, parseRule, plainName } from "./syntax.ts";

type Permissions = ResolvedSettings["permissions"];

const FLAG = "permission-mode";
const MODES: Record<Permissions["mode"], string> = {
  allow: "run everything that no rule stops",
  ask: "ask before anything that may change something",
  "read-only": "block file changes, and commands that no rule allows",
};

export function permissions(pi: ExtensionAPI): void {
  pi.registerFlag(FLAG, { type: "string" });

  /** How to mend a rule that can match nothing. */
  function faultOf(rule: string): string | undefined {
    const tool = parseRule(rule)?.tool;
    if (!tool) return "Write it like bash(rm *) or write(.env).";
    // Only our own tools' names are judged, as others come and go during a session.
    const meant = tool.includes("*") ? undefined : slipFor(tool, ["bash", ...PATH_TOOLS.keys()]);
    const isReal = (): boolean => pi.getAllTools().some(({ name }) => plainName(name) === tool);
    return meant && !isReal() ? `Did you mean ${meant}?` : undefined;
  }

  /** A faulty deny or ask rule protects nothing, so the user is asked instead. */
  function current(): Permissions {
    const own = pi.getSettings().permissions;
    const usual =
      own.mode === "allow" && [...own.ask, ...own.deny].some(faultOf) ? "ask" : own.mode;
    return { ...own, mode: PERMISSION_MODES.find((mode) => mode === pi.getFlag(FLAG)) ?? usual };
  }

  function setMode(mode: Permissions["mode"], { ui }: ExtensionContext): void {
    pi.setFlag(FLAG, mode);
    ui.setStatus("permissions", mode === "allow" ? undefined : `permissions: ${mode}`);
  }

  pi.on("session_start", (_, { ui }) => {
    const { mode, allow, ask, deny } = current();
    if (mode !== "allow") ui.setStatus("permissions", `permissions: ${mode}`);
    for (const rule of [...allow, ...ask, ...deny].filter(faultOf)) {
      const meanwhile = allow.includes(rule) ? "" : ` Until then, the permission mode is ${mode}.`;
      const message = `The permission rule "${inert(rule)}" in settings.json is ignored. ${faultOf(rule)}${meanwhile}`;
      ui.notify(message, "warning");
    }
  });

  pi.on("tool_gate", async ({ toolName, input, isReadOnly }, ctx) => {
    const settings = current();
    if (
      settings.mode === "allow" &&
      settings.ask.length + settings.deny.length + settings.allow.length === 0
    )
      return undefined;
    const call = { toolName, input, cwd: ctx.cwd, isReadOnly };
    const verdict = (await import("./rules.ts")).judge(call, settings);
    if (verdict.action === "allow") return undefined;
    if (verdict.action === "deny")
      return {
        block: true,
        reason: `This call was blocked: ${verdict.reason}. Do not try it another way.`,
      };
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
      const text =
        inert(lists.join("\n")) || 'No rules. Add some under "permissions" in settings.json.';
      const options = [
        ...Object.entries(MODES).map(([mode, does]) => `${mode}: ${does}`),
        'forget: drop my "always" answers here',
      ];
      if (!args && !ctx.hasUI) return ctx.ui.notify(`Permission mode: ${now}\n${text}`);
      const look = { preview: { kind: "text" as const, text }, initial: `${now}: ${MODES[now]}` };
      const chosen =
        args.trim() ||
        (await ctx.ui.select(`Permission mode: ${now}`, options, look))?.split(":")[0];
      const mode = PERMISSION_MODES.find((one) => one === chosen);
      if (mode) setMode(mode, ctx);
      if (mode) return ctx.ui.notify(`Until you quit, pink will ${MODES[mode]}.`);
      if (chosen === "forget")
        return (await import("./question.ts"))
          .forgetGrants(ctx)
          .then(() => ctx.ui.notify("Forgotten."));
      if (chosen)
        ctx.ui.notify(
          `"${inert(chosen)}" is not a permission mode. Use ${PERMISSION_MODES.join(", ")} or forget.`,
          "error",
        );
    },
  });
}
