import type { ExtensionContext } from "../../extensions/context.ts";
import type { Call } from "./call.ts";
import { blocked } from "./gate.ts";
import { type Approvals, areGranted, grantedRules, storeGrants, storeRules } from "./grants.ts";
import { allowing, isProjectEdit, ruleOffers } from "./offers.ts";
import { questionAbout } from "./question.ts";
import { judge, type Verdict } from "./rules.ts";
import type { Permissions } from "./settings.ts";

export interface Asking {
  call: Call & { id: string };
  verdict: Extract<Verdict, { action: "ask" }>;
  permissions: Permissions;
  approvals: Approvals;
}

const ALL_EDITS = "Allow all edits in the project for this session";

/** Returns why the call must not run, or `undefined` when it may. */
export async function askUser(asking: Asking, ctx: ExtensionContext): Promise<string | undefined> {
  const { call, verdict, approvals } = asking;
  if (isApproved(asking, ctx)) return undefined;
  if (!ctx.hasUI) return blocked(call, `${verdict.reason}, and nobody is here to approve it`, ctx);

  // Sub-agents may ask at the same time, and the answer to one may settle the next.
  const refusal = approvals.latestQuestion.then(() =>
    isApproved(asking, ctx) ? undefined : put(asking, ctx),
  );
  approvals.latestQuestion = refusal.catch(() => {});
  return refusal;
}

/** An ask rule gives way only to an answer about this exact call. */
function isApproved(
  { call, verdict, permissions, approvals }: Asking,
  ctx: ExtensionContext,
): boolean {
  if (areGranted(questionAbout(call).grants, ctx)) return true;
  if (!verdict.isForMode) return false;
  if (approvals.allowsEdits && isProjectEdit(call)) return true;
  return judge(call, allowing(permissions, grantedRules(ctx))).action === "allow";
}

async function put(asking: Asking, ctx: ExtensionContext): Promise<string | undefined> {
  const { call, verdict } = asking;
  const question = questionAbout(call);
  const offers = new Map([
    [`Always allow ${question.always} here`, () => storeGrants(question.grants, ctx)],
    ...widerOffers(asking, ctx),
  ]);

  const answer = await ctx.ask(
    {
      kind: "permission",
      title: call.agent ? `${call.agent}: ${question.title}` : question.title,
      toolCallId: call.id,
      preview: question.preview,
      reason: verdict.isForMode ? undefined : verdict.reason,
      offers: [...offers.keys()],
    },
    { signal: call.signal ?? ctx.signal },
  );

  if (answer?.allowed) {
    await offers.get(answer.offer ?? "")?.();
    return undefined;
  }
  if (ctx.signal?.aborted) return "The user stopped the run, so this call was not made.";
  if (answer?.reason) return `The user declined this call, and said: ${answer.reason}`;
  return "The user declined this call. Do not try it another way.";
}

function widerOffers(
  { call, verdict, permissions, approvals }: Asking,
  ctx: ExtensionContext,
): [label: string, accept: () => Promise<void>][] {
  if (!verdict.isForMode) return [];

  const allowEdits = async (): Promise<void> => {
    approvals.allowsEdits = true;
  };
  if (isProjectEdit(call)) return [[ALL_EDITS, allowEdits]];

  const offers = ruleOffers(call, allowing(permissions, grantedRules(ctx)));
  return offers.map(({ label, rules }) => [label, () => storeRules(rules, ctx)]);
}
