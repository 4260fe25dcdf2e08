import { setTimeout as sleep } from "node:timers/promises";
import type { ResolvedSettings } from "../../config/settings.ts";
import type { Failure } from "../../protocol/model.ts";
import { LONGEST_TIMER_MS } from "../../support/abort.ts";
import type { SessionCore } from "../core.ts";

/** How long to wait before one more try, or `undefined` when there should be none. */
export function retryDelay(
  failure: Failure | undefined,
  attemptsSoFar: number,
  settings: ResolvedSettings["retry"],
): number | undefined {
  if (failure?.kind !== "transient" || !settings.enabled || attemptsSoFar >= settings.maxRetries)
    return undefined;
  const asked = failure.retryAfterMs ?? 0;
  if (asked > (settings.provider.maxRetryDelayMs || LONGEST_TIMER_MS)) return undefined;
  return Math.max(
    asked,
    Math.min(settings.baseDelayMs * 2 ** attemptsSoFar, settings.maxAgentDelayMs, LONGEST_TIMER_MS),
  );
}

/** Announces the wait once it can be cancelled. Returns false when it was. */
export async function waitToRetry(
  core: SessionCore,
  delayMs: number,
  signal: AbortSignal,
  announce: () => void,
): Promise<boolean> {
  core.retryWait = new AbortController();
  const waited = sleep(delayMs, true, {
    signal: AbortSignal.any([signal, core.retryWait.signal]),
  }).catch(() => false);
  announce();
  return waited.finally(() => {
    core.retryWait = undefined;
  });
}
