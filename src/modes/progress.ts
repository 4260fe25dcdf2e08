import { execFile } from "node:child_process";
import type { AgentSessionEvent } from "../protocol/events.ts";
import { oneLine, truncateToWidth } from "../terminal/text.ts";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;
const WAITING = "Waiting for the model";
/**
 * The cursor rests at the start of the line, and everything from there down is erased. So a line
 * that a narrowed window has wrapped goes whole, and with it the echo of Ctrl+C.
 * Erasing starts a column in: from the top left corner, tmux would copy the screen to its history.
 */
const ERASE = "\r\x1b[K\x1b[C\x1b[J\r";

/** What a run is doing, in a few words. */
class Activity {
  private phase = WAITING;
  private turns = 0;
  /** The calls that are running, by id. */
  private readonly calls = new Map<string, string>();

  hear(event: AgentSessionEvent): void {
    if (event.type === "turn_start") this.turns++;
    if (event.type === "tool_execution_end") this.calls.delete(event.toolCallId);
    if (event.type === "tool_execution_start") {
      this.calls.set(event.toolCallId, `${event.toolName} ${subjectOf(event.args)}`);
    }
    this.phase = phaseAfter(event) ?? this.phase;
  }

  describe(): string[] {
    const turn = this.turns > 1 ? [`turn ${this.turns}`] : [];
    const [call, ...others] = this.calls.values();
    const count = others.length > 0 ? [`${this.calls.size} calls`] : [];
    return [...turn, ...count, oneLine(call ?? this.phase)];
  }
}

function subjectOf(args: Record<string, unknown>): string {
  const subject = args.command ?? args.pattern ?? args.path;
  return typeof subject === "string" ? subject : "";
}

function phaseAfter(event: AgentSessionEvent): string | undefined {
  switch (event.type) {
    case "turn_start":
    case "compaction_end":
      return WAITING;
    case "message_update":
      return event.assistantMessageEvent.type.startsWith("thinking") ? "Thinking" : "Writing";
    case "turn_end":
      return "Working";
    case "compaction_start":
      return "Compacting";
    case "auto_retry_start":
    case "summarization_retry_scheduled":
      return `Retry ${event.attempt} of ${event.maxAttempts}: ${event.errorMessage}`;
    default:
      return undefined;
  }
}

/** One line on stderr, which must be a terminal. It makes way for whatever else is written. */
export class ProgressLine {
  private readonly activity = new Activity();
  private readonly startedAt = Date.now();
  private readonly send = process.stderr.write.bind(process.stderr);
  private readonly timer = setInterval(() => this.drawSoon(), FRAME_MS).unref();
  private readonly restorers = [process.stderr, process.stdout].map((each) => this.yieldTo(each));
  private nextFrame: NodeJS.Immediate | undefined;
  private isShown = false;
  private isInForeground = false;
  /** Someone else has written part of a line, which drawing would erase. */
  private isMidLine = false;

  constructor() {
    this.checkForeground();
    process.on("SIGCONT", this.checkForeground).on("exit", this.erase);
  }

  hear(event: AgentSessionEvent): void {
    this.activity.hear(event);
  }

  stop(): void {
    clearInterval(this.timer);
    clearImmediate(this.nextFrame);
    this.erase();
    for (const restore of this.restorers) restore();
    process.off("SIGCONT", this.checkForeground).off("exit", this.erase);
  }

  /** When a stopped job goes on, timers fire before the signal that says so is heard. */
  private drawSoon(): void {
    this.nextFrame = setImmediate(() => this.draw());
  }

  private draw(): void {
    if (this.isMidLine || !this.isInForeground) return;

    const elapsedMs = Date.now() - this.startedAt;
    const spinner = SPINNER[Math.floor(elapsedMs / FRAME_MS) % SPINNER.length];
    const facts = [clockOf(elapsedMs), ...this.activity.describe()].join(" · ");
    const width = (process.stderr.columns || 80) - 1;
    this.send(`${ERASE}${truncateToWidth(` ${spinner} ${facts}`, width)}\r`);
    this.isShown = true;
  }

  private readonly erase = (): void => {
    if (this.isShown) this.send(ERASE);
    this.isShown = false;
  };

  /** A job in the background would draw over the shell's prompt. Without `ps`, it is drawn. */
  private readonly checkForeground = (): void => {
    this.isShown = false;
    this.isInForeground = false;
    execFile("ps", ["-o", "stat=", "-p", String(process.pid)], (error, state) => {
      this.isInForeground = error !== null || state.includes("+");
    });
  };

  /** Erases the line before each write to a stream. Returns a function that undoes this. */
  private yieldTo(stream: NodeJS.WriteStream): () => void {
    const { write } = stream;
    stream.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
      this.erase();
      if (chunk.length > 0) this.isMidLine = !endsLine(chunk);
      return Reflect.apply(write, stream, [chunk, ...rest]);
    };

    return () => {
      stream.write = write;
    };
  }
}

function endsLine(chunk: string | Uint8Array): boolean {
  return Buffer.from(chunk.slice(-1)).toString() === "\n";
}

/** Such as `0:07` and `12:30`. */
function clockOf(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}
