// A real session in this process, in a sandbox and against its scripted model.
import { onTestFinished, vi } from "vitest";
import { createAgentSession } from "../../src/runtime/session.ts";
import { sandbox } from "../support/index.ts";

export async function sessionIn(box, options) {
  vi.stubEnv("HOME", box.home);
  const { session } = await createAgentSession({
    cwd: box.cwd,
    agentDir: box.agentDir,
    ...options,
  });
  const events = [];
  session.subscribe((event) => events.push(event));
  onTestFinished(() => session.dispose());
  const notices = () => events.flatMap((event) => (event.type === "notice" ? [event.message] : []));
  return { box, session, events, notices };
}

export const startSession = async (setUp, options) => sessionIn(await sandbox(setUp), options);
