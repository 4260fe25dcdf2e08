import { unlessAborted } from "../../../support/abort.ts";

const USUAL_SLOTS = 2;

// Memory is the process's, so all of its sessions share these.
let taken = 0;
const waiting: (() => void)[] = [];

/** Waits, in order of arrival, until another script may run. Returns the way to give that up. */
export async function takeSlot(signal: AbortSignal): Promise<() => void> {
  const slots = Math.max(1, Number(process.env.PI_CODEMODE_MAX_WORKERS) || USUAL_SLOTS);
  if (taken < slots) {
    taken++;
    return release;
  }

  const turn = new Promise<void>((resolve) => waiting.push(resolve));
  try {
    await unlessAborted(turn, signal);
    return release;
  } catch (error) {
    void turn.then(release);
    throw error;
  }
}

function release(): void {
  const next = waiting.shift();
  if (next) next();
  else taken--;
}
