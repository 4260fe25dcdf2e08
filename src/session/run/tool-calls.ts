import type { ToolCall, ToolResultMessage } from "../../protocol/messages.ts";
import type { ToolCalling, ToolContext, ToolResult } from "../../protocol/tool.ts";
import { unlessAborted } from "../../support/abort.ts";
import { errorText } from "../../support/errors.ts";
import type { Hooks } from "../hooks.ts";
import type { Parts } from "../parts.ts";
import {
  type Admission,
  type AdmissionParts,
  type Admitted,
  admit,
  type Call,
  namesOf,
} from "./admit.ts";
import { announceRun } from "./announce.ts";
import { NestedCalls } from "./nested-calls.ts";
import { groupCalls } from "./order.ts";
import { failure, NOT_RUN_FOR_ABORT, wellFormed } from "./results.ts";

export type ToolCallParts = AdmissionParts & Parts<"events" | "frontEnd">;

/** How long a tool gets to stop by itself after an abort, before the run goes on without it. */
const ABORT_GRACE_MS = 3000;
const REVISABLE = ["content", "details", "structuredContent", "isError", "usage"] as const;

interface Outcome {
  call: ToolCall;
  result: ToolResult;
  durationMs?: number;
  nestedCalls?: ToolResultMessage["nestedCalls"];
}

/** Calls take effect in the order written. Those that cannot disturb each other run side by side. */
export async function runToolCalls(
  parts: ToolCallParts,
  calls: ToolCall[],
  signal: AbortSignal,
): Promise<{ messages: ToolResultMessage[]; terminate: boolean }> {
  const outcomes: Outcome[] = [];
  for (const group of groupCalls(parts.toolbox, calls)) {
    outcomes.push(...(await runTogether(parts, group, signal)));
  }

  return {
    messages: outcomes.map(toMessage),
    terminate: outcomes.every(({ result }) => result.terminate),
  };
}

/** Admits the calls one by one, so that questions come in order, then runs them together. */
async function runTogether(
  parts: ToolCallParts,
  calls: ToolCall[],
  signal: AbortSignal,
): Promise<Outcome[]> {
  const jobs: (() => Promise<Outcome>)[] = [];
  for (const call of calls) jobs.push(await begin(parts, call, signal));
  return Promise.all(jobs.map((job) => job()));
}

/** Announces and admits a call, and returns what runs it. A refused call has ended by then. */
async function begin(
  parts: ToolCallParts,
  call: Call,
  signal: AbortSignal,
): Promise<() => Promise<Outcome>> {
  const args = call.arguments;
  await parts.events.publish({ type: "tool_execution_start", ...namesOf(call), args });
  const admission = await admit(parts, call, signal);
  if (!("refusal" in admission)) return () => carryOut(parts, call, admission, signal);

  const outcome = await carryOut(parts, call, admission, signal);
  return async () => outcome;
}

async function carryOut(
  parts: ToolCallParts,
  call: Call,
  admission: Admission,
  signal: AbortSignal,
): Promise<Outcome> {
  const outcome = await outcomeOf(parts, call, admission, signal);

  const { isError = false, ...result } = outcome.result;
  const { durationMs } = outcome;
  await parts.events.publish({
    type: "tool_execution_end",
    ...namesOf(call),
    result,
    isError,
    durationMs,
  });
  return outcome;
}

async function outcomeOf(
  parts: ToolCallParts,
  call: Call,
  admission: Admission,
  signal: AbortSignal,
): Promise<Outcome> {
  if ("refusal" in admission) return { call, result: admission.refusal };
  const { facts, input } = admission;
  const finish = await announceRun(parts.hooks, { ...facts, type: "tool_run", input, signal });
  if (signal.aborted) {
    void finish();
    return { call, result: failure(NOT_RUN_FOR_ABORT) };
  }

  const startedAt = performance.now();
  const nested = new NestedCalls(parts.toolbox, call.id, signal, (inner, innerSignal) =>
    begin(parts, inner, innerSignal),
  );
  const raw = await execute(parts, call, admission, nested, signal);
  await nested.close();
  const durationMs = Math.round(performance.now() - startedAt);
  await finish();

  const result = await review(parts.hooks, call, admission, wellFormed(raw));
  return { call, result: nested.addTo(result), durationMs, nestedCalls: nested.record };
}

async function execute(
  { hooks, events, frontEnd, confinement }: ToolCallParts,
  call: Call,
  { tool, input, hidden }: Admitted,
  nested: NestedCalls,
  signal: AbortSignal,
): Promise<unknown> {
  let isRunning = true;
  const onUpdate = (partial: ToolResult): void => {
    if (isRunning) call.onUpdate?.(wellFormed(partial));
    // Each update replaces the last, so one can be skipped while the reader is behind.
    if (!isRunning || frontEnd.backpressure()) return;
    void events.publish({
      type: "tool_execution_update",
      ...namesOf(call),
      args: call.arguments,
      partialResult: wellFormed(partial),
    });
  };

  try {
    // Since the call was admitted, an earlier one may have put a symlink in its way.
    if (confinement.isOn) hidden.push(await confinement.check(tool, input));

    const context = contextOfCall(hooks.extensions.toolContext(), call, hidden, nested);
    const running = tool.execute(call.id, input, signal, onUpdate, context);
    return await unlessAborted(Promise.resolve(running), signal, ABORT_GRACE_MS);
  } catch (error) {
    return failure(errorText(error));
  } finally {
    isRunning = false;
  }
}

function contextOfCall(
  shared: ToolContext,
  { parentToolCallId }: Call,
  hidden: Admitted["hidden"],
  nested: NestedCalls,
): ToolContext {
  // A bare `Agent` has no session to tell of, and its tools get no context.
  if (!shared) return shared;

  const own: Partial<ToolContext> & ToolCalling = {
    parentToolCallId,
    executeTool: (name, args, options) => nested.execute(name, args, options),
    get tools() {
      return nested.tools;
    },
  };
  if (hidden.length > 0) own.isHidden = (file) => hidden.some((test) => test(file));
  return Object.defineProperties(own, Object.getOwnPropertyDescriptors(shared)) as ToolContext;
}

/** Lets extensions revise a result. */
async function review(
  hooks: Hooks,
  call: Call,
  { tool, input }: Admitted,
  original: ToolResult,
): Promise<ToolResult> {
  if (!hooks.has("tool_result")) return original;

  const isError = original.isError ?? false;
  const names = { ...namesOf(call), toolName: tool.name };
  const event = { ...original, type: "tool_result" as const, ...names, input, isError };
  for await (const patch of hooks.results(event)) {
    if (patch.content) event.structuredContent = undefined;
    for (const field of REVISABLE) {
      if (patch[field] !== undefined) Object.assign(event, { [field]: patch[field] });
    }
  }
  return wellFormed(event);
}

function toMessage({ call, result, durationMs, nestedCalls }: Outcome): ToolResultMessage {
  const { content, details, usage, isError = false } = result;
  return {
    role: "toolResult",
    ...namesOf(call),
    content,
    details,
    usage,
    ...(nestedCalls && { nestedCalls }),
    isError,
    durationMs,
    timestamp: Date.now(),
  };
}
