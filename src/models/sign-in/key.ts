import { literalValue } from "../../support/values.ts";
import type { Credential } from "../credentials.ts";
import type { Interaction } from "./redirect.ts";

export async function askForKey(
  owner: string,
  { dialogs, signal }: Interaction,
): Promise<string | undefined> {
  const typed = await dialogs.input(`API key for ${owner}`, "", { secret: true, signal });
  return typed?.trim();
}

/** Keys in auth.json may name variables and commands, so one that was typed is escaped. */
export function keyCredential(key: string | undefined): Credential & { type: "api_key" } {
  return { type: "api_key", key: key && literalValue(key) };
}
