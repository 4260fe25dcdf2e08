import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { readServers } from "../../builtins/mcp/config.ts";
import { Connection } from "../../builtins/mcp/connection.ts";
import type { Diagnostic } from "../../protocol/resources.ts";
import type { AgentSessionServices } from "../../runtime/session.ts";
import { errorText } from "../../support/errors.ts";
import { doubt, type Finding, fail, type Outcome, ok, skip } from "./finding.ts";

const PATIENCE_MS = 10_000;

function findingsOf(check: string, diagnostics: Diagnostic[]): Finding[] {
  const distinct = new Map(diagnostics.map((one) => [one.message, one]));
  return [...distinct.values()].map(({ type, message }) => ({
    check,
    ...(type === "error" ? fail(message) : doubt(message)),
  }));
}

/** Whatever a session would complain of as it starts, but for what is `reportedElsewhere`. */
export function checkFiles(services: AgentSessionServices, reportedElsewhere: string[]): Finding[] {
  const { settingsManager, modelRuntime, resourceLoader, diagnostics } = services;
  const problems = findingsOf("settings", [
    ...settingsManager.diagnostics,
    ...modelRuntime.diagnostics,
    ...(resourceLoader.getDiagnostics?.() ?? []),
    ...diagnostics.filter(({ message }) => !reportedElsewhere.includes(message)),
  ]);
  if (problems.length > 0) return problems;
  return [{ check: "settings", ...ok(`No faults in ${services.agentDir} or the project`) }];
}

export async function checkGit(): Promise<Outcome> {
  try {
    return ok(await versionOf("git"));
  } catch (error) {
    return doubt(`git does not run (${errorText(error)}). Install it: /undo and /diff need it.`);
  }
}

export async function checkRipgrep(): Promise<Outcome> {
  try {
    const { rgPath } = await import("@vscode/ripgrep");
    return ok(await versionOf(rgPath));
  } catch (error) {
    const advice = "Install pink again, with its optional dependencies: grep and find need it.";
    return fail(`ripgrep does not run (${errorText(error)}). ${advice}`);
  }
}

async function versionOf(program: string): Promise<string> {
  const { stdout } = await promisify(execFile)(program, ["--version"], { timeout: PATIENCE_MS });
  return stdout.split("\n", 1).join().trim();
}

export async function checkServers(services: AgentSessionServices): Promise<Finding[]> {
  const { cwd, agentDir, settingsManager } = services;
  const place = { cwd, agentDir, isTrusted: settingsManager.isProjectTrusted() };
  const diagnostics: Diagnostic[] = [];
  const servers = readServers(place, diagnostics).map((config) => new Connection(config, place));

  const outcomes = await Promise.all(servers.map(tryServer));
  const findings = outcomes.map((outcome) => ({ check: "mcp", ...outcome }));
  findings.unshift(...findingsOf("mcp", diagnostics));
  return findings.length > 0 ? findings : [{ check: "mcp", ...skip("No servers are set up") }];
}

async function tryServer(server: Connection): Promise<Outcome> {
  await server.connect();
  const { state, summary, config } = server;
  await server.close();

  if (state === "connected") return ok(summary);
  if (state === "disabled") return skip(summary);
  if (state === "needs sign-in") return fail(summary);
  return fail(`${summary}. Mend its entry in ${config.file}.`);
}
