import type { ExtensionContext } from "../../extensions/context.ts";
import type { Call } from "./call.ts";
import { areGranted, storeGrants } from "./grants.ts";
import { type Question, questionAbout } from "./question.ts";

type Answer = { choice: "once" | "always" } | { choice: "no"; why?: string };

/** Returns why the call must not run, or `undefined` when it may. */
export async function askUser(
  call: Call,
  reason: string,
  ctx: ExtensionContext,
): Promise<string | undefined> {
  const question = questionAbout(call);
  if (areGranted(question.grants, ctx)) return undefined;
  if (!ctx.hasUI) return `This call was blocked: ${reason}, and nobody is here to approve it.`;

  const answer = await showDialog(question, ctx);
  if (answer.choice === "always") await storeGrants(question.grants, ctx);
  if (answer.choice !== "no") return undefined;

  if (answer.why) return `The user declined this call, and said: ${answer.why}`;
  return "The user declined this call. Do not try it another way.";
}

/** A dismissed dialog is a no. */
async function showDialog(
  { title, always, preview }: Question,
  { ui, signal }: ExtensionContext,
): Promise<Answer> {
  const options = {
    once: "Allow once",
    always: `Always allow ${always} here`,
    no: "No",
    explain: "No, and say why",
  };
  const picked = await ui.select(title, Object.values(options), { preview, signal });
  if (picked === options.once) return { choice: "once" };
  if (picked === options.always) return { choice: "always" };
  if (picked !== options.explain) return { choice: "no" };

  const why = await ui.input("What should the model do instead?", "", { signal });
  return { choice: "no", why };
}
