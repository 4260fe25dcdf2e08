import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ExtensionContext } from "../../extensions/context.ts";
import { blocked, callOf } from "../permissions/gate.ts";
import { checkMode, currentPermissions, MODE_FLAG } from "../permissions/settings.ts";
import { dueBriefing, FOR_SUB_AGENTS, wasToldToPlan } from "./briefing.ts";
import { isPlanning, PLAN_KEY, setPlanning, showPlanning } from "./state.ts";

const FOR_COMMANDS = "Use a plain command that only reads, or make this a step of the plan.";
const FOR_OTHER_TOOLS = "Make this a step of the plan.";

export function plan(pi: ExtensionAPI): void {
  pi.registerFlag(MODE_FLAG, { type: "string", check: checkMode });
  pi.registerCommand("plan", {
    description: "Enter or leave plan mode, or plan a task",
    argumentHint: "[task]",
    givesWay: true,
    handler(args, ctx) {
      const task = args.trim();
      setPlanning(pi, task !== "" || !isPlanning(ctx), ctx);
      if (task) pi.sendUserMessage(task, { deliverAs: "followUp" });
    },
  });
  pi.registerShortcut(PLAN_KEY, {
    description: "Enter or leave plan mode",
    handler: (ctx) => setPlanning(pi, !isPlanning(ctx), ctx),
  });

  pi.on("session_start", ({ reason }, ctx) => {
    if (isPlanning(ctx)) showPlanning(true, ctx);

    // The flag speaks of the first session and of new ones. Any other keeps its own mode.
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

    const refusal = blocked(call, `${why}, and plan mode is on`, ctx);
    const advice = call.effects?.runs === undefined ? FOR_OTHER_TOOLS : FOR_COMMANDS;
    return { block: true, reason: `${refusal} ${advice}` };
  });

  pi.on("before_agent_start", (_, ctx) => ({ message: dueBriefing(ctx) }));
  pi.on("sub_agent_start", ({ systemPromptOptions }, ctx) => {
    if (isPlanning(ctx)) systemPromptOptions.sections.plan_mode = FOR_SUB_AGENTS;
  });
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
