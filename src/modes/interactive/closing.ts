import { existsSync } from "node:fs";
import { muted } from "../../components/theme.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import { shellWord } from "../../support/text.ts";
import type { Display } from "./screen/display.ts";

const CONTROL_CHARACTER = /\p{Cc}/gu;

function resumeHint({ sessionManager: log, sessionId }: AgentSession, file: string): string {
  const isFoundById = !log.getCustomSessionDir() && file.startsWith(log.getSessionDir());
  const argument = isFoundById ? sessionId : shellWord(file);
  return `To go on: pink --session ${argument}`.replace(CONTROL_CHARACTER, "?");
}

/** Gives the terminal back, with the conversation in it if that is wanted, and the way to go on. */
export function leaveScreen(display: Display, session: AgentSession): void {
  const { fullscreenExitOutput } = session.settingsManager.current;
  const printsTranscript = !display.isFullscreen || fullscreenExitOutput === "transcript";
  display.stop(printsTranscript);

  const { sessionFile } = session;
  if (sessionFile && existsSync(sessionFile)) {
    display.terminal.write(`\n${muted(resumeHint(session, sessionFile))}\n`);
  }
}
