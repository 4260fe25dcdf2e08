import type { ExtensionContext } from "../../extensions/context.ts";
import type { Call } from "./call.ts";
import { blocked } from "./gate.ts";
import { areGranted, storeGrants } from "./grants.ts";
import { questionAbout } from "./question.ts";

/** Returns why the call must not run, or `undefined` when it may. */
export async function askUser(
  call: Call & { id: string },
  reason: string,
  ctx: ExtensionContext,
): Promise<string | undefined> {
  const question = questionAbout(call);
  if (areGranted(question.grants, ctx)) return undefined;
  if (!ctx.hasUI) return blocked(call, `${reason}, and nobody is here to approve it`, ctx);

  const { preview } = question;
  const title = call.agent ? `${call.agent}: ${question.title}` : question.title;
  const offers = [`Always allow ${question.always} here`];
  const request = { kind: "permission" as const, title, toolCallId: call.id, preview, offers };
  const answer = await ctx.ask(request, { signal: ctx.signal });

  if (answer?.allowed) {
    if (answer.offer) await storeGrants(question.grants, ctx);
    return undefined;
  }
  if (answer?.reason) return `The user declined this call, and said: ${answer.reason}`;
  return "The user declined this call. Do not try it another way.";
}
