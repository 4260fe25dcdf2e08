import { SettingsManager } from "../config/settings.ts";
import { savedTrust } from "../config/trust.ts";
import { runnerOf } from "../extensions/runner.ts";
import { runAcpMode } from "../modes/acp/index.ts";
import type { SessionSource } from "../modes/acp/sessions.ts";
import { createAgentSessionRuntime } from "../session/host.ts";
import { SessionManager } from "../session/log/manager.ts";
import { claimFlags } from "./arguments.ts";
import { type Launch, sessionFactory } from "./factory.ts";
import { sessionPlace } from "./sessions.ts";

const EDITOR_DECIDES = "In ACP mode the editor opens sessions and sends prompts.";

/** Serves an editor. Returns the exit code. */
export function startAcp(launch: Launch): Promise<number> {
  const { flags, words, foreign } = launch.args;
  const namesSession = flags.continue || flags.resume || flags.session || flags.fork;
  if (namesSession || flags.sessionId || flags.name) {
    throw new Error(`${EDITOR_DECIDES} Leave out the flag that names a session.`);
  }

  // Only a session's extensions can tell whether the word after one of their flags is its value.
  const possibleValues = foreign.filter(({ next }) => next !== undefined);
  if (words.length > possibleValues.length) {
    throw new Error(`${EDITOR_DECIDES} Leave out the prompt.`);
  }

  launch.agent.catchUncaughtErrors();
  return runAcpMode(sessionSource(launch));
}

/** Every session gets the flags, and the settings of its own folder. */
export function sessionSource(launch: Launch): SessionSource {
  const { args, agent } = launch;
  const { flags } = args;
  const { agentDir } = agent;

  return {
    placeOf(cwd) {
      const projectTrusted = flags.approve ?? savedTrust(agentDir, cwd);
      const settings = SettingsManager.create(cwd, agentDir, { projectTrusted });
      return sessionPlace(cwd, flags, settings.current);
    },

    newLog({ cwd, sessionDir }) {
      if (flags.session === false) return SessionManager.inMemory(cwd);
      return SessionManager.create(cwd, sessionDir);
    },

    async openHost(sessionManager, extension) {
      const factory = sessionFactory({ ...launch, extension });
      const target = { cwd: sessionManager.getCwd(), agentDir, sessionManager };
      const host = await createAgentSessionRuntime(factory, target);

      const { session } = host;
      for (const fault of session.toolbox.namingFaults()) session.notice("warning", fault);
      try {
        await claimFlags(args, runnerOf(session).extensions, session.cwd);
      } catch (error) {
        await host.dispose();
        throw error;
      }
      return host;
    },
  };
}
