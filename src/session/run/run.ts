import {
  type AgentMessage,
  type CustomMessage,
  imagesOf,
  isUnfinished,
  textOf,
  toolCallsOf,
} from "../../protocol/messages.ts";
import type { Model } from "../../protocol/model.ts";
import { errorText } from "../../support/errors.ts";
import { canCompact, compact, isContextFull } from "../compaction/compact.ts";
import type { SessionCore } from "../core.ts";
import type { Boundary, CustomMessageInput, HookEvent } from "../hooks.ts";
import { isEntry } from "../log/read.ts";
import type { QueuedMessage } from "../queue.ts";
import { buildSections, declarationOf, renderSystemPrompt, systemPatch } from "../system-prompt.ts";
import { decide, type Next } from "./decide.ts";
import { requestReply } from "./request.ts";
import { waitToRetry } from "./retry.ts";
import { runToolCalls } from "./tool-calls.ts";

export function customMessage({
  customType,
  content,
  display = false,
  details,
}: CustomMessageInput): CustomMessage {
  return {
    role: "custom",
    customType,
    content: content ?? "",
    display,
    details,
    timestamp: Date.now(),
  };
}

/** Everything that follows from one prompt, up to `agent_settled`. A pass lies between `agent_start` and `agent_end`. */
export class Run {
  private turnsTaken = 0;
  private retries = 0;
  private hasRecovered = false;
  private needsAnswer = true;
  private lastReply = { entryId: "", error: "" };
  private passMessages: AgentMessage[] = [];

  constructor(
    private readonly core: SessionCore,
    private readonly signal: AbortSignal,
    private readonly opening: QueuedMessage[],
  ) {}

  async complete(): Promise<void> {
    const { core, signal } = this;
    const error = await this.passes().catch(errorText);
    if (this.retries > 0) this.endRetries(false, error ?? "Retry cancelled");
    core.flushDeferred();
    core.runPrompt = undefined;
    core.phase = "settling";
    await core.publish({
      type: "agent_settled",
      aborted: signal.aborted,
      ...(error && !signal.aborted && { error }),
    });
  }

  /** Returns what went wrong, if anything did. */
  private async passes(): Promise<string | undefined> {
    await this.compactIfFull();
    await this.letExtensionsPrepare();
    for (;;) {
      const next = await this.pass();
      const error = next.step === "settle" ? next.error : await this.recover(next);
      if (next.step !== "settle" && !error) continue;
      if (error || this.signal.aborted) return error;
      await this.compactIfFull();
      this.needsAnswer = await this.boundary({
        type: "agent_before_settle",
        entries: [],
        continue: false,
      });
      if (this.signal.aborted || !(this.needsAnswer || this.core.queue.size > 0)) return undefined;
      const stop = await this.askTurnGate();
      if (stop) return stop;
    }
  }

  private async pass(): Promise<Exclude<Next, { step: "continue" }>> {
    let next: Next | undefined;
    this.passMessages = [];
    await this.core.publish({ type: "agent_start" });
    try {
      for (next = await this.turn(); next.step === "continue"; next = await this.turn()) {
        const stop = await this.askTurnGate();
        if (stop) return { step: "settle", error: stop };
        await this.compactIfFull();
      }
      return next;
    } finally {
      await this.core.publish({
        type: "agent_end",
        messages: this.passMessages,
        willRetry: next?.step === "retry",
      });
    }
  }

  private async turn(): Promise<Next> {
    const { core, signal } = this;
    const model = core.model as Model;
    const turnIndex = this.turnsTaken;
    await core.extensionRunner.notify({ type: "turn_start", turnIndex, timestamp: Date.now() });
    core.emit({ type: "turn_start" });
    await this.deliver();

    const reply = await requestReply(core, model, signal);
    const { message, entryId } = await core.finishMessage(reply.message);
    const isAnswered = !isUnfinished(message);
    this.passMessages.push(message);
    this.lastReply = { entryId, error: message.errorMessage ?? "The answer was cut off." };
    if (isAnswered) this.turnsTaken++;
    if (isAnswered && this.retries > 0) this.endRetries(true);
    if (isAnswered && message.stopReason !== "length") this.hasRecovered = false;

    const { messages, terminate } = await runToolCalls(
      core,
      isAnswered ? toolCallsOf(message) : [],
      signal,
    );
    const results = [];
    for (const result of messages) results.push(await this.add(result));
    const ended = {
      type: "turn_end" as const,
      message,
      toolResults: results.map((result) => result.message),
    };
    const isAskedToGoOn = await this.boundary({
      ...ended,
      turnIndex,
      messageEntryId: entryId,
      toolResultEntryIds: results.map((result) => result.entryId),
      outcome: isAnswered ? "completed" : message.stopReason === "error" ? "error" : "aborted",
      entries: [],
      continue: false,
    });
    core.emit(ended);
    core.flushDeferred();

    this.needsAnswer = isAskedToGoOn || !terminate;
    return decide({
      message,
      failure: reply.failure,
      aborted: signal.aborted,
      needsAnswer: this.needsAnswer,
      hasQueued: core.queue.size > 0,
      retriesSoFar: this.retries,
      retry: core.settingsManager.current.retry,
      isFull: isContextFull(core),
      canRecover: () => !this.hasRecovered && canCompact(core, "overflow", entryId),
    });
  }

  /** Puts in the log what the next request should carry: changes to the prompt and tools, then waiting messages. */
  private async deliver(): Promise<void> {
    const { core } = this;
    const { steeringMode, followUpMode } = core.settingsManager.current;
    core.recordSelection();
    const tools = new Map(
      core.toolbox.activeTools().map((tool) => [tool.name, declarationOf(tool)]),
    );
    const patch = systemPatch(core.sessionManager.getContext().declared, {
      sections: buildSections(core.promptOptions()),
      tools,
    });
    if (patch) await this.add(patch);
    for (const message of this.opening.splice(0)) await this.add(message);
    if (this.signal.aborted) return;
    const due =
      this.needsAnswer || core.queue.has("steer")
        ? core.queue.take("steer", steeringMode)
        : core.queue.take("followUp", followUpMode);
    for (const message of due) await this.add(message);
  }

  private async add<Message extends AgentMessage>(
    message: Message,
  ): Promise<{ message: Message; entryId: string }> {
    const added = await this.core.addMessage(message);
    this.passMessages.push(added.message);
    return added;
  }

  /** Makes ready for another request after a failed one. Returns the reason when that is not possible. */
  private async recover(
    next: Exclude<Next, { step: "continue" | "settle" }>,
  ): Promise<string | undefined> {
    const { core, signal } = this;
    const { entryId, error } = this.lastReply;
    const omitLastReply = (): void =>
      core.appendEntry({ type: "context_edit", targetId: entryId, replacement: null });
    this.needsAnswer = next.step !== "moveOn";
    if (next.step === "moveOn") {
      if (this.retries > 0) this.endRetries(false, error);
      return undefined;
    }
    if (next.step === "compact") {
      this.hasRecovered = true;
      omitLastReply();
      const failed = await this.during("recovering", () =>
        compact(core, "overflow", signal).then(() => undefined, errorText),
      );
      return failed && `${error}\nThe context is full, and compacting it failed: ${failed}`;
    }
    const announce = (): void => {
      const maxAttempts = core.settingsManager.current.retry.maxRetries;
      core.emit({
        type: "auto_retry_start",
        attempt: ++this.retries,
        maxAttempts,
        delayMs: next.delayMs,
        errorMessage: error,
      });
      omitLastReply();
    };
    if (await this.during("retrying", () => waitToRetry(core, next.delayMs, signal, announce)))
      return undefined;
    this.endRetries(false, "Retry cancelled");
    return error;
  }

  private endRetries(success: boolean, finalError?: string): void {
    this.core.emit({
      type: "auto_retry_end",
      success,
      attempt: this.retries,
      ...(finalError && { finalError }),
    });
    this.retries = 0;
  }

  /** A failure here is reported by its event and does not end the run: the request may still fit. */
  private async compactIfFull(): Promise<void> {
    const { core, signal } = this;
    if (signal.aborted || !isContextFull(core) || !canCompact(core, "threshold")) return;
    await this.during("recovering", () => compact(core, "threshold", signal).catch(() => {}));
  }

  private async during<T>(phase: "retrying" | "recovering", work: () => Promise<T>): Promise<T> {
    this.core.phase = phase;
    return work().finally(() => {
      this.core.phase = "running";
    });
  }

  private async letExtensionsPrepare(): Promise<void> {
    const { core, opening } = this;
    const [first] = opening;
    if (!first || !core.extensionRunner.has("before_agent_start")) return;
    const options = core.promptOptions();
    const selected = options.selectedTools.join();
    const images = imagesOf(first.content);
    core.runPrompt = options;
    const event = {
      type: "before_agent_start" as const,
      messageType: first.role,
      ...(first.role === "custom" ? { message: first } : { prompt: textOf(first.content), images }),
      systemPromptOptions: options,
      get systemPrompt() {
        return renderSystemPrompt(core.promptOptions());
      },
    };
    for await (const { message, systemPrompt } of core.extensionRunner.results(event)) {
      if (message) opening.push(customMessage(message));
      if (typeof systemPrompt === "string") options.forceSystemPrompt = systemPrompt;
    }
    if (options.selectedTools.join() !== selected) core.toolbox.setActive(options.selectedTools);
  }

  private async askTurnGate(): Promise<string | undefined> {
    if (this.signal.aborted) return undefined;
    for await (const { stop } of this.core.extensionRunner.results({
      type: "turn_gate",
      turnsTaken: this.turnsTaken,
    })) {
      if (stop) return stop;
    }
    return undefined;
  }

  /** Lets extensions add entries. Returns whether they ask for another request. */
  private async boundary(
    event: HookEvent<"turn_end" | "agent_before_settle"> & Boundary,
  ): Promise<boolean> {
    for await (const result of this.core.extensionRunner.results(event)) {
      if (Array.isArray(result.entries)) event.entries = result.entries;
      event.continue = result.continue ?? event.continue;
    }
    for (const draft of event.entries) {
      if (!isEntry({ ...draft, id: "" }))
        this.core.notice("warning", `An invalid entry from a ${event.type} handler was left out.`);
      else if (draft.type === "custom_message") await this.add(customMessage(draft));
      else this.core.appendEntry(draft);
    }
    return event.continue;
  }
}
