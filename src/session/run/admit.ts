import type { ToolCall } from "../../protocol/messages.ts";
import type { ToolEffects, ToolResult } from "../../protocol/tool.ts";
import { unlessAborted } from "../../support/abort.ts";
import { errorText } from "../../support/errors.ts";
import { describeProblem, findProblems, isRecord } from "../../support/schema.ts";
import type { HookEvent, Hooks } from "../hooks.ts";
import type { Parts } from "../parts.ts";
import type { SessionTool, Toolbox } from "../toolbox.ts";
import { coerce } from "./coerce.ts";
import { repairedArguments, shapeOf, toolFor } from "./repair.ts";
import { failure, NOT_RUN_FOR_ABORT } from "./results.ts";

export type AdmissionParts = Parts<"cwd" | "hooks" | "toolbox" | "confinement">;

type Input = Record<string, unknown>;

/** A call by the model or, with a parent, by another tool. */
export interface Call extends ToolCall {
  parentToolCallId?: string;
  onUpdate?(partial: ToolResult): void;
}

export function namesOf({ id, name, parentToolCallId }: Call) {
  return { toolCallId: id, toolName: name, ...(parentToolCallId && { parentToolCallId }) };
}

/** A call that may run, with the arguments that it runs with. */
export interface Admitted {
  tool: SessionTool;
  input: Input;
  /** Tests for the files that the gate keeps from it. */
  hidden: ((file: string) => boolean)[];
  facts: Omit<HookEvent<"tool_run">, "type" | "input" | "signal">;
}

export type Admission = Admitted | { refusal: ToolResult };

/** Decides whether a call runs. Never rejects: a refusal tells the model why not. */
export async function admit(
  parts: AdmissionParts,
  call: Call,
  signal: AbortSignal,
): Promise<Admission> {
  try {
    signal.throwIfAborted();
    return await unlessAborted(examine(parts, call, signal), signal);
  } catch (error) {
    if (signal.aborted) return { refusal: failure(NOT_RUN_FOR_ABORT) };
    return { refusal: failure(`This call was not run. ${errorText(error)}`) };
  }
}

/** Extensions may change the arguments first. The gate then sees exactly what would run. */
async function examine(
  { cwd, hooks, toolbox, confinement }: AdmissionParts,
  call: Call,
  signal: AbortSignal,
): Promise<Admission> {
  const find = call.parentToolCallId ? callableTool : offeredTool;
  const tool = find(toolbox, call.name);
  let input = argumentsFor(tool, call);
  const use = {
    ...namesOf(call),
    toolName: tool.name,
    isReadOnly: tool.annotations?.readOnlyHint === true,
  };

  if (hooks.has("tool_call")) {
    const event = { ...use, type: "tool_call" as const, input: structuredClone(input) };
    const refusal = await findBlock(hooks, event);
    if (refusal) return { refusal };
    input = validate(tool, event.input, "An extension made its arguments invalid");
  }

  const effects = toolbox.effectsOf(tool, input, cwd);
  if (confinement.isOn) await confinement.check(tool, input);
  const hidden: Admitted["hidden"] = [];
  const facts = { ...use, isReadOnly: isReadOnlyCall(tool, effects), effects };
  const refusal = await findBlock(hooks, {
    ...facts,
    type: "tool_gate",
    signal,
    input: structuredClone(input),
    hide: (test) => void hidden.push(test),
    isSandboxed: confinement.covers(tool) || undefined,
  });
  return refusal ? { refusal } : { tool, input, hidden, facts };
}

/** What a call declares counts for more than what its tool says of itself. */
function isReadOnlyCall(tool: SessionTool, effects: ToolEffects | undefined): boolean {
  if (effects?.writes?.length || effects?.runs !== undefined) return false;
  return tool.annotations?.readOnlyHint === true || tool.actsThroughTools === true;
}

function offeredTool(toolbox: Toolbox, name: string): SessionTool {
  const tool = toolFor(toolbox, name);
  if (tool) return tool;

  const offered = toolbox.activeNames().join(", ") || "none";
  throw new Error(`There is no tool named "${name}". The tools are: ${offered}.`);
}

function callableTool(toolbox: Toolbox, name: string): SessionTool {
  const tool = toolbox.find(name);
  if (tool && toolbox.isCallable(tool)) return tool;
  throw new Error(`There is no tool named "${name}" that another tool may call.`);
}

/** Repaired and validated. Throws with words for the model. */
export function argumentsFor(tool: SessionTool, call: ToolCall): Input {
  if (call.argumentsError) {
    throw new Error(`${call.argumentsError} Send it again, in smaller parts if it was long.`);
  }

  return validate(tool, repairedArguments(tool, call), "Its arguments are invalid");
}

function validate(tool: SessionTool, args: unknown, verdict: string): Input {
  const input = coerce(tool.parameters, args);
  const problems = findProblems(tool.parameters, input);
  if (problems.length === 0 && isRecord(input)) return input;

  const lines = problems.map((problem) => `\n- ${describeProblem(problem)}`);
  const usage = `${tool.name} takes ${shapeOf(tool.parameters)}.`;
  throw new Error(`${verdict}:${lines.join("") || " not an object"}\n${usage}`);
}

async function findBlock(
  hooks: Hooks,
  event: HookEvent<"tool_call" | "tool_gate">,
): Promise<ToolResult | undefined> {
  for await (const { block, reason, terminate } of hooks.results(event)) {
    if (!block) continue;
    return { ...failure(String(reason || "An extension blocked this call.")), terminate };
  }
  return undefined;
}
