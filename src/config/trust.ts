import { existsSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import * as Type from "typebox/type";
import type { Diagnostic } from "../protocol/resources.ts";
import type { Dialogs } from "../protocol/ui.ts";
import { readChecked } from "../support/checked.ts";
import { realTarget } from "../support/files.ts";
import { type JsonChange, updateJsonFile } from "../support/json-file.ts";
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

/** The decision that each value of `defaultProjectTrust` stands for. */
export const DEFAULT_DECISIONS = { ask: undefined, always: true, never: false };

interface TrustChoice {
  trusted: boolean;
  /** The folder to save the decision for. Without one, it holds this time only. */
  saveFor?: string;
}

/**
 * `.agents/skills` from `cwd` up to the repository's root. The one in the home directory is the
 * user's own.
 */
export function projectSkillFolders(cwd: string): string[] {
  const found: string[] = [];
  for (const folder of ancestors(cwd)) {
    const skills = path.join(folder, ".agents", "skills");
    if (folder !== homedir() && existsSync(skills)) found.push(skills);
    if (existsSync(path.join(folder, ".git"))) break;
  }
  return found;
}

/** What the project holds that is loaded only once it is trusted, as relative paths. */
export function protectedResources(cwd: string): string[] {
  const own = PROTECTED.map((name) => path.join(cwd, CONFIG_DIR_NAME, name)).filter(existsSync);
  return [...own, ...projectSkillFolders(cwd)].map((file) => path.relative(cwd, file));
}

export function skippedNote(found: string[]): string {
  const advice = "Pass --approve (-a) to load them.";
  return `Skipped ${found.join(", ")}: this project is not trusted yet. ${advice}`;
}

export function trustFile(agentDir: string): string {
  return path.join(agentDir, "trust.json");
}

/** The saved decision for this folder or the nearest one above it. */
export function savedTrust(
  agentDir: string,
  cwd: string,
  diagnostics: Diagnostic[] = [],
): boolean | undefined {
  return nearestTrust(agentDir, cwd, diagnostics)?.decision;
}

/** The same decision, with the folder that it was saved for. */
export function nearestTrust(
  agentDir: string,
  cwd: string,
  diagnostics: Diagnostic[] = [],
): { path: string; decision: boolean } | undefined {
  const decisions = readChecked(trustFile(agentDir), TrustFile, diagnostics);
  const folder = ancestors(realTarget(cwd)).find((one) => typeof decisions[one] === "boolean");
  return folder ? { path: folder, decision: decisions[folder] === true } : undefined;
}

/** `folder` is `cwd` or one above it. */
export function saveTrust(
  agentDir: string,
  cwd: string,
  trusted: boolean,
  folder = cwd,
): Promise<void> {
  return updateJsonFile(trustFile(agentDir), (saved) => {
    const changes: JsonChange[] = [];

    // A decision for `cwd` itself must not go on overruling the new one.
    const realCwd = realTarget(cwd);
    if (realCwd in saved) changes.push([[realCwd], undefined]);

    changes.push([[realTarget(folder)], trusted]);
    return changes;
  });
}

/** Asks the user, and saves the answer if they choose that. `undefined` when they back out. */
export async function askTrust(
  agentDir: string,
  cwd: string,
  dialogs: Dialogs,
  note = "",
): Promise<boolean | undefined> {
  const parent = path.dirname(cwd);
  const choices = new Map<string, TrustChoice>([
    ["Trust this folder", { trusted: true, saveFor: cwd }],
    [`Trust everything in ${abbreviateHome(parent)}`, { trusted: true, saveFor: parent }],
    ["Trust it this time only", { trusted: true }],
    ["Do not trust it", { trusted: false, saveFor: cwd }],
    ["Do not trust it this time", { trusted: false }],
  ]);

  const title = `Trust ${abbreviateHome(cwd)}?`;
  const preview = { kind: "text", text: describeRisk(cwd, note) } as const;
  const answer = await dialogs.select(title, [...choices.keys()], { preview });

  const choice = choices.get(answer ?? "");
  if (choice?.saveFor) await saveTrust(agentDir, cwd, choice.trusted, choice.saveFor);
  return choice?.trusted;
}

function describeRisk(cwd: string, note: string): string {
  const lines: string[] = [];
  const found = protectedResources(cwd);
  if (found.length > 0) {
    lines.push(`It has ${found.join(", ")}. Loading that can run code with your rights.`);
  }
  if (note) lines.push(note);
  return lines.join("\n");
}
