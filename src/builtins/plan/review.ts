// The question that follows a plan.
import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ExtensionContext } from "../../extensions/context.ts";
import type { EntryDraft, SessionEntry } from "../../protocol/entries.ts";
import { textOf } from "../../protocol/messages.ts";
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

  const { choice, plan } = await decide(proposed, ctx);
  const edited = `The user has rewritten the plan. This replaces yours:\n\n${plan}`;
  const edits = plan === proposed ? [] : [{ ...briefing(true, edited), display: true }];
  if (choice !== GO && choice !== GO_FRESH) return { entries: edits, isAccepted: false };

  setPlanning(pi, false, ctx);
  const context = choice === GO ? [] : [freshContext(textsOf(entries, "user"), plan, ctx)];
  return { entries: [...edits, ...context, briefing(false, CARRY_OUT)], isAccepted: true };
}

async function decide(
  proposed: string,
  { ui, signal }: ExtensionContext,
): Promise<{ choice: string | undefined; plan: string }> {
  let plan = proposed;
  for (;;) {
    // The model's own plan is on the screen already.
    const preview = plan === proposed ? undefined : { kind: "text" as const, text: plan };
    const choice = await ui.select("Go ahead with this plan?", [GO, GO_FRESH, EDIT, KEEP], {
      signal,
      preview,
    });
    if (choice !== EDIT) return { choice, plan };

    plan = (await ui.editor(EDIT, plan, { signal }))?.trim() || plan;
  }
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
