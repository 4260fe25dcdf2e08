import fs from "node:fs";
import path from "node:path";
import { digest } from "../../../support/digest.ts";
import { readTextFile, writeFileAtomic } from "../../../support/files.ts";
import { parseJson } from "../../../support/schema.ts";

const KEPT = 500;
const LONGEST = 20_000;
const PRIVATE_FILE = 0o600;
const PRIVATE_FOLDER = 0o700;

/** The prompts typed in one project, a JSON string a line. Several processes may add at once. */
export class PromptHistory {
  private readonly file: string;

  constructor(agentDir: string, cwd: string) {
    this.file = path.join(agentDir, "pink", "history", `${digest(cwd, 16)}.jsonl`);
  }

  /** Oldest first. */
  read(): string[] {
    try {
      const lines = readTextFile(this.file)?.split("\n") ?? [];
      const latest = lines.slice(-KEPT);
      if (lines.length > 2 * KEPT) writeFileAtomic(this.file, latest.join("\n"), PRIVATE_FILE);
      return latest.map(parseJson).filter((text) => typeof text === "string");
    } catch {
      return [];
    }
  }

  add(text: string): void {
    if (text.length > LONGEST) return;
    try {
      fs.mkdirSync(path.dirname(this.file), { recursive: true, mode: PRIVATE_FOLDER });
      fs.appendFileSync(this.file, `${JSON.stringify(text)}\n`, { mode: PRIVATE_FILE });
    } catch {
      // The session holds the prompt too, and says so itself when the disk is full.
    }
  }
}
