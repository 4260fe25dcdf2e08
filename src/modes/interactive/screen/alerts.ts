import type { ResolvedSettings } from "../../../config/settings.ts";
import type { AgentSessionEvent } from "../../../protocol/events.ts";
import type { Display } from "./display.ts";

const LONG_RUN_MS = 15_000;

/** After a long run the user may be looking elsewhere, so the terminal notifies them. */
export class Alerts {
  private runStartedAt: number | undefined;

  constructor(
    private readonly display: Display,
    private readonly settings: () => ResolvedSettings,
  ) {}

  hear(event: AgentSessionEvent): void {
    const { terminal } = this.display;
    if (event.type === "agent_start") {
      this.runStartedAt ??= Date.now();
      terminal.showProgress(this.settings().terminal.showTerminalProgress);
    }
    if (event.type !== "agent_settled") return;
    terminal.showProgress(false);

    const message = event.error ? "pink stopped on an error" : "pink has finished";
    if (!event.aborted) this.callUser(message);
    this.runStartedAt = undefined;
  }

  /** Does nothing unless a run has been going on for long. */
  callUser(message: string): void {
    if (this.runStartedAt === undefined) return;

    const isLong = Date.now() - this.runStartedAt >= LONG_RUN_MS;
    if (isLong && this.settings().notifyWhenDone) {
      this.display.terminal.write(`\x1b]9;${message}\x07\x07`);
    }
  }
}
