import type { ExtensionAPI } from "../../extensions/api.ts";

const SEARCH_TOOLS = ["grep", "find", "ls"];

/** The tools that each instance has switched on. */
const lent = new WeakMap<ExtensionAPI, string[]>();

/** Without a shell the model needs other means to search, for as long as that lasts. */
export function offerSearchTools(pi: ExtensionAPI, areNeeded: boolean): void {
  const added = lent.get(pi) ?? [];
  if (!areNeeded && added.length === 0) return;

  const own = pi.getActiveTools().filter((name) => !added.includes(name));
  // Whoever switched `read` off does not want files read in another way.
  const isWanted = areNeeded && own.includes("read");
  const missing = isWanted ? SEARCH_TOOLS.filter((name) => !own.includes(name)) : [];
  lent.set(pi, missing);
  pi.setActiveTools([...own, ...missing]);
}
