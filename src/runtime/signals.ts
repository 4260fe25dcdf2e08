import { constants } from "node:os";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const SHUTDOWN_LIMIT_MS = 10_000;

/**
 * The first signal asks for an orderly end, with the exit code that a shell would report. A second
 * one, or a shutdown that hangs, ends the process at once. Returns a function that stops listening.
 */
export function onTermination(stop: (exitCode: number) => void): () => void {
  let isStopping = false;
  const handle = (signal: (typeof SIGNALS)[number]): void => {
    const code = 128 + constants.signals[signal];
    if (isStopping) process.exit(code);

    isStopping = true;
    setTimeout(() => process.exit(code), SHUTDOWN_LIMIT_MS).unref();
    stop(code);
  };

  for (const signal of SIGNALS) process.on(signal, handle);
  return () => {
    for (const signal of SIGNALS) process.off(signal, handle);
  };
}
