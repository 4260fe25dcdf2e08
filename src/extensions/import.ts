import { createRequire } from "node:module";
import path from "node:path";
import type { ExtensionFactory } from "./types.ts";

export interface HostModules {
  virtualModules?: Record<string, unknown>;
  /** Where they are said to be, for an extension that asks. */
  alias?: Record<string, string>;
}

/** Compiles an extension's file and its own imports afresh, so that `/reload` sees changes. */
export async function importExtension(
  file: string,
  agentDir: string,
  modules: HostModules,
): Promise<ExtensionFactory> {
  const { createJiti }: typeof import("jiti") = createRequire(import.meta.url)("jiti");
  const jiti = createJiti(import.meta.url, {
    moduleCache: false,
    // The default cache is in the shared temporary folder, where another user could plant code.
    fsCache: path.join(agentDir, "pink", "compiled"),
    ...modules,
    tryNative: false,
  });

  const factory = await jiti.import(file, { default: true });
  if (typeof factory !== "function") {
    throw new Error("it needs a default export like (pi) => { … }");
  }
  return factory as ExtensionFactory;
}
