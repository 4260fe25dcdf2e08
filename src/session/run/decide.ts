import type { ResolvedSettings } from "../../config/settings.ts";
import type { Model } from "../../protocol/model.ts";
import type { Reply } from "./request.ts";
import { retryDelay } from "./retry.ts";

export interface Situation extends Reply {
  aborted: boolean;
  /** Tool results, or an extension, are waiting for the model's answer. */
  needsAnswer: boolean;
  hasQueued: boolean;
  retriesSoFar: number;
  retry: ResolvedSettings["retry"];
  /** The context is at its limit, as far as the token counts tell. */
  isFull: boolean;
  /** Compaction is on, has something to remove, and has not been tried for this request yet. */
  canRecover(): boolean;
  /** The model that takes over, if pink picked this one and the service no longer has it. */
  findStandIn(): Model | undefined;
}

export type Next =
  | { step: "continue" }
  | { step: "retry"; delayMs: number }
  | { step: "compact" }
  | { step: "switch"; model: Model }
  /** The request has failed for good, but a queued message still gets its turn. */
  | { step: "moveOn" }
  | { step: "settle"; error?: string };

const TOO_LARGE =
  "The conversation does not fit the model's context window. " +
  "Compact it, shorten the prompt, or choose a larger model.";
const CUT_OFF = "The answer was cut off at the model's output limit. Ask it to continue.";

/** What follows a turn. */
export function decide(now: Situation): Next {
  const { stopReason } = now.message;
  if (stopReason === "aborted") return { step: "settle" };
  if (stopReason === "error") return afterFailure(now);

  if (now.needsAnswer) return { step: "continue" };
  if (now.aborted) return { step: "settle" };
  if (stopReason === "length" && now.isFull && now.canRecover()) return { step: "compact" };
  if (now.hasQueued) return { step: "continue" };
  if (stopReason === "length") return { step: "settle", error: CUT_OFF };
  return { step: "settle" };
}

function afterFailure(now: Situation): Next {
  if (now.aborted) return { step: "settle" };

  const delayMs = retryDelay(now.failure, now.retriesSoFar, now.retry);
  if (delayMs !== undefined) return { step: "retry", delayMs };

  const { errorMessage = "The request failed." } = now.message;
  if (now.failure?.kind === "overflow") {
    if (now.canRecover()) return { step: "compact" };
    return { step: "settle", error: `${errorMessage}\n${TOO_LARGE}` };
  }

  const standIn = now.findStandIn();
  if (standIn) return { step: "switch", model: standIn };

  if (now.hasQueued) return { step: "moveOn" };
  return { step: "settle", error: errorMessage };
}
