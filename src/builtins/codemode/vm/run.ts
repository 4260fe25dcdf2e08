import path from "node:path";
import { Worker } from "node:worker_threads";
import { withDeadline } from "../../../support/abort.ts";
import { errorText } from "../../../support/errors.ts";
import { getPackageDir } from "../../../support/paths.ts";
import type { Ending, FromScript, OutputKind, Reply, Start } from "./protocol.ts";
import { takeSlot } from "./slots.ts";

const WORKER = "dist/on-demand/codemode/worker.mjs";
const SLOT_WAIT_MS = 60_000;
const WATCH_MS = 200;
/** Enough that QuickJS reaches its own limit first, and throws an error that a script can catch. */
const STACK_MEGABYTES = 32;

/** The session's side of a script. */
export interface ScriptHost {
  output(kind: OutputKind, text: string): void;
  answer(method: string, args: unknown[]): Promise<unknown>;
}

const STOPPED: Ending = { error: "It was stopped." };

/** Runs a script in a thread of its own, which can be ended whatever the script is doing. */
export async function runScript(
  start: Start,
  host: ScriptHost,
  signal: AbortSignal,
): Promise<Ending> {
  const patience = withDeadline(signal, SLOT_WAIT_MS);
  const release = await takeSlot(patience).catch(() => undefined);
  patience.release();
  if (!release) return { error: "It did not run, as other sessions' scripts were running." };

  let worker: Worker | undefined;
  try {
    if (signal.aborted) return STOPPED;
    worker = new Worker(path.join(getPackageDir(), WORKER), {
      workerData: start,
      env: {},
      execArgv: [],
      resourceLimits: { stackSizeMb: STACK_MEGABYTES },
    });
    return await follow(worker, start, host, signal);
  } finally {
    await worker?.terminate();
    release();
  }
}

function follow(
  worker: Worker,
  { limits }: Start,
  host: ScriptHost,
  signal: AbortSignal,
): Promise<Ending> {
  return new Promise((resolve) => {
    const stop = (): void => end(STOPPED);
    const watch = setInterval(() => {
      if (worker.performance.eventLoopUtilization().active <= limits.computeMs) return;
      end({
        error: `It computed for over ${limits.computeMs / 1000} s. Look for an endless loop.`,
      });
    }, WATCH_MS);

    function end(ending: Ending): void {
      clearInterval(watch);
      signal.removeEventListener("abort", stop);
      worker.off("message", hear);
      resolve(ending);
    }

    function hear(message: FromScript): void {
      if (message.type === "output") host.output(message.kind, message.text);
      else if (message.type === "end") end(message);
      else void replyTo(message, host).then((reply) => worker.postMessage(reply));
    }

    signal.addEventListener("abort", stop);
    worker.on("message", hear);
    worker.on("error", (error) => end({ error: `The interpreter failed: ${errorText(error)}` }));
  });
}

async function replyTo(
  { id, method, args }: Extract<FromScript, { type: "request" }>,
  host: ScriptHost,
): Promise<Reply> {
  try {
    return { id, value: await host.answer(method, JSON.parse(args)) };
  } catch (error) {
    return { id, error: errorText(error) };
  }
}
