import type { Static, TObject } from "typebox";
import * as Type from "typebox/type";
import type { Dialogs } from "../protocol/ui.ts";
import type { AgentSession } from "../session/agent-session.ts";
import type { InputSource } from "../session/hooks.ts";
import type { AgentSessionRuntime } from "../session/host.ts";

/** Who is asking. */
export interface Caller {
  /** The id of the RPC command. */
  id?: string;
  signal?: AbortSignal;
  /** Gets the result of an operation whose work goes on, ahead of that work's first event. */
  onAccepted?(data: unknown): void;
}

export interface OperationScope extends Caller {
  source?: InputSource;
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

export const NOTHING = Type.Object({});
export const Text = Type.String({ minLength: 1 });
