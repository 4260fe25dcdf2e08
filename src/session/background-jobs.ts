import type { SettingsManager } from "../config/settings.ts";
import type { Job } from "../protocol/jobs.ts";
import { errorText } from "../support/errors.ts";
import type { Scope } from "../support/scope.ts";
import { plural } from "../support/text.ts";
import type { JobKeeper } from "../tools/bash.ts";
import { whereOutputIs } from "../tools/bash-result.ts";
import type { RunningCommand } from "../tools/running-command.ts";
import type { CommandOutcome } from "../tools/shell.ts";
import { truncateLine } from "../tools/truncate.ts";
import type { FrontEnd } from "./front-end.ts";
import type { Inbox } from "./inbox.ts";
import { customMessage } from "./recorder.ts";

const REPORTED_LINES = 20;
const SHOWN_LINES = 200;
const REPORTED_COMMAND_LENGTH = 200;

export interface BackgroundParts {
  scope: Scope;
  settings: SettingsManager;
  frontEnd: Pick<FrontEnd, "dialogs">;
  inbox: Inbox;
  /** Those of a session and of its sub-agents. */
  familyJobs: Job[];
}

interface Entry {
  job: Job;
  running: RunningCommand;
  /** Resolves once the job's end is on record. */
  over: Promise<void>;
}

/** The model's commands that outlast their calls. They end with the session, and not with a run. */
export class BackgroundJobs implements JobKeeper {
  private readonly entries = new Map<number, Entry>();

  constructor(private readonly parts: BackgroundParts) {}

  get waitSeconds(): number {
    return this.parts.settings.current.bash.timeoutSeconds;
  }

  /** Every job of the session, the ended ones too. */
  list(): Job[] {
    return [...this.entries.values()].map(({ job }) => ({ ...job }));
  }

  get familyJobs(): Job[] {
    return this.parts.familyJobs;
  }

  /** Whether any job has run at some moment since a time. A sub-agent's counts. */
  hadAnySince(time: number): boolean {
    return this.familyJobs.some(({ endedAt = time }) => endedAt >= time);
  }

  /** A job, with the last lines that it printed. */
  show(id: number): Job & { output: string } {
    const { job, running } = this.find(id);
    return { ...job, output: running.digest.lastLines(SHOWN_LINES) };
  }

  /** Ends a job with all that it started. One that has ended already is left as it is. */
  async stop(id: number): Promise<Job> {
    const { job, running, over } = this.find(id);
    running.stop();
    await over;
    return { ...job };
  }

  /** Ends those that are running, and returns them. */
  stopAll(): Promise<Job[]> {
    const running = this.list().filter(({ endedAt }) => endedAt === undefined);
    return Promise.all(running.map(({ id }) => this.stop(id)));
  }

  adopt(running: RunningCommand): Job {
    running.outliveCaller();
    running.output.keepLog();

    const { command, pid, startedAt, output } = running;
    const id = this.entries.size + 1;
    const job: Job = { id, command, pid, logPath: output.fullOutputPath, startedAt };
    this.entries.set(id, { job, running, over: this.follow(job, running) });
    this.parts.familyJobs.push(job);
    this.showCount();
    return { ...job };
  }

  /** Tells the front end how many are running. */
  showCount(): void {
    if (this.entries.size === 0) return;

    const count = this.list().filter(({ endedAt }) => endedAt === undefined).length;
    const text = count > 0 ? `${plural(count, "job")} running (/jobs)` : undefined;
    this.parts.frontEnd.dialogs.setStatus("jobs", text);
  }

  private find(id: number): Entry {
    const entry = this.entries.get(id);
    if (entry) return entry;

    const ids = [...this.entries.keys()].join(", ") || "none";
    throw new Error(`There is no job ${id}. The jobs are: ${ids}.`);
  }

  private async follow(job: Job, running: RunningCommand): Promise<void> {
    let ending: string;
    try {
      const outcome = await running.ended;
      job.exitCode = outcome.result.exitCode;
      ending = describeEnding(outcome, running);
    } catch (error) {
      ending = `failed (${errorText(error)})`;
    }
    job.endedAt = Date.now();
    if (this.parts.scope.isClosed) return;

    const content = report(job, running, ending);
    const message = { customType: "job", content, display: true, details: { ...job } };
    this.parts.inbox.addAside(customMessage(message));
    this.showCount();
  }
}

function describeEnding({ result, timedOut }: CommandOutcome, running: RunningCommand): string {
  if (timedOut) return `timed out after ${running.timeout} s`;
  if (result.cancelled) return "was stopped by the user";
  return `ended with exit status ${result.exitCode}`;
}

/** Markdown, with whatever the job said in a fence that it cannot close. */
function report({ id, command }: Job, { digest, output }: RunningCommand, ending: string): string {
  const shownCommand = truncateLine(command, REPORTED_COMMAND_LENGTH).text;
  const quoted = `$ ${shownCommand}\n${digest.lastLines(REPORTED_LINES)}`.trimEnd();

  let fence = "```";
  while (quoted.includes(fence)) fence += "`";
  return [`Background job ${id} ${ending}.`, fence, quoted, fence, whereOutputIs(output)].join(
    "\n",
  );
}
