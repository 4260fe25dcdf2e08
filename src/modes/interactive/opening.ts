import type { ModelRuntime } from "../../models/runtime.ts";
import type { Connection } from "./connection.ts";
import type { Sender } from "./input/sender.ts";
import type { InteractiveModeOptions } from "./options.ts";

interface OpeningParts {
  connection: Connection;
  sender: Sender;
  /** Guides the user to a first model. */
  setUp(): Promise<void>;
}

/** Leaves the first frames and keys to the user. */
const REFRESH_AFTER_MS = 1500;

async function refreshModels(runtime: ModelRuntime): Promise<void> {
  try {
    const { isCatalogueStale, refreshCatalogue } = await import(
      "../../models/catalogue/refresh.ts"
    );
    const { discoverAll } = await import("../../models/local.ts");
    await discoverAll(runtime);
    if (isCatalogueStale(runtime)) await refreshCatalogue(runtime);
  } catch {
    // Nobody asked for this, so a failure is not worth a word. /llama and `pink update --models`
    // report theirs.
  }
}

/**
 * What happens once the interface is up: the guided set-up, if need be, then the prompts from the
 * command line.
 */
export async function openingSteps(
  { connection, sender, setUp }: OpeningParts,
  { initialMessage, initialImages, messages = [] }: InteractiveModeOptions,
): Promise<void> {
  setTimeout(() => refreshModels(connection.session.modelRuntime), REFRESH_AFTER_MS).unref();
  if (!connection.session.model) await setUp();

  if (initialMessage) await sender.submit(initialMessage, "followUp", initialImages);
  for (const message of messages) {
    await connection.session.waitForIdle();
    await sender.submit(message, "followUp");
  }
}
