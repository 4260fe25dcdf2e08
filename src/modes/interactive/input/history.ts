import fs from "node:fs";
import path from "node:path";
import { digest } from "../../../support/digest.ts";
import { readTextFile, writeFileAtomic } from "../../../support/files.ts";
import { parseJson } from "../../../support/schema.ts";

const KEPT = 500;
const LONGEST = 20_000;

/** The prompts typed in one project, a JSON string a line. Several processes may add to it at once. */
export class PromptHistory {
  private readonly file: string;

  constructor(agentDir: string, cwd: string) {
    this.file = path.join(agentDir, "pink", "history", `${digest(cwd, 16)}.jsonl`);
  }

  /** Oldest first. */
  read(): string[] {
    try {
      const lines = readTextFile(this.file)?.split("\n") ?? [];
      if (lines.length > 2 * KEPT) writeFileAtomic(this.file, lines.slice(-KEPT).join("\n"), 0o600);
      return lines
        .slice(-KEPT)
        .map(parseJson)
        .filter((text) => typeof text === "string");
    } catch {
      return [];
    }
  }

  add(text: string): void {
    try {
      fs.mkdirSync(path.dirname(this.file), { recursive: true, mode: 0o700 });
      if (text.length <= LONGEST)
        fs.appendFileSync(this.file, `${JSON.stringify(text)}\n`, { mode: 0o600 });
    } catch {
      // The session holds the prompt too, and says so itself when the disk is full.
    }
  }
}
