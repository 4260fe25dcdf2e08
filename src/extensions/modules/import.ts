import type { ExtensionFactory } from "../types.ts";
import { ModuleGraph } from "./graph.ts";
import { type HostModules, Sources } from "./sources.ts";

/** Evaluates an extension's file and its own imports afresh, so that `/reload` sees changes. */
export async function importExtension(
  file: string,
  agentDir: string,
  modules: HostModules,
): Promise<ExtensionFactory> {
  const sources = new Sources(file, agentDir, modules);
  const exports = await new ModuleGraph(sources).import(sources.entry);

  // A CommonJS build of `export default` has it one level down.
  const main = Object(exports).default ?? exports;
  const factory: unknown = Object(main).default ?? main;
  if (typeof factory !== "function") {
    throw new Error("it needs a default export like (pi) => { … }");
  }
  return factory as ExtensionFactory;
}
