import { onTestFinished } from "vitest";

const openers = new Set();

/** Lets all waiting work go on, so that a session can end. */
export function openGates() {
  for (const open of openers) open();
  openers.clear();
}

/** A point where work waits. `pass()` makes `reached` resolve, and resolves after `open()`. */
export function gate() {
  let arrive;
  let open;
  const reached = new Promise((resolve) => {
    arrive = resolve;
  });
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  openers.add(open);
  onTestFinished(openGates);

  function pass() {
    arrive();
    return opened;
  }
  return { reached, open, pass };
}
