import { SettingsManager } from "../config/settings.ts";
import { DEFAULT_DECISIONS, protectedResources, savedTrust, skippedNote } from "../config/trust.ts";
import type { Diagnostic } from "../protocol/resources.ts";
import { getAgentDir } from "../support/paths.ts";
import { warn } from "../support/text.ts";

export interface Project {
  cwd: string;
  agentDir: string;
  isTrusted: boolean;
  /** Nobody has said yet whether to trust it. */
  isUndecided: boolean;
  settings: SettingsManager;
}

/** The working directory as a subcommand sees it. Nobody is asked about trust. */
export function openProject(approve?: boolean): Project {
  const cwd = process.cwd();
  const agentDir = getAgentDir();
  const settings = SettingsManager.create(cwd, agentDir);

  const diagnostics: Diagnostic[] = [];
  const byDefault = DEFAULT_DECISIONS[settings.current.defaultProjectTrust];
  const decision = approve ?? savedTrust(agentDir, cwd, diagnostics) ?? byDefault;
  settings.setProjectTrusted(decision === true);
  for (const { message } of [...diagnostics, ...settings.diagnostics]) warn(message);

  return {
    cwd,
    agentDir,
    isTrusted: decision === true,
    isUndecided: decision === undefined,
    settings,
  };
}

/** For a subcommand that reads one of the project's files, and says so when it may not. */
export function openProjectFor(name: string, approve?: boolean): Project {
  const project = openProject(approve);
  const found = protectedResources(project.cwd).filter((file) => file.endsWith(name));
  if (project.isUndecided && found.length > 0) warn(skippedNote(found));
  return project;
}

export const AWAITS_TRUST = "That loads once you trust this project. The next start asks.";

/** An undecided project's `.pi` folder may change if it is empty: all it will hold is the user's. */
export function requireChangeable({ cwd, isTrusted, isUndecided }: Project): void {
  const isFresh = isUndecided && protectedResources(cwd).length === 0;
  if (isTrusted || isFresh) return;
  throw new Error("This project is not trusted. Add --approve (-a) to change its .pi folder.");
}

export async function changeProject(project: Project, change: () => Promise<void>): Promise<void> {
  requireChangeable(project);
  await change();
  if (!project.isTrusted) warn(AWAITS_TRUST);
}
