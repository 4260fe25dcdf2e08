import { type AgentSessionEvent, toJsonEvent } from "../protocol/events.ts";
import { type ImageContent, textOf } from "../protocol/messages.ts";
import type { AgentSessionRuntime } from "../session/host.ts";
import { errorText } from "../support/errors.ts";
import { inert, warn } from "../support/text.ts";
import { claimStdout, toJsonLine } from "./json-lines.ts";
import { onTermination } from "./signals.ts";

export interface PrintModeOptions {
  mode?: "text" | "json";
  initialMessage?: string;
  /** Sent with the first prompt. */
  initialImages?: ImageContent[];
  /** More prompts, each sent when the one before it has been answered. */
  messages?: string[];
}

/** Runs some prompts and writes the final answer, or every event, to stdout. Returns the exit code. */
export async function runPrintMode(
  host: AgentSessionRuntime,
  options: PrintModeOptions,
): Promise<number> {
  const isJson = options.mode === "json";
  const prompts = [
    ...(options.initialMessage === undefined ? [] : [options.initialMessage]),
    ...(options.messages ?? []),
  ];
  const { output, release } = claimStdout();
  let answer = "";
  let exitCode: number | undefined;

  const stop = (code: number): void => {
    exitCode ??= code;
    void host.session.abort();
  };
  const fail = (message: string): void => {
    warn(message);
    exitCode ??= 1;
  };
  const listen = (event: AgentSessionEvent): void => {
    const record = isJson && toJsonEvent(event);
    if (record) output.write(toJsonLine(record));
    if (event.type === "notice") warn(event.message);
    if (event.type === "compaction_end" && event.errorMessage && event.reason === "threshold")
      warn(`Compaction failed: ${event.errorMessage}`);
    if (event.type === "message_end" && event.message.role === "assistant") {
      const { stopReason, content } = event.message;
      answer = stopReason === "stop" || stopReason === "length" ? textOf(content, "\n") : "";
      if (stopReason === "stop" && !isJson && !answer.trim()) warn("The model's reply was empty.");
    }
    if (event.type === "agent_settled" && event.error) fail(event.error);
    else if (event.type === "agent_settled" && event.aborted && exitCode === undefined)
      fail("The run was aborted.");
  };

  const stopListening = onTermination(stop);
  void output.closed.then(() => stop(0));
  try {
    await host.attach((session) => {
      if (isJson) output.write(toJsonLine(session.sessionManager.getHeader()));
      session.backpressure = output.backpressure;
      session.subscribe(listen);
      return session.bindExtensions({ mode: isJson ? "json" : "print" });
    });
    for (const [index, prompt] of prompts.entries()) {
      if (exitCode !== undefined) break;
      await host.session.waitForIdle();
      await host.session.prompt(prompt, {
        images: index === 0 ? options.initialImages : undefined,
      });
      await host.session.waitForIdle();
    }
  } catch (error) {
    fail(errorText(error));
  }
  // A pipe gets the model's exact text; only a terminal would obey what is in it.
  if (!isJson && answer) output.write(`${process.stdout.isTTY ? inert(answer) : answer}\n`);
  await host.dispose();
  await output.finish();
  stopListening();
  release();
  return exitCode ?? 0;
}
