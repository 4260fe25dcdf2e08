/** A timer that is set for longer fires at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/**
 * Fires with `signal`, or once `ms` have passed, if that is above 0. `AbortSignal.timeout` will not
 * do: inside `AbortSignal.any`, Node 20 collects it as garbage and it never fires. `release` frees
 * the timer early.
 */
export function withDeadline(
  signal: AbortSignal | null | undefined,
  ms = 0,
): AbortSignal & { release(): void } {
  const deadline = new AbortController();
  const expire = (): void => deadline.abort(new Error("it took too long"));

  let timer: NodeJS.Timeout | undefined;
  if (ms > 0) timer = setTimeout(expire, Math.min(ms, LONGEST_TIMER_MS)).unref();

  const either = signal ? AbortSignal.any([signal, deadline.signal]) : deadline.signal;
  return Object.assign(either, { release: () => clearTimeout(timer) });
}

/** Settles as `work` does, unless the signal fires and `work` is still going `graceMs` later. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal, graceMs = 0): Promise<T> {
  return new Promise((resolve, reject) => {
    let timer: NodeJS.Timeout | undefined;
    const giveUp = (): void => {
      timer = setTimeout(() => reject(new Error("Aborted.")), graceMs);
    };

    if (signal.aborted) giveUp();
    else signal.addEventListener("abort", giveUp, { once: true });

    work.then(resolve, reject).finally(() => {
      clearTimeout(timer);
      signal.removeEventListener("abort", giveUp);
    });
  });
}
