import {
  type AgentMessage,
  type AssistantMessage,
  isUnfinished,
  type ToolResultMessage,
  toolCallsOf,
} from "../../protocol/messages.ts";
import type { Model } from "../../protocol/model.ts";
import { errorText } from "../../support/errors.ts";
import { isContextFull } from "../compaction/compact.ts";
import { fitResults } from "../compaction/fit.ts";
import type { HookEvent } from "../hooks.ts";
import type { QueuedMessage } from "../inbox.ts";
import { declaredTools } from "../loadout.ts";
import { isEntry } from "../log/read.ts";
import type { Parts } from "../parts.ts";
import { customMessage, type Recorded } from "../recorder.ts";
import { buildSections, declarationOf, systemPatch } from "../system-prompt.ts";
import { decide, type Next } from "./decide.ts";
import { onlyReads } from "./order.ts";
import { letExtensionsPrepare } from "./prepare.ts";
import { type FailedReply, Recovery, type RecoveryParts } from "./recovery.ts";
import { type RequestParts, requestReply } from "./request.ts";
import { runToolCalls, type ToolCallParts } from "./tool-calls.ts";
import { type Remedy, Trouble } from "./trouble.ts";

export type RunParts = RequestParts & ToolCallParts & RecoveryParts & Parts<"inbox">;

/** The type of the messages in which pink itself speaks to the model. */
const HINT = "pink.hint";

function outcomeOf(reply: AssistantMessage): HookEvent<"turn_end">["outcome"] {
  if (!isUnfinished(reply)) return "completed";
  return reply.stopReason === "error" ? "error" : "aborted";
}

/**
 * Everything that follows from one prompt, up to `agent_settled`. A pass lies between `agent_start`
 * and `agent_end`, and a turn is one reply with its tool calls.
 */
export class Run {
  private readonly recovery: Recovery;
  private readonly trouble: Trouble;
  /** These go with the next request, ahead of anything that is queued. */
  private opening: QueuedMessage[] = [];
  private turnsTaken = 0;
  private needsAnswer = true;
  private lastReply: FailedReply = { entryId: "", error: "" };
  private passMessages: AgentMessage[] = [];

  constructor(
    private readonly parts: RunParts,
    private readonly signal: AbortSignal,
  ) {
    this.recovery = new Recovery(parts, signal);
    this.trouble = new Trouble((name) => onlyReads(parts.toolbox, name));
  }

  async complete(opening: QueuedMessage[]): Promise<void> {
    const { state, events, inbox, prompt } = this.parts;
    const error = await this.passes(opening).catch(errorText);
    this.recovery.endRetries(error ?? "Retry cancelled");
    inbox.flushAsides();
    prompt.endRun();

    state.enter("settling");
    const { aborted } = this.signal;
    if (error && !aborted) await events.publish({ type: "agent_settled", aborted, error });
    else await events.publish({ type: "agent_settled", aborted });
  }

  /** Returns what went wrong, if anything did. */
  private async passes(opening: QueuedMessage[]): Promise<string | undefined> {
    await this.recovery.compactIfFull();
    this.opening = [...opening, ...(await letExtensionsPrepare(this.parts, opening[0]))];

    for (;;) {
      const next = await this.pass();
      if (next.step !== "settle") {
        this.needsAnswer = next.step !== "moveOn";
        const error = await this.recovery.take(next, this.lastReply);
        if (error) return error;
        continue;
      }

      if (next.error || this.signal.aborted) return next.error;
      const fault = await this.offerToSettle();
      if (fault || !this.hasMoreToDo()) return fault;

      const stop = await this.askTurnGate();
      if (stop) return stop;
    }
  }

  /** The model is done. Extensions may give it more to do, or return a reason to fail the run. */
  private async offerToSettle(): Promise<string | undefined> {
    await this.recovery.compactIfFull();
    const event: HookEvent<"agent_before_settle"> = {
      type: "agent_before_settle",
      entries: [],
      continue: false,
    };
    this.needsAnswer = await this.boundary(event);
    return event.stop;
  }

  private hasMoreToDo(): boolean {
    return !this.signal.aborted && (this.needsAnswer || this.parts.inbox.size > 0);
  }

  private async pass(): Promise<Exclude<Next, { step: "continue" }>> {
    const { events } = this.parts;
    this.passMessages = [];
    await events.publish({ type: "agent_start" });

    let next: Next | undefined;
    try {
      for (next = await this.turn(); next.step === "continue"; next = await this.turn()) {
        const stop = await this.askTurnGate();
        if (stop) return { step: "settle", error: stop };
        await this.recovery.compactIfFull();
      }
      return next;
    } finally {
      const willRetry = next?.step === "retry";
      await events.publish({ type: "agent_end", messages: this.passMessages, willRetry });
    }
  }

  private async turn(): Promise<Next> {
    const { parts, signal, recovery } = this;
    const model = parts.choice.model as Model;
    const turnIndex = this.turnsTaken;
    await parts.hooks.notify({ type: "turn_start", turnIndex, timestamp: Date.now() });
    parts.events.emit({ type: "turn_start" });
    await this.deliver();

    const { message: streamed, failure } = await requestReply(parts, model, signal);
    const reply = await parts.recorder.finishMessage(streamed);
    const { message, entryId } = reply;
    this.noteReply(reply);

    const calls = isUnfinished(message) ? [] : toolCallsOf(message);
    const { messages, terminate } = await runToolCalls(parts, calls, signal);
    const isAskedToGoOn = await this.endTurn(turnIndex, reply, messages);
    const remedy = this.remedyFor(message, messages, isAskedToGoOn);
    if (remedy.stop) return { step: "settle", error: remedy.stop };
    if (remedy.tell) this.opening.push(customMessage({ customType: HINT, content: remedy.tell }));
    this.needsAnswer = isAskedToGoOn || !terminate || remedy.tell !== undefined;

    return decide({
      message,
      failure,
      aborted: signal.aborted,
      needsAnswer: this.needsAnswer,
      hasQueued: parts.inbox.size > 0,
      retriesSoFar: recovery.retriesSoFar,
      retry: parts.settings.current.retry,
      isFull: isContextFull(parts),
      canRecover: () => recovery.canCompact(entryId),
      findStandIn: () => parts.models.standInFor(model, message.errorMessage ?? ""),
    });
  }

  private remedyFor(
    reply: AssistantMessage,
    results: ToolResultMessage[],
    isAskedToGoOn: boolean,
  ): Remedy {
    if (this.signal.aborted) return {};

    const aboutReply = this.trouble.afterReply(reply);
    if (results.length > 0) return this.trouble.afterCalls(reply, results);
    // With another message on its way, the model is asked again in any case.
    return isAskedToGoOn || this.parts.inbox.size > 0 ? {} : aboutReply;
  }

  /** Logs what the next request carries: changes to the prompt and tools, then waiting messages. */
  private async deliver(): Promise<void> {
    const { log, choice, toolbox, prompt, inbox, settings } = this.parts;
    choice.record();

    const tools = new Map(declaredTools(toolbox).map((tool) => [tool.name, declarationOf(tool)]));
    const sections = buildSections(prompt.options());
    const patch = systemPatch(log.getContext().declared, { sections, tools });
    if (patch) await this.add(patch);

    for (const message of this.opening.splice(0)) await this.add(message);
    if (this.signal.aborted) return;

    const { steeringMode, followUpMode } = settings.current;
    const isSteering = this.needsAnswer || inbox.has("steer");
    const due = isSteering
      ? inbox.take("steer", steeringMode)
      : inbox.take("followUp", followUpMode);
    for (const message of due) {
      if (message.role === "user") this.trouble.reset();
      await this.add(message);
    }
  }

  private noteReply({ message, entryId }: Recorded<AssistantMessage>): void {
    this.passMessages.push(message);
    this.lastReply = { entryId, error: message.errorMessage ?? "The answer was cut off." };
    if (isUnfinished(message)) return;

    this.turnsTaken++;
    this.recovery.noteAnswer(message.stopReason === "length");
  }

  /** Logs the tools' results. Returns whether an extension asks for another request. */
  private async endTurn(
    turnIndex: number,
    reply: Recorded<AssistantMessage>,
    results: ToolResultMessage[],
  ): Promise<boolean> {
    const recorded: Recorded<ToolResultMessage>[] = [];
    for (const result of results) recorded.push(await this.add(result));

    const toolResults = recorded.map(({ message }) => message);
    const ended = { type: "turn_end" as const, message: reply.message, toolResults };
    const isAskedToGoOn = await this.boundary({
      ...ended,
      turnIndex,
      messageEntryId: reply.entryId,
      toolResultEntryIds: recorded.map(({ entryId }) => entryId),
      outcome: outcomeOf(reply.message),
      entries: [],
      continue: false,
    });

    this.parts.events.emit(ended);
    fitResults(this.parts, recorded);
    this.parts.inbox.flushAsides();
    return isAskedToGoOn;
  }

  private async add<Message extends AgentMessage>(message: Message): Promise<Recorded<Message>> {
    const recorded = await this.parts.recorder.addMessage(message);
    this.passMessages.push(recorded.message);
    return recorded;
  }

  /** Returns an extension's reason to send no further request, if one has any. */
  private async askTurnGate(): Promise<string | undefined> {
    if (this.signal.aborted) return undefined;

    const event = { type: "turn_gate" as const, turnsTaken: this.turnsTaken };
    for await (const { stop } of this.parts.hooks.results(event)) {
      if (stop) return stop;
    }
    return undefined;
  }

  /** Lets extensions add entries. Returns whether they ask for another request. */
  private async boundary(event: HookEvent<"turn_end" | "agent_before_settle">): Promise<boolean> {
    const { hooks, events, recorder } = this.parts;
    for await (const result of hooks.results(event)) {
      if (Array.isArray(result.entries)) event.entries = result.entries;
      event.continue = result.continue ?? event.continue;
      if ("stop" in result && result.stop) Object.assign(event, { stop: result.stop });
    }

    for (const draft of event.entries) {
      if (!isEntry({ ...draft, id: "" })) {
        events.notice("warning", `An invalid entry from a ${event.type} handler was left out.`);
      } else if (draft.type === "custom_message") {
        await this.add(customMessage(draft));
      } else {
        recorder.appendEntry(draft);
      }
    }
    return event.continue;
  }
}
