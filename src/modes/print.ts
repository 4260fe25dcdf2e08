import { type AgentSessionEvent, toJsonEvent } from "../protocol/events.ts";
import { type AssistantMessage, type ImageContent, textOf } from "../protocol/messages.ts";
import { onTermination } from "../runtime/signals.ts";
import { claimStdout } from "../runtime/stdout.ts";
import { follow } from "../session/follow.ts";
import type { AgentSessionRuntime } from "../session/host.ts";
import { errorText } from "../support/errors.ts";
import { inert, warn } from "../support/text.ts";
import { toJsonLine } from "./json-lines.ts";
import type { ProgressLine } from "./progress.ts";

export interface PrintModeOptions {
  mode?: "text" | "json";
  initialMessage?: string;
  /** Sent with the first prompt. */
  initialImages?: ImageContent[];
  /** More prompts, each sent when the one before it has been answered. */
  messages?: string[];
}

/** How the prompts have gone so far. Whatever went wrong is said on stderr. */
class Outcome {
  answer = "";
  /** Set by the first thing that ends the work early. */
  exitCode: number | undefined;

  fail(message: string): void {
    warn(message);
    this.exitCode ??= 1;
  }

  hear(event: AgentSessionEvent): void {
    switch (event.type) {
      case "notice":
        warn(event.message);
        break;
      case "compaction_end":
        if (event.errorMessage && event.reason === "threshold") {
          warn(`Compaction failed: ${event.errorMessage}`);
        }
        break;
      case "message_end":
        if (event.message.role === "assistant") this.takeReply(event.message);
        break;
      case "agent_settled":
        this.answer = event.answer ?? this.answer;
        if (event.error) this.fail(event.error);
        else if (event.aborted && this.exitCode === undefined) this.fail("The run was aborted.");
        break;
    }
  }

  private takeReply({ stopReason, content }: AssistantMessage): void {
    const isAnswer = stopReason === "stop" || stopReason === "length";
    this.answer = isAnswer ? textOf(content, "\n") : "";
  }
}

/** Runs some prompts, and prints the last answer or every event. Returns the exit code. */
export async function runPrintMode(
  host: AgentSessionRuntime,
  options: PrintModeOptions,
): Promise<number> {
  const isJson = options.mode === "json";
  const outcome = new Outcome();
  const { output, release } = claimStdout();
  const writeRecord = (record: object | undefined): void => {
    if (record) output.write(toJsonLine(record));
  };

  const stop = (exitCode: number): void => {
    outcome.exitCode ??= exitCode;
    void host.session.abort();
  };
  const stopListening = onTermination(stop);
  void output.closed.then(() => stop(0));
  const progress = isJson ? undefined : await showProgress();

  try {
    // Only the listening half of `connect`: a one-shot should not pay for loading the operations.
    await follow(host, {
      mode: isJson ? "json" : "print",
      backpressure: output.backpressure,
      takeUp({ sessionManager }) {
        if (isJson) writeRecord(sessionManager.getHeader());
      },
      hear(event) {
        if (isJson) writeRecord(toJsonEvent(event));
        progress?.hear(event);
        outcome.hear(event);
      },
    });
    await sendPrompts(host, options, outcome);
  } catch (error) {
    outcome.fail(errorText(error));
  }
  progress?.stop();

  // A pipe gets the model's exact text; only a terminal would obey what is in it.
  const answer = process.stdout.isTTY ? inert(outcome.answer) : outcome.answer;
  if (!isJson && answer) output.write(`${answer}\n`);

  await host.dispose();
  await output.finish();
  stopListening();
  release();
  if (output.failure) {
    warn(output.failure);
    return outcome.exitCode || 1;
  }
  return outcome.exitCode ?? 0;
}

async function showProgress(): Promise<ProgressLine | undefined> {
  if (!process.stderr.isTTY || process.env.TERM === "dumb") return undefined;

  const { ProgressLine } = await import("./progress.ts");
  return new ProgressLine();
}

async function sendPrompts(
  host: AgentSessionRuntime,
  { initialMessage, initialImages, messages = [] }: PrintModeOptions,
  outcome: Outcome,
): Promise<void> {
  const prompts = initialMessage === undefined ? messages : [initialMessage, ...messages];

  for (const [index, prompt] of prompts.entries()) {
    if (outcome.exitCode !== undefined) return;
    await host.session.waitForIdle();
    await host.session.prompt(prompt, { images: index === 0 ? initialImages : undefined });
    await host.session.waitForIdle();
  }
}
