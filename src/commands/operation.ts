import type { Static, TObject } from "typebox";
import * as Type from "typebox/type";
import { type Dialogs, NO_DIALOGS } from "../protocol/ui.ts";
import type { AgentSession } from "../session/agent-session.ts";
import type { InputSource } from "../session/hooks.ts";
import type { AgentSessionRuntime } from "../session/host.ts";
import { describeProblem, findProblems } from "../support/schema.ts";

/** Who is asking. */
export interface Caller {
  source?: InputSource;
  /** The id of the RPC command. */
  id?: string;
  signal?: AbortSignal;
}

export interface OperationScope extends Caller {
  host: AgentSessionRuntime;
  session: AgentSession;
  dialogs: Dialogs;
}

/** One thing that a user can ask for, whether by RPC or by a slash command. */
export interface Operation<Input extends TObject = TObject, Data = unknown> {
  input: Input;
  /** `idle` refuses while the agent is working. By default an operation may run at any time. */
  when?: "idle";
  run(input: Static<Input>, scope: OperationScope): Data | Promise<Data>;
}

export function operation<Input extends TObject, Data>(
  input: Input,
  run: Operation<Input, Data>["run"],
  when?: "idle",
): Operation<Input, Data> {
  return { input, run, when };
}

/** Checks the input and the moment, then runs the operation. One that is refused changes nothing. */
export async function perform(
  host: AgentSessionRuntime,
  name: string,
  wanted: Operation,
  input: object,
  caller: Caller = {},
): Promise<unknown> {
  const problems = findProblems(wanted.input, input);
  if (problems.length > 0)
    throw new Error(`Invalid ${name} command. ${problems.map(describeProblem).join("; ")}`);
  const session = await host.settledSession();
  if (wanted.when === "idle" && !session.isIdle)
    throw new Error("The agent is working. Wait until it has finished, or abort first.");
  return wanted.run(input as Static<TObject>, {
    ...caller,
    host,
    session,
    dialogs: session.bindings.uiContext ?? NO_DIALOGS,
  });
}

export const NOTHING = Type.Object({});
export const Text = Type.String({ minLength: 1 });
