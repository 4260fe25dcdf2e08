import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ExtensionContext } from "../../extensions/context.ts";
import { blocked, callOf } from "../permissions/gate.ts";
import { currentPermissions, MODE_FLAG } from "../permissions/settings.ts";
import { dueBriefing, wasToldToPlan } from "./briefing.ts";
import { isPlanning, PLAN_KEY, setPlanning, showPlanning } from "./state.ts";

const ADVICE = "Use a plain command that only reads, or make this a step of the plan.";

export function plan(pi: ExtensionAPI): void {
  pi.registerFlag(MODE_FLAG, { type: "string" });
  pi.registerShortcut(PLAN_KEY, {
    description: "Enter or leave plan mode",
    handler: (ctx) => setPlanning(pi, !isPlanning(ctx), ctx),
  });

  pi.on("session_start", ({ reason }, ctx) => {
    registerCommand(pi);
    if (isPlanning(ctx)) showPlanning(true, ctx);

    // The flag speaks of the session that pink starts with and of new ones. Any other keeps its mode.
    const typed = pi.getFlag(MODE_FLAG);
    const obeysFlag = typed !== undefined && (reason === "startup" || reason === "new");
    if (obeysFlag) setPlanning(pi, typed === "plan", ctx);
  });

  pi.on("tool_gate", async (event, ctx) => {
    if (!isPlanning(ctx)) return undefined;

    const { whyNotReading } = await import("../permissions/rules.ts");
    const call = callOf(event, ctx);
    const why = whyNotReading(call, currentPermissions(pi));
    if (why === undefined) return undefined;
    return {
      block: true,
      reason: `${blocked(call, `plan mode is on, and ${why}`, ctx)} ${ADVICE}`,
    };
  });

  pi.on("before_agent_start", (_, ctx) => ({ message: dueBriefing(ctx) }));
  pi.on("turn_end", ({ entries, toolResults }, ctx) => {
    const due = toolResults.length > 0 && dueBriefing(ctx);
    return due ? { entries: [...entries, due] } : undefined;
  });

  pi.on("agent_before_settle", async (event, ctx) => {
    if (event.continue || !awaitsDecision(ctx)) return undefined;

    const { reviewPlan } = await import("./review.ts");
    const { entries, isAccepted } = await reviewPlan(pi, ctx);
    return { entries: [...event.entries, ...entries], continue: isAccepted };
  });
}

/** An answer is no plan if the mode was switched on only while it was being written. */
function awaitsDecision(ctx: ExtensionContext): boolean {
  return ctx.hasUI && !ctx.hasPendingMessages() && isPlanning(ctx) && wasToldToPlan(ctx);
}

/** Left until the session starts, so that an extension's or a template's `/plan` wins. */
function registerCommand(pi: ExtensionAPI): void {
  if (pi.getCommands().some(({ name }) => name === "plan")) return;

  pi.registerCommand("plan", {
    description: "Enter or leave plan mode, or plan a task",
    argumentHint: "[task]",
    handler(args, ctx) {
      const task = args.trim();
      setPlanning(pi, task !== "" || !isPlanning(ctx), ctx);
      if (task) pi.sendUserMessage(task, { deliverAs: "followUp" });
    },
  });
}
