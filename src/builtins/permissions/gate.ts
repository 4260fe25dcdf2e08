// What the gates of permissions and of plan mode have in common.
import type { ExtensionContext } from "../../extensions/context.ts";
import type { HookEvent } from "../../session/hooks.ts";
import { inert } from "../../support/text.ts";
import type { Call } from "./call.ts";

const LONGEST_SUBJECT = 80;

export function callOf(
  event: HookEvent<"tool_gate">,
  ctx: ExtensionContext,
): Call & { id: string } {
  return { ...event, id: event.toolCallId, cwd: event.cwd ?? ctx.cwd, parentCwd: ctx.cwd };
}

/** Gives what the model is told. Where no screen shows that, the user gets a notice. */
export function blocked(call: Call, reason: string, ctx: ExtensionContext): string {
  if (!ctx.hasUI) ctx.ui.notify(`Blocked ${inert(nameOf(call))}: ${inert(reason)}.`, "warning");
  return `This call was blocked: ${reason}.`;
}

function nameOf({ toolName, agent, effects, input }: Call): string {
  const tool = agent ? `${agent}'s ${toolName}` : toolName;
  const subject = effects?.runs ?? input.path;
  if (typeof subject !== "string") return tool;

  const line = subject.trim().replace(/\s+/g, " ");
  const short = line.length > LONGEST_SUBJECT ? `${line.slice(0, LONGEST_SUBJECT)}…` : line;
  return `${tool}(${short.toWellFormed()})`;
}
