// The question that follows a plan.
import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ExtensionContext } from "../../extensions/context.ts";
import type { EntryDraft, SessionEntry } from "../../protocol/entries.ts";
import { textOf } from "../../protocol/messages.ts";
import { currentPermissions } from "../permissions/settings.ts";
import { briefing, PLANNING_IS_OVER, planningEntries } from "./briefing.ts";
import { setPlanning } from "./state.ts";

const GO = "Go ahead";
const GO_FRESH = "Go ahead in a fresh context, with only the request and the plan";
const EDIT = "Edit the plan";
const KEEP = "Keep planning";

const CARRY_OUT = `${PLANNING_IS_OVER} The user has accepted the plan. Carry it out now.`;

interface Outcome {
  entries: EntryDraft[];
  isAccepted: boolean;
}

export async function reviewPlan(pi: ExtensionAPI, ctx: ExtensionContext): Promise<Outcome> {
  const entries = planningEntries(ctx.sessionManager.getBranch());
  const proposed = textsOf(entries, "assistant").at(-1)?.trim();
  if (!proposed) return { entries: [], isAccepted: false };

  const { choice, plan } = await decide(proposed, cautionFor(pi), ctx);
  const edits = plan === proposed ? [] : [editedPlan(plan)];
  if (choice !== GO && choice !== GO_FRESH) {
    if (!ctx.signal?.aborted) ctx.ui.notify("Still planning. Say what to change.");
    return { entries: edits, isAccepted: false };
  }

  setPlanning(pi, false, ctx);
  ctx.ui.notify(choice === GO ? "Going ahead." : "Going ahead in a fresh context.");
  const context = choice === GO ? edits : [freshContext(textsOf(entries, "user"), plan, ctx)];
  return { entries: [...context, briefing(false, CARRY_OUT)], isAccepted: true };
}

function cautionFor(pi: ExtensionAPI): string[] {
  if (currentPermissions(pi).mode !== "read-only") return [];
  return ["Going ahead returns to read-only mode, so no file can be changed."];
}

async function decide(
  proposed: string,
  caution: string[],
  { ui, signal }: ExtensionContext,
): Promise<{ choice: string | undefined; plan: string }> {
  let plan = proposed;
  for (;;) {
    // The model's own plan is on the screen already.
    const text = (plan === proposed ? caution : [...caution, plan]).join("\n\n");
    const choice = await ui.select("Go ahead with this plan?", [GO, GO_FRESH, EDIT, KEEP], {
      signal,
      preview: text ? { kind: "text", text } : undefined,
    });
    if (choice !== EDIT) return { choice, plan };

    plan = (await ui.editor(EDIT, plan, { signal }))?.trim() || plan;
  }
}

function editedPlan(plan: string): EntryDraft {
  return {
    type: "custom_message",
    // The screen shows this as the message's heading.
    customType: "edited plan",
    content: `The user has edited the plan. This version replaces the earlier one:\n\n${plan}`,
    display: true,
  };
}

function textsOf(entries: SessionEntry[], role: "user" | "assistant"): string[] {
  return entries.flatMap((entry) => {
    if (entry.type !== "message" || entry.message.role !== role) return [];
    return textOf(entry.message.content, "\n");
  });
}

/** A compaction that keeps no message. It stays in the session, so undo and budgets carry on. */
function freshContext(requests: string[], plan: string, ctx: ExtensionContext): EntryDraft {
  return {
    type: "compaction",
    summary: `## The request\n\n${requests.join("\n\n")}\n\n## The plan\n\n${plan}`,
    // The latest entry is the end of plan mode, which the model does not see.
    firstKeptEntryId: ctx.sessionManager.getLeafId() ?? "",
    tokensBefore: ctx.getContextUsage()?.tokens ?? 0,
    fromHook: true,
  };
}
