import { loggedOutNote } from "../../../models/credentials.ts";
import type { LoginMethod } from "../../../models/sign-in/login.ts";
import { type Model, modelKey } from "../../../protocol/model.ts";
import { errorText } from "../../../support/errors.ts";
import { oneLine } from "../../../terminal/text.ts";
import type { Connection } from "../connection.ts";
import type { Display } from "../screen/display.ts";
import type { Feedback } from "../screen/feedback.ts";
import type { Questions } from "../screen/questions.ts";
import type { ArgumentOffer, Commands } from "./command.ts";

export interface AccountParts {
  connection: Connection;
  display: Display;
  questions: Questions;
  feedback: Feedback;
}

export const LLAMA = "llama.cpp";

const WAYS: { value: LoginMethod; label: string; detail: string }[] = [
  { value: "account", label: "Sign in", detail: "with ChatGPT or OpenRouter" },
  { value: "key", label: "Paste an API key", detail: "Anthropic, OpenAI, Google and more" },
  { value: "server", label: "Use a local server", detail: "llama.cpp, Ollama or any other" },
];
const OTHER_SERVER = {
  id: "local",
  name: "Another OpenAI-compatible server",
  methods: ["server"],
  source: undefined,
};
/** A list of this many providers can be searched. */
const SEARCHED_FROM = 6;

/** Accounts that people know by another name than their provider's. */
const ACCOUNT_NAMES = new Map([["openai", "ChatGPT"]]);

function nameFor(provider: string, way: LoginMethod | undefined): string | undefined {
  return way === "account" ? ACCOUNT_NAMES.get(provider) : undefined;
}

async function pickProvider(
  { connection, questions }: AccountParts,
  way?: LoginMethod,
): Promise<string | undefined> {
  const { providers } = await connection.operate("get_auth_providers", {});
  const named = providers.filter(({ id }) => id !== OTHER_SERVER.id);
  const offered = [...named, OTHER_SERVER].filter(({ methods }) => !way || methods.includes(way));

  const choices = offered.map(({ id, name, source }) => ({
    value: id,
    label: oneLine(nameFor(id, way) ?? name),
    detail: source && `✓ ${source}`,
    keywords: `${id} ${name} ${ACCOUNT_NAMES.get(id) ?? ""}`,
  }));
  return questions.pick({
    title: "Provider",
    choices: () => choices,
    search: choices.length >= SEARCHED_FROM,
  });
}

function nextStep(provider: string, model: Model | undefined, hasModels: boolean): string {
  if (model && hasModels) return `The model is ${modelKey(model)}; /model has the others.`;
  if (provider === LLAMA) return "It has no models yet; /llama gets one.";
  return "It has no models yet.";
}

/** False when the user backed out. */
export async function logIn(
  { connection, display, feedback }: AccountParts,
  provider: string,
  way?: LoginMethod,
): Promise<boolean> {
  const method = way === "server" ? undefined : way;
  const { cancelled, model } = await feedback.task("Logging in", (signal) =>
    connection.operate("login", { provider, method }, signal),
  );
  if (cancelled) return false;

  const { modelRuntime: runtime } = connection.session;
  const hasModels = runtime.getModels(provider).length > 0;
  const isSignedIn = runtime.credentials.get(provider)?.type === "oauth";
  const name = nameFor(provider, isSignedIn ? "account" : "key") ?? `The provider ${provider}`;
  display.note(`${name} is set up. ${nextStep(provider, model, hasModels)}`);
  return true;
}

/** The first run: goes round until a provider is set up or the user has had enough. */
export async function setUp(parts: AccountParts): Promise<void> {
  const { display, questions } = parts;
  while (true) {
    const way = await questions.pick({
      title: "Welcome. First, connect a model",
      choices: () => WAYS,
    });
    if (!way) {
      display.note("No model is set up. /login does that when you are ready.", "warning");
      return;
    }

    const provider = await pickProvider(parts, way);
    if (!provider) continue;

    try {
      const isDone = await logIn(parts, provider, way);
      if (isDone) return;
    } catch (error) {
      display.note(errorText(error), "error");
    }
  }
}

async function chooseAndLogIn(parts: AccountParts, typed: string): Promise<void> {
  if (!typed && !parts.connection.session.model) return setUp(parts);

  const provider = typed || (await pickProvider(parts));
  if (provider) await logIn(parts, provider);
}

async function pickSavedProvider(parts: AccountParts): Promise<string | undefined> {
  const { connection, display, questions } = parts;
  const { providers } = await connection.operate("get_auth_providers", {});
  const saved = providers.filter(({ stored }) => stored);
  if (saved.length === 0) {
    display.note("No credentials are saved.");
    return undefined;
  }

  return questions.pick({
    title: "Remove credentials",
    choices: () => saved.map(({ id, name }) => ({ value: id, label: oneLine(name) })),
  });
}

async function logOut(parts: AccountParts, typed: string): Promise<void> {
  const provider = typed || (await pickSavedProvider(parts));
  if (!provider) return;

  const { source } = await parts.connection.operate("logout", { provider });
  parts.display.note(loggedOutNote(provider, source));
}

export function accountCommands(parts: AccountParts): Commands {
  function providerIds(): ArgumentOffer[] {
    const providers = parts.connection.session.modelRuntime.getProviders();
    return providers.map(({ id, name }) => ({ value: id, description: name }));
  }

  return {
    login: {
      description: "Sign in, save a key, or connect a server",
      argumentHint: "[provider]",
      offers: providerIds,
      run: (typed) => chooseAndLogIn(parts, typed),
    },
    logout: {
      description: "Remove saved credentials",
      argumentHint: "[provider]",
      offers: providerIds,
      run: (typed) => logOut(parts, typed),
    },
  };
}
