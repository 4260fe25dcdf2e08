import type { ModelRuntime } from "../models/runtime.ts";
import type { AgentSession } from "../session/agent-session.ts";

/** What the sessions in one folder share. It lasts until the last of them ends. */
export class Project {
  readonly sessions = new Set<AgentSession>();

  constructor(
    readonly cwd: string,
    /** Holds the providers that this folder's extensions add, and those of no other. */
    readonly models: ModelRuntime,
    private readonly onEnd: () => void,
  ) {}

  /** As its latest session has it. `undefined` until there is one. */
  get isTrusted(): boolean | undefined {
    return [...this.sessions].at(-1)?.settingsManager.isProjectTrusted();
  }

  adopt(session: AgentSession): void {
    this.sessions.add(session);
    session.onClose(() => {
      this.sessions.delete(session);
      if (this.sessions.size === 0) this.onEnd();
    });
  }
}
