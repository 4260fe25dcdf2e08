import { statSync } from "node:fs";
import { writeFileAtomic } from "../../support/files.ts";
import { isOffline } from "../../support/paths.ts";
import { fetchJson } from "../fetch-json.ts";
import type { ModelRuntime } from "../runtime.ts";
import { listsIn } from "./listing.ts";
import { sourcesOf } from "./sources.ts";
import { fetchedFolder, tableFile } from "./store.ts";
import { formatTable } from "./table.ts";

const CATALOGUE_URL = "https://models.dev/api.json";
const FRESH_FOR_MS = 24 * 60 * 60 * 1000;

/** Fetches the lists from models.dev. Returns how many models they hold. */
export async function refreshCatalogue(
  runtime: ModelRuntime,
  signal?: AbortSignal,
): Promise<number> {
  if (isOffline()) {
    throw new Error("The model list is not fetched while offline. Drop --offline and PI_OFFLINE.");
  }
  const url = process.env.PINK_MODELS_URL || CATALOGUE_URL;
  const lists = listsIn(await fetchJson(url, { signal }));
  if (lists.size === 0) {
    throw new Error(`${new URL(url).origin} lists no model that pink knows. The old list stays.`);
  }

  const date = new Date().toISOString().slice(0, 10);
  for (const [list, models] of lists) {
    writeFileAtomic(
      tableFile(fetchedFolder(runtime.agentDir), list),
      formatTable({ date, models }),
    );
  }
  forgetCachedVendors(runtime);
  runtime.reload();
  return [...lists.values()].flat().length;
}

export function isCatalogueStale({ agentDir }: ModelRuntime): boolean {
  const fetchedAt = statSync(fetchedFolder(agentDir), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return !isOffline() && Date.now() - fetchedAt > FRESH_FOR_MS;
}

/** Version 1.0 kept the fetched lists in the cache, beside the models of local servers. */
function forgetCachedVendors(runtime: ModelRuntime): void {
  const cached = Object.entries(runtime.readCache());
  const local = cached.filter(([provider]) => sourcesOf(provider).length === 0);
  if (local.length === cached.length) return;
  writeFileAtomic(runtime.cachePath, JSON.stringify(Object.fromEntries(local)));
}
