import { loggedOutNote } from "../../../models/credentials.ts";
import type { LoginMethod } from "../../../models/sign-in/login.ts";
import { modelKey } from "../../../protocol/model.ts";
import { errorText } from "../../../support/errors.ts";
import { oneLine } from "../../../terminal/text.ts";
import type { App } from "../app.ts";
import type { Commands } from "./command.ts";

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

async function pickProvider(app: App, method?: LoginMethod): Promise<string | undefined> {
  const { providers } = await app.operate("get_auth_providers", {});
  const all = [...providers.filter(({ id }) => id !== OTHER_SERVER.id), OTHER_SERVER].filter(
    ({ methods }) => !method || methods.includes(method),
  );
  const choices = () =>
    all.map(({ id, name, source }) => ({
      value: id,
      label: oneLine(name),
      detail: source && `✓ ${source}`,
      keywords: `${id} ${name}`,
    }));
  return app.questions.pick({ title: "Provider", choices, search: all.length > 5 });
}

/** False when the user backed out. */
async function logIn(app: App, provider: string | undefined, way?: LoginMethod): Promise<boolean> {
  if (!provider) return false;
  const method = way === "server" ? undefined : way;
  const { cancelled, model } = await app.task("Logging in", (signal) =>
    app.operate("login", { provider, method }, signal),
  );
  if (cancelled) return false;
  const hasModels = app.session.modelRuntime.getModels(provider).length > 0;
  const next =
    model && hasModels
      ? `The model is ${modelKey(model)}; /model has the others.`
      : `It has no models yet${provider === "llama.cpp" ? "; /llama gets one" : ""}.`;
  app.display.note(`The provider ${provider} is set up. ${next}`);
  return true;
}

/** The first run: goes round until a provider is set up or the user has had enough. */
export async function setUp(app: App): Promise<void> {
  for (;;) {
    const way = await app.questions.pick({
      title: "Welcome. First, connect a model",
      choices: () => WAYS,
    });
    if (!way)
      return app.display.note(
        "No model is set up. /login does that when you are ready.",
        "warning",
      );
    const isDone = await logIn(app, await pickProvider(app, way), way).catch((error: unknown) =>
      app.display.note(errorText(error), "error"),
    );
    if (isDone) return;
  }
}

async function logOut(app: App, typed: string): Promise<void> {
  const { providers } = await app.operate("get_auth_providers", {});
  const choices = () =>
    providers
      .filter(({ stored }) => stored)
      .map(({ id, name }) => ({ value: id, label: oneLine(name) }));
  if (!typed && choices().length === 0) return app.display.note("No credentials are saved.");
  const provider = typed || (await app.questions.pick({ title: "Remove credentials", choices }));
  if (!provider) return;
  const { source } = await app.operate("logout", { provider });
  app.display.note(loggedOutNote(provider, source));
}

async function manageLlama(app: App): Promise<void> {
  const { questions, session, display } = app;
  if (!session.modelRuntime.hasConfiguredAuth("llama.cpp") && !(await logIn(app, "llama.cpp")))
    return;
  for (;;) {
    const { models } = await app.task("Asking llama.cpp", () => app.operate("llama_list", {}));
    const choices = () => [
      ...models.map(({ id, status }) => ({
        value: id,
        label: oneLine(id),
        detail: oneLine(status),
      })),
      { value: "", label: "Download a model…" },
    ];
    const chosen = await questions.pick({
      title: "llama.cpp: load, unload or download",
      choices,
      search: models.length > 8,
    });
    if (chosen === undefined) return;
    const model =
      chosen || (await questions.input("Model on Hugging Face", "owner/name:quant"))?.trim();
    if (!model) continue;
    const isLoaded = models.some(
      ({ id, status }) => id === model && /^(loaded|sleeping|loading)$/.test(status),
    );
    const action = chosen ? (isLoaded ? "unload" : "load") : "download";
    await app.task(`Waiting for llama.cpp to ${action}`, (signal) =>
      app.operate(`llama_${action}`, { model }, signal),
    );
    display.note(`${model} is ${action}ed.`);
    if (action === "load")
      return void (await app.operate("set_model", { provider: "llama.cpp", modelId: model }));
  }
}

const providerIds = ({ session }: App) =>
  session.modelRuntime.getProviders().map(({ id, name }) => ({ value: id, description: name }));

export const accountCommands: Commands = {
  login: {
    description: "Sign in, save a key, or connect a server",
    argumentHint: "[provider]",
    offers: providerIds,
    run: async (app, provider) =>
      provider || app.session.model
        ? logIn(app, provider || (await pickProvider(app)))
        : setUp(app),
  },
  logout: {
    description: "Remove saved credentials",
    argumentHint: "[provider]",
    offers: providerIds,
    run: logOut,
  },
  llama: { description: "Manage llama.cpp's models", run: manageLlama },
};
