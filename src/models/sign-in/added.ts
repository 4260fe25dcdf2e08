import type { ProviderAuth, SignInEvent, SignInPrompt, SignInTalk } from "../added/types.ts";
import type { Credential } from "../credentials.ts";
import { keyCredential } from "./key.ts";
import { Cancelled, type Interaction, showAddress } from "./redirect.ts";

/** Runs the sign-in that an extension's provider brings. `undefined` when the user backed out. */
export async function signInWithAdded(
  auth: ProviderAuth,
  method: "account" | "key",
  interaction: Interaction,
): Promise<Credential | undefined> {
  // A prompt for a code is still open when the browser has come back first.
  const finished = new AbortController();
  const signals = [finished.signal, interaction.signal].filter((signal) => signal !== undefined);
  const talk = talkOver({ ...interaction, signal: AbortSignal.any(signals) });

  try {
    if (method === "account") {
      const tokens = await auth.oauth?.login(talk);
      return tokens && { ...tokens, type: "oauth" };
    }
    const entered = await auth.apiKey?.login?.(talk);
    return entered?.type === "api_key" ? { ...entered, ...keyCredential(entered.key) } : entered;
  } catch (error) {
    if (error instanceof Cancelled) return undefined;
    throw error;
  } finally {
    finished.abort();
  }
}

function talkOver(interaction: Interaction & { signal: AbortSignal }): SignInTalk {
  const { host, signal } = interaction;
  if (host) {
    return { signal, notify: (event) => host.notify(event), prompt: (one) => host.prompt(one) };
  }

  return {
    signal,
    notify: (event) => show(event, interaction),
    async prompt(prompt) {
      const answer = await ask(prompt, interaction);
      if (answer === undefined) throw new Cancelled();
      return answer;
    },
  };
}

async function ask(prompt: SignInPrompt, interaction: Interaction): Promise<string | undefined> {
  const { dialogs } = interaction;
  const signals = [prompt.signal, interaction.signal].filter((one) => one !== undefined);
  const signal = AbortSignal.any(signals);
  if (prompt.type !== "select") {
    const secret = prompt.type !== "text";
    return dialogs.input(prompt.message, prompt.placeholder, { signal, secret });
  }

  const labels = prompt.options.map(({ label }) => label);
  const chosen = await dialogs.select(prompt.message, labels, { signal });
  return prompt.options.find(({ label }) => label === chosen)?.id;
}

function show(event: SignInEvent, interaction: Interaction): void {
  const { dialogs } = interaction;
  const open = (url: string, instruction: string): void =>
    void showAddress(url, instruction, interaction).catch(({ message }: Error) =>
      dialogs.notify(message, "error"),
    );

  if (event.type === "auth_url") open(event.url, event.instructions ?? "Sign in at this address:");
  else if (event.type === "device_code") open(event.verificationUri, `Enter ${event.userCode} at:`);
  else dialogs.notify(event.message);
}
