import fs from "node:fs";
import path from "node:path";
import { readTextFile } from "../../../support/files.ts";
import { isRecord, parseJson } from "../../../support/schema.ts";
import { statOf } from "./names.ts";
import type { Content } from "./packs.ts";
import type { Version } from "./versions.ts";

const LONGEST_STEP_MS = 24 * 60 * 60 * 1000;

export interface Change {
  /** An absolute path. */
  file: string;
  before?: Version;
  after?: Version;
  /** Its new content is older than the step, and was at no place that undo covers. */
  isBroughtIn?: boolean;
  /** Its new content was at this covered place before. */
  source?: string;
  /** The new file's stamp, if it was brought in or a tool created it by name. */
  stamp?: string;
}

/** A change to something of which there is no copy. A folder's path ends in a slash. */
export interface Uncovered {
  file: string;
  /** Its stamps before and after. One is missing if it was made or lost. */
  was?: string;
  now?: string;
}

/** One tool call, or the time between two while a background job ran. */
export interface Step {
  id: string;
  /** `exact` names its files in advance. Of the others, only the time is known. */
  kind: "exact" | "command" | "background";
  session: string;
  pid: number;
  start: number;
  /** Missing while the step runs, and for good if pink was killed in it. */
  end?: number;
  command?: string;
  /** A background job was running when the command began. */
  isBesideJob?: boolean;
  /** For a step without an end: the project as it was at the start. */
  picture?: Content;
  changes: Change[];
  uncovered?: Uncovered[];
  /** What git's reflogs gained. */
  commits?: string[];
  /** Why the step's changes are not known. */
  failure?: string;
}

/** The ids of this process's steps that have begun and not yet ended. */
export const runningSteps = new Set<string>();

/** For a step without an end. */
export function isRunning({ id, pid }: Step): boolean {
  if (pid === process.pid) return runningSteps.has(id);
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** The steps of a project, in one file for each prompt. A later line replaces one with its id. */
export class Journal {
  constructor(readonly directory: string) {}

  keys(): string[] {
    return fs.existsSync(this.directory) ? fs.readdirSync(this.directory) : [];
  }

  fileOf(key: string): string {
    return path.join(this.directory, key);
  }

  /** A line starts with its line end, so that one that was cut short cannot spoil the next. */
  add(key: string, step: Step): void {
    fs.mkdirSync(this.directory, { recursive: true, mode: 0o700 });
    fs.appendFileSync(this.fileOf(key), `\n${JSON.stringify(step)}`, { mode: 0o600 });
  }

  read(key: string): Step[] {
    const steps = new Map<unknown, Step>();
    for (const line of readTextFile(this.fileOf(key))?.split("\n") ?? []) {
      const step = line ? parseJson(line) : undefined;
      if (isRecord(step)) steps.set(step.id, step as unknown as Step);
    }
    return [...steps.values()];
  }

  /** Every session's steps that were not over at a time. */
  since(time: number): Step[] {
    // A step that is still running has written nothing since its start.
    const mayMatter = (key: string): boolean =>
      (statOf(this.fileOf(key))?.mtimeMs ?? 0) > time - LONGEST_STEP_MS;
    const steps = this.keys()
      .filter(mayMatter)
      .flatMap((key) => this.read(key));
    return steps.filter(({ end = Number.POSITIVE_INFINITY }) => end >= time);
  }
}
