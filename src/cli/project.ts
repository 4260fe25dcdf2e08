import { SettingsManager } from "../config/settings.ts";
import { protectedResources, savedTrust } from "../config/trust.ts";
import { getAgentDir } from "../support/paths.ts";
import { warn } from "../support/text.ts";

export interface Project {
  cwd: string;
  agentDir: string;
  isTrusted: boolean;
  settings: SettingsManager;
}

/** The working directory as a subcommand sees it. Nobody is asked about trust. */
export function openProject(approve?: boolean): Project {
  const [cwd, agentDir] = [process.cwd(), getAgentDir()];
  const settings = SettingsManager.create(cwd, agentDir);
  const isTrusted = approve ?? savedTrust(agentDir, cwd) ?? settings.current.defaultProjectTrust === "always";
  settings.setProjectTrusted(isTrusted);
  for (const { message } of settings.diagnostics) warn(message);
  return { cwd, agentDir, isTrusted, settings };
}

/** Makes a change to the project's `.pi` folder. When that starts out empty, all it will hold is the user's own. */
export async function changeProject(project: Project, change: () => Promise<void>): Promise<void> {
  const { cwd, agentDir, isTrusted } = project;
  const isFresh = protectedResources(cwd).length === 0 && savedTrust(agentDir, cwd) === undefined;
  if (!isTrusted && !isFresh)
    throw new Error("This project is not trusted. Add --approve (-a) to change its .pi folder.");
  await change();
  if (!isTrusted) warn("pink will ask whether to trust this project before it loads that.");
}
