import { memoized } from "../../../components/render.tsx";
import { WorkingLine } from "../../../components/status.tsx";
import { accent, SPINNER_FRAMES, theme } from "../../../components/theme.ts";
import type { Block, ToolBlock } from "../../../components/transcript/blocks.ts";
import { withoutAdvice } from "../../../components/transcript/reducer.ts";
import type { AgentSessionEvent } from "../../../protocol/events.ts";
import type { AgentSession } from "../../../session/agent-session.ts";
import { oneLine, styledOnly, visibleWidth } from "../../../terminal/text.ts";
import type { Display } from "./display.ts";

interface Spinner {
  frames: string[];
  intervalMs: number;
}

/** What extensions have asked for. */
interface Custom {
  message?: string;
  isHidden?: boolean;
  indicator?: Partial<Spinner>;
}

/** Work of the interface's own, such as signing in. */
interface Task {
  label: string;
  controller: AbortController;
}

interface Retry {
  attempt: number;
  maxAttempts: number;
  reason: string;
  dueAt: number;
}

interface Activity {
  label: string;
  seconds: number;
  detail?: string;
}

const SPINNER: Spinner = { frames: SPINNER_FRAMES, intervalMs: 100 };
const FASTEST_SPIN_MS = 30;
const PHASE_LABELS: Partial<Record<AgentSession["phase"], string>> = {
  compacting: "Compacting",
  recovering: "Compacting",
  navigating: "Moving in the tree",
};

function countdownTo({ attempt, maxAttempts, reason, dueAt }: Retry): Activity {
  const secondsLeft = Math.ceil((dueAt - Date.now()) / 1000);
  const label = `Retry ${attempt}/${maxAttempts} in ${secondsLeft}s`;
  return { label: theme.fg("warning", label), seconds: 0, detail: reason };
}

function isUnfinishedCall(block: Block): block is ToolBlock {
  return block.kind === "tool" && block.stage !== "done";
}

/** What the agent is doing, as told by the blocks that are still open. */
function runLabel(open: readonly Block[]): string {
  const calls = open.filter(isUnfinishedCall);
  const lastCall = calls.at(-1);
  if (lastCall) {
    const verb = lastCall.draft ? "Preparing" : "Running";
    if (calls.length > 1) return `${verb} ${calls.length} tools`;
    return `${verb} ${oneLine(lastCall.name)}`;
  }

  if (open[0]?.kind === "thinking") return "Thinking";
  if (open[0]?.kind === "text") return "Writing";
  return "Waiting for the model";
}

/** The line that says what is happening, and for how long. */
export class Working {
  custom: Custom = {};
  task: Task | undefined;
  private startedAt: number | undefined;
  private retry: Retry | undefined;
  private readonly draw = memoized();

  constructor(private readonly display: Display) {}

  private get elapsedMs(): number {
    if (this.startedAt === undefined) return 0;
    return Date.now() - this.startedAt;
  }

  hear(event: AgentSessionEvent): void {
    switch (event.type) {
      case "auto_retry_start":
      case "summarization_retry_scheduled":
        this.retry = {
          attempt: event.attempt,
          maxAttempts: event.maxAttempts,
          reason: withoutAdvice(event.errorMessage),
          dueAt: Date.now() + event.delayMs,
        };
        break;
      case "agent_settled":
      case "compaction_end":
        this.retry = undefined;
        break;
    }
  }

  rows(session: AgentSession, width: number): string[] {
    const activity = this.activity(session);
    if (!activity) {
      this.startedAt = undefined;
      return [];
    }
    this.startedAt ??= Date.now();

    const spinner = { ...SPINNER, ...this.custom.indicator };
    this.display.drawIn(Math.max(FASTEST_SPIN_MS, spinner.intervalMs || SPINNER.intervalMs));
    if (this.custom.isHidden && session.phase === "running") return [];

    const frame = this.frameOf(spinner);
    const room = Math.max(1, width - visibleWidth(frame) - 1);
    const [row = ""] = this.draw(<WorkingLine {...activity} />, room);
    return [`${accent(frame)} ${row}`];
  }

  private frameOf({ frames, intervalMs }: Spinner): string {
    const turns = Math.floor(this.elapsedMs / intervalMs);
    return styledOnly(frames[turns % frames.length] ?? frames[0] ?? " ");
  }

  private activity(session: AgentSession): Activity | undefined {
    if (this.retry && this.retry.dueAt > Date.now()) return countdownTo(this.retry);

    const label = this.label(session);
    if (label === undefined) return undefined;
    return { label, seconds: Math.floor(this.elapsedMs / 1000) };
  }

  private label(session: AgentSession): string | undefined {
    if (this.task) return oneLine(this.task.label);

    const { open } = this.display.transcript;
    if (session.isIdle) return this.display.isShellRunning ? "Running" : undefined;

    const phaseLabel = PHASE_LABELS[session.phase];
    if (phaseLabel) return phaseLabel;
    if (this.custom.message) return styledOnly(this.custom.message).replaceAll("\n", " ");
    return runLabel(open);
  }
}
