import fs from "node:fs";
import type { ToolContext } from "../protocol/tool.ts";
import { digest } from "../support/digest.ts";
import { realTarget } from "../support/files.ts";
import { isRecord } from "../support/schema.ts";

/** A larger file is known by its size and time. */
const HASHED_BYTES = 4 * 2 ** 20;

/**
 * A version of a file that the model has seen. It goes into the result's details, so it outlasts
 * a restart.
 */
export interface Sighting {
  file: string;
  stamp: string;
}

/** What the model knows of each file. */
export class SeenFiles {
  /** A file that has changed since this time counts as changed, even if it was never seen. */
  waryFrom = Number.POSITIVE_INFINITY;
  private readonly stamps = new Map<string, string>();

  /** `unsaved` is what the model saw, if that is not on disk yet. */
  note(file: string, unsaved?: Buffer): Sighting {
    const stamp = unsaved ? stampOfBytes(unsaved) : stampOf(file);
    const sighting = { file: realTarget(file), stamp };
    this.stamps.set(sighting.file, sighting.stamp);
    return sighting;
  }

  /** From now on only what the session's branch holds counts. */
  forget(): void {
    this.stamps.clear();
  }

  state(file: string, context: ToolContext | undefined): "unseen" | "current" | "changed" {
    if (!fs.existsSync(file)) return "unseen";

    const realFile = realTarget(file);
    const seenStamp = this.stamps.get(realFile) ?? loggedStamp(realFile, context);
    if (seenStamp === undefined) {
      return fs.statSync(file).ctimeMs >= this.waryFrom ? "changed" : "unseen";
    }
    return seenStamp === stampOf(file) ? "current" : "changed";
  }
}

function stampOf(file: string): string {
  const { size, mtimeMs } = fs.statSync(file);
  if (size > HASHED_BYTES) return `${size}:${mtimeMs}`;
  return stampOfBytes(fs.readFileSync(file));
}

function stampOfBytes(bytes: Buffer): string {
  return digest(bytes, 16);
}

/** The stamp of the file's last sighting on the session's branch. */
function loggedStamp(file: string, context: ToolContext | undefined): string | undefined {
  const branch = context?.sessionManager?.getBranch() ?? [];
  for (const entry of branch.toReversed()) {
    if (entry.type !== "message" || entry.message.role !== "toolResult") continue;

    const { details } = entry.message;
    if (!isRecord(details) || !isRecord(details.seen)) continue;
    if (details.seen.file === file) return String(details.seen.stamp);
  }
  return undefined;
}
