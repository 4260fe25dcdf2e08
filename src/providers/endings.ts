import { Refusal } from "./adapter.ts";

/** How a reply ended: whole, at a limit, or with a failure. */
export type Ending = "stop" | "length" | Error;

const WHOLE = new Set([
  "stop",
  "stop_sequence",
  "end",
  "end_turn",
  "eos",
  "eos_token",
  "complete",
  "completed",
  "tool_call",
  "tool_calls",
  "tool_use",
  "function_call",
]);
const AT_LIMIT = /length$|^max_(output_)?tokens$|context_window/;
/** The service stumbled, and another try may well succeed. */
const MISHAP = /error|abort|cancel|timeout|overload|resource|malformed|pause/;

/**
 * What a finish reason means, in any API. One that we do not know is a failure, as the reply may be
 * only a part of the answer.
 */
export function endingOf(reason: string, explanation?: string | null): Ending {
  const name = reason.toLowerCase();
  if (WHOLE.has(name)) return "stop";
  if (AT_LIMIT.test(name)) return "length";

  const cause = explanation ? `${reason}: ${explanation.replace(/\.$/, "")}` : reason;
  return MISHAP.test(name) ? new Error(cause) : new Refusal(cause);
}
