import type { AgentSession } from "../../session/agent-session.ts";
import type { App } from "./app.ts";
import { setUp } from "./commands/accounts.ts";
import type { InteractiveModeOptions } from "./index.ts";

/** Leaves the first frames and keys to the user. */
const REFRESH_AFTER_MS = 1500;

/** Nobody asked for this, so a failure is not worth a word: /llama and `pink update --models` report theirs. */
async function refreshModels({ modelRuntime: runtime }: AgentSession): Promise<void> {
  const { isCatalogueStale, refreshCatalogue } = await import("../../models/refresh.ts");
  await (await import("../../models/local.ts")).discoverAll(runtime);
  if (isCatalogueStale(runtime)) await refreshCatalogue(runtime);
}

/** What happens once the interface is up: the guided set-up, if need be, then the prompts from the command line. */
export async function openingSteps(
  app: App,
  { initialMessage, initialImages, messages = [] }: InteractiveModeOptions,
): Promise<void> {
  setTimeout(() => refreshModels(app.session).catch(() => {}), REFRESH_AFTER_MS).unref();
  if (!app.session.model) await setUp(app);
  if (initialMessage) await app.composer.submit(initialMessage, "followUp", initialImages);
  for (const message of messages) {
    await app.session.waitForIdle();
    await app.composer.submit(message, "followUp");
  }
}

export function resumeHint({
  sessionManager: log,
  sessionId,
  sessionFile = "",
}: AgentSession): string {
  const isFoundById = !log.getCustomSessionDir() && sessionFile.startsWith(log.getSessionDir());
  return `To go on: pink --session ${isFoundById ? sessionId : `'${sessionFile.replaceAll("'", "'\\''")}'`}`.replace(
    /\p{Cc}/gu,
    "?",
  );
}
