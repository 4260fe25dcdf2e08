import { memoized } from "../../../components/render.tsx";
import { WorkingLine } from "../../../components/status.tsx";
import { accent, SPINNER_FRAMES, theme } from "../../../components/theme.ts";
import { withoutAdvice } from "../../../components/transcript/reducer.ts";
import type { AgentSessionEvent } from "../../../protocol/events.ts";
import type { AgentSession } from "../../../session/agent-session.ts";
import { oneLine, styledOnly, visibleWidth } from "../../../terminal/text.ts";
import type { Display } from "./display.ts";

const SPINNER = { frames: SPINNER_FRAMES, intervalMs: 100 };
const PHASES: Record<string, string> = {
  compacting: "Compacting",
  recovering: "Compacting",
  navigating: "Moving in the tree",
};

/** The line that says what is happening, and for how long. */
export class Working {
  /** What extensions have asked for. */
  custom: { message?: string; isHidden?: boolean; indicator?: Partial<typeof SPINNER> } = {};
  /** Work of the interface's own, such as signing in. */
  task: { label: string; controller: AbortController } | undefined;
  private startedAt: number | undefined;
  private retry:
    | { attempt: number; maxAttempts: number; errorMessage: string; at: number }
    | undefined;
  private readonly draw = memoized();

  constructor(private readonly display: Display) {}

  private get elapsedMs(): number {
    return Date.now() - (this.startedAt ?? Date.now());
  }

  hear(event: AgentSessionEvent): void {
    if (event.type === "auto_retry_start" || event.type === "summarization_retry_scheduled")
      this.retry = {
        ...event,
        errorMessage: withoutAdvice(event.errorMessage),
        at: Date.now() + event.delayMs,
      };
    if (event.type === "agent_settled" || event.type === "compaction_end") this.retry = undefined;
  }

  rows(session: AgentSession, width: number): string[] {
    const activity = this.activity(session);
    this.startedAt = activity ? (this.startedAt ?? Date.now()) : undefined;
    if (!activity) return [];
    const { frames, intervalMs } = { ...SPINNER, ...this.custom.indicator };
    this.display.drawIn(Math.max(30, intervalMs || SPINNER.intervalMs));
    if (this.custom.isHidden && session.phase === "running") return [];
    const frame = styledOnly(
      frames[Math.floor(this.elapsedMs / intervalMs) % frames.length] ?? frames[0] ?? " ",
    );
    const [row = ""] = this.draw(
      <WorkingLine {...activity} />,
      Math.max(1, width - visibleWidth(frame) - 1),
    );
    return [`${accent(frame)} ${row}`];
  }

  private activity(session: AgentSession): Parameters<typeof WorkingLine>[0] | undefined {
    const { retry, task, custom } = this;
    const { open } = this.display.transcript;
    const seconds = Math.floor(this.elapsedMs / 1000);
    const saying = (label: string) => ({ label, seconds });
    if (retry && retry.at > Date.now()) {
      const label = `Retry ${retry.attempt}/${retry.maxAttempts} in ${Math.ceil((retry.at - Date.now()) / 1000)}s`;
      return { label: theme.fg("warning", label), seconds: 0, detail: retry.errorMessage };
    }
    if (task) return saying(oneLine(task.label));
    if (session.isIdle)
      return open.some(({ kind }) => kind === "shell") ? saying("Running") : undefined;
    if (session.phase in PHASES) return saying(PHASES[session.phase] ?? "");
    if (custom.message) return saying(styledOnly(custom.message).replaceAll("\n", " "));
    const calls = open.flatMap((block) =>
      block.kind === "tool" && block.stage !== "done" ? [block] : [],
    );
    const [first] = calls;
    if (first)
      return saying(
        `${calls.at(-1)?.draft ? "Preparing" : "Running"} ${calls.length > 1 ? `${calls.length} tools` : oneLine(first.name)}`,
      );
    return saying(
      open[0]?.kind === "thinking"
        ? "Thinking"
        : open[0]?.kind === "text"
          ? "Writing"
          : "Waiting for the model",
    );
  }
}
