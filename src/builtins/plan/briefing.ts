// What the model is told. It goes at the end of the conversation, and never into the system prompt
// or the tools, so that the prompt cache holds.
import type { ExtensionContext } from "../../extensions/context.ts";
import type { EntryOf, SessionEntry } from "../../protocol/entries.ts";
import { isRecord } from "../../support/schema.ts";
import { isPlanning } from "./state.ts";

const MESSAGE_TYPE = "pink.plan-briefing";

const PLANNING =
  "Plan mode is on. Change nothing yet: you may read, search and run commands that only read, " +
  "and anything else is refused. Study the code, then end your turn with the plan: numbered " +
  "steps that name the files, and how to check the result. Write it so that someone who has not " +
  "seen this conversation could follow it. The user will then decide whether to go ahead.";

export const FOR_SUB_AGENTS =
  "Plan mode is on: you may read, search and run commands that only read, and anything else is " +
  "refused. Where the task asks for a change, describe it instead.";

export const PLANNING_IS_OVER = "Plan mode is off. You may change files and run commands again.";

export function briefing(isOn: boolean, content = isOn ? PLANNING : PLANNING_IS_OVER) {
  return {
    type: "custom_message" as const,
    customType: MESSAGE_TYPE,
    content,
    display: false,
    details: { isOn },
  };
}

function isBriefing(entry: SessionEntry): entry is EntryOf<"custom_message"> {
  return entry.type === "custom_message" && entry.customType === MESSAGE_TYPE;
}

function saysOn(entry: SessionEntry | undefined): boolean {
  if (!entry || !isBriefing(entry)) return false;
  return isRecord(entry.details) && entry.details.isOn === true;
}

export function wasToldToPlan({ sessionManager }: ExtensionContext): boolean {
  if (!sessionManager.getLatestCustom(MESSAGE_TYPE)) return false;
  return saysOn(sessionManager.getBranch().findLast(isBriefing));
}

/** The briefing that the model lacks, if the mode has changed or a summary may have replaced it. */
export function dueBriefing(ctx: ExtensionContext): ReturnType<typeof briefing> | undefined {
  if (!isPlanning(ctx)) return wasToldToPlan(ctx) ? briefing(false) : undefined;

  const branch = ctx.sessionManager.getBranch();
  const latest = branch.findLast((entry) => isBriefing(entry) || entry.type === "compaction");
  return saysOn(latest) ? undefined : briefing(true);
}

/** The entries from the prompt with which planning began. */
export function planningEntries(branch: SessionEntry[]): SessionEntry[] {
  const lastOff = branch.findLastIndex((entry) => isBriefing(entry) && !saysOn(entry));
  const start = branch.findIndex((entry, at) => at > lastOff && saysOn(entry));

  // A briefing follows the prompt that it came with.
  const prompt = branch.findLastIndex(
    (entry, at) => at < start && entry.type === "message" && entry.message.role === "user",
  );
  return branch.slice(Math.max(0, prompt));
}
