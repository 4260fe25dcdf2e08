import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { readTextFile, writeScratchFile } from "../../../support/files.ts";
import type { Display } from "./display.ts";

const PRACTICALLY_NEVER_MS = 2 ** 30;
const STOPS_WITHIN_MS = 200;

/** Lets another program have the terminal until `work` is over. */
async function handOver<Result>(display: Display, work: () => Promise<Result>): Promise<Result> {
  display.terminal.stop();
  // With the keyboard let go, nothing else may be keeping this process alive.
  const keepAlive = setInterval(() => {}, PRACTICALLY_NEVER_MS);
  try {
    return await work();
  } finally {
    clearInterval(keepAlive);
    display.start();
  }
}

async function stopUntilResumed(): Promise<void> {
  const resumed = once(process, "SIGCONT");
  process.kill(0, "SIGTSTP");

  // The signal does nothing where no shell could bring us back, and then no SIGCONT comes either.
  const ignored = new Promise((resolve) => setTimeout(resolve, STOPS_WITHIN_MS));
  await Promise.race([resumed, ignored]);
}

export function suspend(display: Display): Promise<void> {
  return handOver(display, stopUntilResumed);
}

async function runEditor(command: string, file: string): Promise<void> {
  const editor = spawn("sh", ["-c", `${command} "$1"`, "sh", file], { stdio: "inherit" });
  const [code] = await once(editor, "exit");
  if (code === 0) return;
  throw new Error(
    `${command} ended with status ${code}, so the draft is as it was. $EDITOR chooses the editor.`,
  );
}

/** The text as the user left it in their own editor. */
export async function editElsewhere(
  display: Display,
  text: string,
  configured: string | undefined,
): Promise<string> {
  const command = configured || process.env.VISUAL || process.env.EDITOR || "vi";
  const file = writeScratchFile("prompt.md", text);
  try {
    await handOver(display, () => runEditor(command, file));
    return readTextFile(file)?.replace(/\r?\n$/, "") ?? text;
  } finally {
    fs.rmSync(path.dirname(file), { recursive: true, force: true });
  }
}
