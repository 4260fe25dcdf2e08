import type { ResolvedSettings } from "../../config/settings.ts";
import type { Failure } from "../../protocol/model.ts";
import { LONGEST_TIMER_MS } from "../../support/abort.ts";

/** pi retries in its providers too, even with `enabled` off. pink's one loop makes both kinds. */
export function mostRetries({ enabled, maxRetries, provider }: ResolvedSettings["retry"]): number {
  return (enabled ? maxRetries : 0) + (provider.maxRetries ?? 0);
}

/** How long to wait before one more try, or `undefined` when there should be none. */
export function retryDelay(
  failure: Failure | undefined,
  attemptsSoFar: number,
  settings: ResolvedSettings["retry"],
): number | undefined {
  if (failure?.kind !== "transient") return undefined;
  if (attemptsSoFar >= mostRetries(settings)) return undefined;

  const asked = failure.retryAfterMs ?? 0;
  if (asked > (settings.provider.maxRetryDelayMs || LONGEST_TIMER_MS)) return undefined;

  const backOff = settings.baseDelayMs * 2 ** attemptsSoFar;
  return Math.max(asked, Math.min(backOff, settings.maxAgentDelayMs, LONGEST_TIMER_MS));
}
