import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { readTextFile, writeScratchFile } from "../../../support/files.ts";
import type { Display } from "./display.ts";

/** Lets another program have the terminal until `work` is over. */
async function handOver<Result>(display: Display, work: () => Promise<Result>): Promise<Result> {
  display.terminal.stop();
  // With the keyboard let go, nothing else may be keeping this process alive.
  const alive = setInterval(() => {}, 2 ** 30);
  try {
    return await work();
  } finally {
    clearInterval(alive);
    display.start();
  }
}

export async function suspend(display: Display): Promise<void> {
  await handOver(display, async () => {
    const resumed = once(process, "SIGCONT");
    process.kill(0, "SIGTSTP");
    // The signal does nothing where no shell could bring us back, and then no SIGCONT comes either.
    await Promise.race([resumed, new Promise((resolve) => setTimeout(resolve, 200))]);
  });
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
    const [code] = await handOver(display, () =>
      once(spawn("sh", ["-c", `${command} "$1"`, "sh", file], { stdio: "inherit" }), "exit"),
    );
    if (code !== 0)
      throw new Error(
        `${command} ended with status ${code}, so the draft is as it was. $EDITOR chooses the editor.`,
      );
    return readTextFile(file)?.replace(/\r?\n$/, "") ?? text;
  } finally {
    fs.rmSync(path.dirname(file), { recursive: true, force: true });
  }
}
