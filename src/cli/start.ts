import { SettingsManager } from "../config/settings.ts";
import { savedTrust } from "../config/trust.ts";
import { runnerOf } from "../extensions/runner.ts";
import { claimStdout } from "../modes/json-lines.ts";
import { runPrintMode } from "../modes/print.ts";
import { type AgentSessionRuntime, createAgentSessionRuntime } from "../session/host.ts";
import { errorText } from "../support/errors.ts";
import { getAgentDir, resolvePath } from "../support/paths.ts";
import { warn } from "../support/text.ts";
import { type Arguments, claimFlags } from "./arguments.ts";
import { sessionFactory } from "./factory.ts";
import { doubtsAbout, gatherPrompts } from "./input.ts";
import { chooseSession } from "./sessions.ts";

/** Picks a mode, and loads only that one. Returns the exit code. */
export async function start(args: Arguments): Promise<number> {
  const { flags } = args;
  const cwd = process.cwd();
  const agentDir = getAgentDir();
  const projectTrusted = flags.approve ?? savedTrust(agentDir, cwd);
  const settings = SettingsManager.create(cwd, agentDir, { projectTrusted }).current;
  const typedDir =
    flags.sessionDir || process.env.PI_CODING_AGENT_SESSION_DIR || settings.sessionDir;
  const place = { cwd, sessionDir: typedDir ? resolvePath(cwd, typedDir) : undefined };
  if (flags.help || flags.listModels || flags.export)
    return (await import("./reports.ts")).report(args, place);

  const isInteractive =
    !flags.print &&
    (flags.mode ?? "text") === "text" &&
    process.stdin.isTTY &&
    process.stdout.isTTY;
  const terminal = isInteractive
    ? new (await import("../modes/interactive/app.ts")).App(flags, settings)
    : undefined;
  if (!terminal) claimStdout();
  try {
    const sessionManager = await chooseSession(flags, place, terminal);
    if (!sessionManager) return 0;
    const target = { cwd: sessionManager.getCwd(), agentDir, sessionManager };
    const host = await createAgentSessionRuntime(sessionFactory(args, terminal?.dialogs), target);
    const { session } = host;
    survive(host);
    const words = explainFailures(host, () => claimFlags(args, runnerOf(session).extensions));
    for (const fault of session.toolbox.namingFaults()) session.notice("warning", fault);
    if (flags.name?.trim()) session.setSessionName(flags.name);
    if (flags.mode === "rpc") {
      if (words.length > 0)
        throw new Error("RPC mode takes no prompts or @files. Send a prompt command on stdin.");
      return await (await import("../modes/rpc/server.ts")).runRpcMode(host);
    }
    const prompts = await gatherPrompts(words, session.settingsManager.current.images.autoResize);
    if (terminal) return await terminal.run(host, prompts);
    if (!prompts.initialMessage)
      throw new Error('There is no prompt. Give one, as in: pink -p "What is in this folder?"');
    doubtsAbout(words, session.getCommands()).forEach(warn);
    return await runPrintMode(host, { ...prompts, mode: flags.mode === "json" ? "json" : "text" });
  } finally {
    terminal?.close();
  }
}

/** A flag may be unknown only because its extension failed to load, so that is said first. */
function explainFailures<Result>({ session }: AgentSessionRuntime, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    const reasons = session.resourceLoader.getDiagnostics?.().map(({ message }) => message) ?? [];
    throw new Error([...reasons, errorText(error)].join("\n"));
  }
}

/** An extension's timer or promise can fail outside any handler. That is reported; a fault of our own ends the program. */
function survive(host: AgentSessionRuntime): void {
  process.on("uncaughtException", (error) => {
    const { extensions, link } = runnerOf(host.session);
    const foreign = extensions.filter(({ sourceInfo }) => sourceInfo.source !== "builtin");
    const culprit =
      foreign.find(({ path }) => String(error?.stack).includes(path)) ??
      (foreign.length > 1 ? { path: "(unknown)" } : foreign[0]);
    if (culprit) return link.report(culprit, "background work", error);
    // The terminal is restored on the way out, and the message comes after that.
    process.on("exit", () =>
      warn(
        `An internal error ended pink: ${process.env.PINK_DEBUG ? error?.stack : errorText(error)}`,
      ),
    );
    process.exit(1);
  });
}
