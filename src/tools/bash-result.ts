import type { Job } from "../protocol/jobs.ts";
import type { ToolResult } from "../protocol/tool.ts";
import type { DigestedOutput } from "./digest.ts";
import type { CommandOutput } from "./output.ts";
import { textResult } from "./result.ts";
import type { RunningCommand } from "./running-command.ts";
import type { CommandOutcome } from "./shell.ts";
import type { TruncationResult } from "./truncate.ts";

export interface BashToolDetails {
  truncation?: TruncationResult;
  fullOutputPath?: string;
  fullOutputError?: string;
  /** The command goes on, as this job. */
  job?: Job;
}

export type BashToolResult = ToolResult<BashToolDetails>;

export const NO_OUTPUT = "(no output)";

/** The model reads the digest. Programs get the end of the output as it was printed. */
export function endedResult(running: RunningCommand, outcome: CommandOutcome): BashToolResult {
  const { output, exitCode, truncated } = outcome.result;
  const digested = running.digest.read();
  const failure = describeFailure(outcome, running.timeout);

  const details: BashToolDetails = truncated ? { truncation: outcome.truncation } : {};
  const notes: string[] = [];
  if (digested.isShortened || truncated) {
    running.output.keepLog();
    details.fullOutputPath = running.output.fullOutputPath;
    details.fullOutputError = running.output.fullOutputError;
  }
  if (digested.isShortened) notes.push(describeShortening(digested, outcome, running.output));
  if (failure) notes.push(failure);

  const text = digested.text || failure ? digested.text : NO_OUTPUT;
  return {
    ...textResult(text, details, notes),
    structuredContent: {
      output,
      truncated,
      exit_code: exitCode,
      wall_time_seconds: secondsSince(running.startedAt),
    },
    isError: failure !== undefined,
  };
}

/** For a command that goes on as a job. */
export function jobResult(running: RunningCommand, job: Job): BashToolResult {
  const { content: output, truncated } = running.output.snapshot();
  const notes = [
    `Still running in the background as job ${job.id}, pid ${job.pid}.`,
    whereOutputIs(running.output),
    `You will be told when it ends. To stop it: kill -- -${job.pid}`,
  ];

  return {
    ...textResult(running.digest.read().text, { job }, notes),
    structuredContent: { output, truncated, job, wall_time_seconds: secondsSince(job.startedAt) },
    isError: false,
  };
}

export function whereOutputIs({ fullOutputPath, fullOutputError }: CommandOutput): string {
  if (fullOutputPath) return `The full output is in ${fullOutputPath}.`;
  return `The full output was not saved: ${fullOutputError}.`;
}

function secondsSince(time: number): number {
  return (Date.now() - time) / 1000;
}

function describeFailure(
  { result, timedOut }: CommandOutcome,
  timeout: number | undefined,
): string | undefined {
  if (timedOut) return `Timed out after ${timeout} s.`;
  if (result.cancelled) return "Aborted.";
  if (result.exitCode) return `Exit status ${result.exitCode}.`;
  return undefined;
}

function describeShortening(
  { isCut }: DigestedOutput,
  { truncation }: CommandOutcome,
  output: CommandOutput,
): string {
  if (!isCut) return whereOutputIs(output);
  return `This is the start and the end of ${truncation.totalLines} lines. ${whereOutputIs(output)}`;
}
