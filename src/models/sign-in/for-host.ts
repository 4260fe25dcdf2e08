import { type Dialogs, NO_DIALOGS } from "../../protocol/ui.ts";
import type { SignInPrompt, SignInTalk } from "../added/types.ts";
import type { Credential } from "../credentials.ts";
import type { ModelRuntime } from "../runtime.ts";
import { login } from "./login.ts";
import { Cancelled } from "./redirect.ts";

/** How a host takes part in a sign-in. It opens the browser, and rejects a prompt to back out. */
export type AuthInteraction = Omit<SignInTalk, "signal"> & { signal?: AbortSignal };

/** Saves the credential and returns it. Rejects when the user backed out. */
export async function loginForHost(
  runtime: ModelRuntime,
  provider: string,
  type: Credential["type"],
  host: AuthInteraction,
): Promise<Credential> {
  const { signal } = host;
  const method = type === "oauth" ? "account" : "key";
  const dialogs = dialogsOver(host, type === "oauth" ? "manual_code" : "secret");

  const isDone = await login(runtime, { provider, method }, { dialogs, signal, host });
  if (!isDone) throw new Cancelled();
  return runtime.credentials.get(provider) ?? { type: "api_key" };
}

function dialogsOver(host: AuthInteraction, secretKind: "secret" | "manual_code"): Dialogs {
  let lastNote = "";
  let lastExchange = "";

  // A host that has one answer ready gives it every time, and would be asked for ever.
  async function ask(prompt: SignInPrompt): Promise<string> {
    const answer = await host.prompt(prompt);
    const exchange = `${prompt.message}\n${answer}`;
    if (exchange === lastExchange) throw new Error(lastNote || "That answer was not accepted.");

    lastExchange = exchange;
    return answer;
  }

  return {
    ...NO_DIALOGS,
    input: (message, placeholder, { secret, signal } = {}) =>
      ask({ type: secret ? secretKind : "text", message, placeholder, signal }),
    select(message, choices, { signal } = {}) {
      const options = choices.map((choice) => ({ id: choice, label: choice }));
      return ask({ type: "select", message, options, signal });
    },
    notify(message) {
      lastNote = message;
      host.notify({ type: "info", message });
    },
  };
}
