import { existsSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import * as Type from "typebox/type";
import type { Diagnostic } from "../protocol/resources.ts";
import type { Dialogs } from "../protocol/ui.ts";
import { readChecked } from "../support/checked.ts";
import { realTarget } from "../support/files.ts";
import { updateJsonFile } from "../support/json-file.ts";
import { abbreviateHome, ancestors, CONFIG_DIR_NAME } from "../support/paths.ts";

const PROTECTED = [
  "settings.json",
  "mcp.json",
  "extensions",
  "skills",
  "prompts",
  "themes",
  "SYSTEM.md",
  "APPEND_SYSTEM.md",
];
const TrustFile = Type.Record(Type.String(), Type.Union([Type.Boolean(), Type.Null()]));

/** `.agents/skills` from `cwd` up to the repository's root. The one in the home directory is the user's own. */
export function projectSkillFolders(cwd: string): string[] {
  const folders = ancestors(cwd);
  const root = folders.findIndex((folder) => existsSync(path.join(folder, ".git")));
  return (root < 0 ? folders : folders.slice(0, root + 1))
    .filter((folder) => folder !== homedir())
    .map((folder) => path.join(folder, ".agents", "skills"))
    .filter(existsSync);
}

/** What the project holds that is loaded only once it is trusted, as relative paths. */
export function protectedResources(cwd: string): string[] {
  const own = PROTECTED.map((name) => path.join(cwd, CONFIG_DIR_NAME, name)).filter(existsSync);
  return [...own, ...projectSkillFolders(cwd)].map((file) => path.relative(cwd, file));
}

export const skippedNote = (found: string[]): string =>
  `Skipped ${found.join(", ")}: this project is not trusted yet. Pass --approve (-a) to load them.`;

/** The saved decision for this folder or the nearest one above it. */
export function savedTrust(
  agentDir: string,
  cwd: string,
  diagnostics: Diagnostic[] = [],
): boolean | undefined {
  const decisions = readChecked(path.join(agentDir, "trust.json"), TrustFile, diagnostics);
  return ancestors(realTarget(cwd))
    .map((folder) => decisions[folder])
    .find((trusted) => typeof trusted === "boolean");
}

/** `folder` is `cwd` or one above it. A decision for `cwd` itself must not go on overruling the new one. */
export function saveTrust(
  agentDir: string,
  cwd: string,
  trusted: boolean,
  folder = cwd,
): Promise<void> {
  return updateJsonFile(path.join(agentDir, "trust.json"), (saved) => [
    ...(realTarget(cwd) in saved ? [[[realTarget(cwd)], undefined] as [string[], undefined]] : []),
    [[realTarget(folder)], trusted],
  ]);
}

/** Asks the user, and saves the answer if they choose that. `undefined` when they back out. */
export async function askTrust(
  agentDir: string,
  cwd: string,
  dialogs: Dialogs,
  note = "",
): Promise<boolean | undefined> {
  const parent = path.dirname(cwd);
  const choices = new Map<string, [trusted: boolean, saveFor?: string]>([
    ["Trust this folder", [true, cwd]],
    [`Trust everything in ${abbreviateHome(parent)}`, [true, parent]],
    ["Trust it this time only", [true]],
    ["Do not trust it", [false, cwd]],
    ["Do not trust it this time", [false]],
  ]);
  const found = protectedResources(cwd);
  const risk =
    found.length > 0
      ? `It has ${found.join(", ")}. Loading that can run code with your rights.`
      : "";
  const preview = { kind: "text" as const, text: [risk, note].filter(Boolean).join("\n") };
  const choice = await dialogs.select(`Trust ${abbreviateHome(cwd)}?`, [...choices.keys()], {
    preview,
  });
  const [trusted, folder] = choices.get(choice ?? "") ?? [];
  if (trusted !== undefined && folder) await saveTrust(agentDir, cwd, trusted, folder);
  return trusted;
}

/** The decision that each value of `defaultProjectTrust` stands for. */
export const DEFAULT_DECISIONS = { ask: undefined, always: true, never: false };
