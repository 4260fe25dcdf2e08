import type { ToolCall, ToolResultMessage } from "../../protocol/messages.ts";
import { blocksOf } from "../../protocol/messages.ts";
import type { ToolResult } from "../../protocol/tool.ts";
import { unlessAborted } from "../../support/abort.ts";
import { errorText } from "../../support/errors.ts";
import { describeProblem, findProblems, isRecord } from "../../support/schema.ts";
import type { SessionCore } from "../core.ts";
import { isContent } from "../log/read.ts";
import type { SessionTool } from "../toolbox.ts";
import { coerce } from "./coerce.ts";

/** How long a tool gets to stop by itself after an abort, before the run goes on without it. */
const ABORT_GRACE_MS = 3000;

type Input = Record<string, unknown>;
type Admission = { tool: SessionTool; input: Input } | { refusal: ToolResult };

interface Outcome {
  call: ToolCall;
  result: ToolResult;
  durationMs?: number;
}

const failure = (text: string): ToolResult => ({
  content: [{ type: "text", text }],
  details: {},
  isError: true,
});

/** Admits a turn's calls one by one, so that questions come in order, and then runs them together. */
export async function runToolCalls(
  core: SessionCore,
  calls: ToolCall[],
  signal: AbortSignal,
): Promise<{ messages: ToolResultMessage[]; terminate: boolean }> {
  const inSequence = calls.some(
    (call) => core.toolbox.find(call.name)?.executionMode === "sequential",
  );
  const jobs: (() => Promise<Outcome>)[] = [];
  for (const call of calls) {
    await core.publish({
      type: "tool_execution_start",
      toolCallId: call.id,
      toolName: call.name,
      args: call.arguments,
    });
    const admission = await unlessAborted(admit(core, call, signal), signal).catch(
      (error: unknown) => ({
        refusal: failure(
          `This call was not run. ${signal.aborted ? "The user aborted the turn." : errorText(error)}`,
        ),
      }),
    );
    const job = (): Promise<Outcome> => carryOut(core, call, admission, signal);
    const outcome = inSequence || "refusal" in admission ? await job() : undefined;
    jobs.push(outcome ? async () => outcome : job);
  }
  const outcomes = await Promise.all(jobs.map((job) => job()));
  return {
    messages: outcomes.map(toMessage),
    terminate: outcomes.every(({ result }) => result.terminate),
  };
}

/** Transform, validate, gate. Throws the reason when the call must not run. */
async function admit(core: SessionCore, call: ToolCall, signal: AbortSignal): Promise<Admission> {
  signal.throwIfAborted();
  const offered = core.toolbox.activeNames();
  const tool = offered.includes(call.name) ? core.toolbox.find(call.name) : undefined;
  if (!tool)
    throw new Error(
      `There is no tool named "${call.name}". The tools are: ${offered.join(", ") || "none"}.`,
    );
  if (call.argumentsError)
    throw new Error(`${call.argumentsError} Send it again, in smaller parts if it was long.`);
  const prepared = tool.prepareArguments
    ? tool.prepareArguments(structuredClone(call.arguments))
    : call.arguments;
  let input = validate(tool, prepared, "Its arguments are invalid");
  const isReadOnly = tool.annotations?.readOnlyHint === true;
  for (const type of ["tool_call", "tool_gate"] as const) {
    if (!core.extensionRunner.has(type)) continue;
    const event = {
      type,
      toolCallId: call.id,
      toolName: call.name,
      input: structuredClone(input),
      isReadOnly,
      effects: tool.effects?.(input, core.cwd),
    };
    for await (const { block, reason, terminate } of core.extensionRunner.results(event)) {
      if (block)
        return {
          refusal: { ...failure(String(reason || "An extension blocked this call.")), terminate },
        };
    }
    if (type === "tool_call")
      input = validate(tool, event.input, "An extension made its arguments invalid");
  }
  return { tool, input };
}

function validate(tool: SessionTool, args: unknown, verdict: string): Input {
  const input = coerce(tool.parameters, args);
  const problems = findProblems(tool.parameters, input).map(
    (problem) => `\n- ${describeProblem(problem)}`,
  );
  if (problems.length > 0 || !isRecord(input))
    throw new Error(`${verdict}:${problems.join("") || " not an object"}`);
  return input;
}

async function carryOut(
  core: SessionCore,
  call: ToolCall,
  admission: Admission,
  signal: AbortSignal,
): Promise<Outcome> {
  const outcome: Outcome = {
    call,
    result: failure("This call was not run. The user aborted the turn."),
  };
  if ("refusal" in admission) outcome.result = admission.refusal;
  else if (!signal.aborted) {
    const startedAt = performance.now();
    const raw = await execute(core, call, admission.tool, admission.input, signal);
    outcome.durationMs = Math.round(performance.now() - startedAt);
    outcome.result = await review(core, call, admission.input, wellFormed(raw));
  }
  const { isError = false, ...result } = outcome.result;
  await core.publish({
    type: "tool_execution_end",
    toolCallId: call.id,
    toolName: call.name,
    result,
    isError,
    durationMs: outcome.durationMs,
  });
  return outcome;
}

async function execute(
  core: SessionCore,
  call: ToolCall,
  tool: SessionTool,
  input: Input,
  signal: AbortSignal,
): Promise<unknown> {
  let isRunning = true;
  const onUpdate = (partial: ToolResult): void => {
    // Each update replaces the last, so one can be skipped while the reader is behind.
    if (!isRunning || core.backpressure()) return;
    void core.publish({
      type: "tool_execution_update",
      toolCallId: call.id,
      toolName: call.name,
      args: call.arguments,
      partialResult: wellFormed(partial),
    });
  };
  try {
    const running = tool.execute(
      call.id,
      input,
      signal,
      onUpdate,
      core.extensionRunner.toolContext(),
    );
    return await unlessAborted(Promise.resolve(running), signal, ABORT_GRACE_MS);
  } catch (error) {
    return failure(errorText(error));
  } finally {
    isRunning = false;
  }
}

async function review(
  core: SessionCore,
  call: ToolCall,
  input: Input,
  original: ToolResult,
): Promise<ToolResult> {
  if (!core.extensionRunner.has("tool_result")) return original;
  const event = {
    ...original,
    type: "tool_result" as const,
    toolCallId: call.id,
    toolName: call.name,
    input,
    isError: original.isError ?? false,
  };
  for await (const patch of core.extensionRunner.results(event)) {
    if (patch.content) event.structuredContent = undefined;
    for (const field of ["content", "details", "structuredContent", "isError", "usage"] as const) {
      if (patch[field] !== undefined) Object.assign(event, { [field]: patch[field] });
    }
  }
  return wellFormed(event);
}

/** Whatever an extension returns, the log and the provider must be able to take it. */
function wellFormed(raw: unknown): ToolResult {
  const {
    content = [],
    details,
    structuredContent,
    usage,
    isError,
    terminate,
  } = (isRecord(raw) ? raw : { content: raw }) as Partial<ToolResult>;
  if (!isContent(content))
    return failure("The tool returned content that is neither text nor images.");
  const result = { content: blocksOf(content), usage, isError: isError === true, terminate };
  try {
    JSON.stringify([details, structuredContent]);
    return { ...result, details, structuredContent };
  } catch {
    return result;
  }
}

function toMessage({ call, result, durationMs }: Outcome): ToolResultMessage {
  const { content, details, usage, isError = false } = result;
  return {
    role: "toolResult",
    toolCallId: call.id,
    toolName: call.name,
    content,
    details,
    usage,
    isError,
    durationMs,
    timestamp: Date.now(),
  };
}
