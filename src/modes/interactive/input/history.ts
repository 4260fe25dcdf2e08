import fs from "node:fs";
import path from "node:path";
import { digest } from "../../../support/digest.ts";
import { readTextFile, writeFileAtomic } from "../../../support/files.ts";
import { parseJson } from "../../../support/schema.ts";

const KEPT = 500;
const LONGEST = 20_000;
const PRIVATE_FILE = 0o600;
const PRIVATE_FOLDER = 0o700;

/** Where in a prompt a folded paste lies. */
type Span = [start: number, end: number];

interface Earlier {
  /** Oldest first. */
  prompts: string[];
  pastes: string[];
}

function earlierOf(records: unknown[]): Earlier {
  const earlier: Earlier = { prompts: [], pastes: [] };
  for (const record of records) {
    if (typeof record === "string") earlier.prompts.push(record);
    if (!Array.isArray(record)) continue;

    const paste = earlier.prompts.at(-1)?.slice(...(record as Span));
    if (paste) earlier.pastes.push(paste);
  }
  return earlier;
}

/**
 * The prompts typed in one project, a JSON string a line. After a prompt comes a line with the span
 * of each paste that was folded in it. Several processes may add at once.
 */
export class PromptHistory {
  private readonly file: string;

  constructor(agentDir: string, cwd: string) {
    this.file = path.join(agentDir, "pink", "history", `${digest(cwd, 16)}.jsonl`);
  }

  read(): Earlier {
    try {
      const lines = readTextFile(this.file)?.split("\n") ?? [];
      const latest = lines.slice(-KEPT);
      if (lines.length > 2 * KEPT) writeFileAtomic(this.file, latest.join("\n"), PRIVATE_FILE);
      return earlierOf(latest.map(parseJson));
    } catch {
      return earlierOf([]);
    }
  }

  add(text: string, pastes: Iterable<string>): void {
    if (text.length > LONGEST) return;

    const records: (string | Span)[] = [text];
    for (const paste of pastes) {
      const start = text.indexOf(paste);
      if (start >= 0) records.push([start, start + paste.length]);
    }

    const lines = records.map((record) => `${JSON.stringify(record)}\n`);
    try {
      fs.mkdirSync(path.dirname(this.file), { recursive: true, mode: PRIVATE_FOLDER });
      fs.appendFileSync(this.file, lines.join(""), { mode: PRIVATE_FILE });
    } catch {
      // The session holds the prompt too, and says so itself when the disk is full.
    }
  }
}
