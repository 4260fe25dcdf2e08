import { randomUUID } from "node:crypto";
import { unlessAborted } from "../../support/abort.ts";
import type { HookEvent, Hooks } from "../hooks.ts";

/**
 * Tells extensions that a call is about to run. Returns what to call once it has ended. An abort
 * waits for neither.
 */
export async function announceRun(
  hooks: Hooks,
  event: HookEvent<"tool_run">,
): Promise<() => Promise<void>> {
  async function collect(): Promise<(() => Promise<void>)[]> {
    const afters = [];
    for await (const { after } of hooks.results(event)) {
      if (after) afters.push(after);
    }
    return afters;
  }

  async function patiently(work: Promise<unknown>): Promise<void> {
    await unlessAborted(work, event.signal).catch(() => {});
  }

  const collecting = event.signal.aborted ? Promise.resolve([]) : collect();
  await patiently(collecting);
  return () =>
    patiently(collecting.then((afters) => Promise.allSettled(afters.map(async (one) => one()))));
}

type OwnWork = Pick<HookEvent<"tool_run">, "toolName" | "input" | "effects" | "signal">;

/** Does an extension's own work as if a call did it, so that undo covers what it changes. */
export async function whileAnnounced<Result>(
  hooks: Hooks,
  facts: OwnWork,
  work: () => Result | Promise<Result>,
): Promise<Result> {
  const call = { type: "tool_run" as const, toolCallId: randomUUID(), isReadOnly: false };
  const finish = await announceRun(hooks, { ...call, ...facts });
  try {
    return await work();
  } finally {
    await finish();
  }
}
