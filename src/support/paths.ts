import { existsSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import manifest from "../../package.json" with { type: "json" };

export const VERSION: string = manifest.version;
export const CONFIG_DIR_NAME = ".pi";

/** Resolves a path as a person types it: relative to `base`, or starting with `~`. */
export function resolvePath(base: string, typed: string): string {
  const expanded = typed.replace(/^~(?=$|[\\/])/, () => homedir());
  return path.resolve(base, expanded);
}

export function abbreviateHome(file: string): string {
  const home = homedir();
  const isInHome = file === home || file.startsWith(home + path.sep);
  return isInHome ? `~${file.slice(home.length)}` : file;
}

export function getAgentDir(): string {
  return resolvePath(".", process.env.PI_CODING_AGENT_DIR || `~/${CONFIG_DIR_NAME}/agent`);
}

/** `directory` and each of its parents, nearest first. */
export function ancestors(directory: string): string[] {
  const parent = path.dirname(directory);
  if (parent === directory) return [directory];
  return [directory, ...ancestors(parent)];
}

/** Where pink itself is installed. */
export function getPackageDir(): string {
  const here = path.dirname(fileURLToPath(import.meta.url));
  const hasManifest = (directory: string) => existsSync(path.join(directory, "package.json"));
  return ancestors(here).find(hasManifest) ?? here;
}

export function isOffline(): boolean {
  return /^(1|true|yes)$/i.test(process.env.PI_OFFLINE ?? "");
}
