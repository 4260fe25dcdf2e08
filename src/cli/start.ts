import { type ResolvedSettings, SettingsManager } from "../config/settings.ts";
import { savedTrust } from "../config/trust.ts";
import { runnerOf } from "../extensions/runner.ts";
import type { App } from "../modes/interactive/app.ts";
import { runPrintMode } from "../modes/print.ts";
import { AgentProcess } from "../runtime/process.ts";
import { claimStdout } from "../runtime/stdout.ts";
import type { AgentSession } from "../session/agent-session.ts";
import { type AgentSessionRuntime, createAgentSessionRuntime } from "../session/host.ts";
import { errorText } from "../support/errors.ts";
import { getAgentDir } from "../support/paths.ts";
import { warn } from "../support/text.ts";
import { type Arguments, claimFlags } from "./arguments.ts";
import { sessionFactory } from "./factory.ts";
import type { Flags } from "./flags.ts";
import { doubtsAbout, gatherPrompts } from "./input.ts";
import { chooseSession, sessionPlace } from "./sessions.ts";

/** Picks a mode, and loads only that one. Returns the exit code. */
export async function start(args: Arguments): Promise<number> {
  const { flags } = args;
  const cwd = process.cwd();
  const agent = new AgentProcess(getAgentDir());
  const { agentDir } = agent;

  const projectTrusted = flags.approve ?? savedTrust(agentDir, cwd);
  const settings = SettingsManager.create(cwd, agentDir, { projectTrusted }).current;
  const place = sessionPlace(cwd, flags, settings);
  if (flags.help || flags.listModels || flags.export) {
    const { report } = await import("./reports.ts");
    return report({ agent, args }, place);
  }

  if (flags.signIn) return (await import("./auth.ts")).run(["auth", "login"]);
  if (flags.mode === "acp") return (await import("./acp.ts")).startAcp({ agent, args });

  const terminal = await openTerminal(flags, settings);
  if (!terminal) claimStdout();
  agent.catchUncaughtErrors();
  try {
    const sessionManager = await chooseSession(flags, place, terminal);
    if (!sessionManager) return 0;

    const factory = sessionFactory({ agent, args, dialogs: terminal?.dialogs });
    const target = { cwd: sessionManager.getCwd(), agentDir, sessionManager };
    return await runMode(await createAgentSessionRuntime(factory, target), args, terminal);
  } finally {
    await terminal?.close();
  }
}

async function openTerminal(flags: Flags, settings: ResolvedSettings): Promise<App | undefined> {
  const isWanted = !flags.print && (flags.mode ?? "text") === "text";
  if (!isWanted || !process.stdin.isTTY || !process.stdout.isTTY) return undefined;

  const { App } = await import("../modes/interactive/app.ts");
  return new App(flags, settings);
}

async function runMode(
  host: AgentSessionRuntime,
  args: Arguments,
  terminal?: App,
): Promise<number> {
  const { flags } = args;
  const { session } = host;
  const words = await wordsLeft(args, session);
  for (const fault of session.toolbox.namingFaults()) session.notice("warning", fault);
  if (flags.name?.trim()) session.setSessionName(flags.name);

  if (flags.mode === "rpc") {
    if (words.length > 0) {
      throw new Error("RPC mode takes no prompts or @files. Send a prompt command on stdin.");
    }
    const { runRpcMode } = await import("../modes/rpc/server.ts");
    return runRpcMode(host);
  }

  const prompts = await gatherPrompts(words, session.settingsManager.current.images.autoResize);
  if (terminal) return terminal.run(host, prompts);

  if (!prompts.initialMessage) {
    throw new Error('There is no prompt. Give one, as in: pink -p "What is in this folder?"');
  }
  doubtsAbout(words, session.getCommands()).forEach(warn);
  return runPrintMode(host, { ...prompts, mode: flags.mode === "json" ? "json" : "text" });
}

/** A flag may be unknown only because its extension failed to load, so that is said first. */
async function wordsLeft(args: Arguments, session: AgentSession): Promise<string[]> {
  try {
    return await claimFlags(args, runnerOf(session).extensions, session.cwd);
  } catch (error) {
    const reasons = session.resourceLoader.getDiagnostics?.().map(({ message }) => message) ?? [];
    throw new Error([...reasons, errorText(error)].join("\n"));
  }
}
