import type fs from "node:fs";
import path from "node:path";
import { resolvePath } from "../../../support/paths.ts";
import type { Uncovered } from "../store/journal.ts";
import { isInside } from "../store/names.ts";
import { stampOf } from "../store/versions.ts";
import type { Entry, Folder } from "./picture.ts";
import { lookAt } from "./scan.ts";

const WORD = /"([^"\n]+)"|'([^'\n]+)'|((?:\\.|[^\s"'`;|&<>()=])+)/g;
const SYSTEM_FILES = /^\/(dev|proc|sys)\//;
const MOST_WORDS = 200;

interface Command {
  command: string;
  cwd: string;
  ignored: string | undefined;
}

/**
 * The paths in a command's text that no picture shows: outside the project, or deep in an ignored
 * folder. Watching those is the only way to learn that the command changed or removed them.
 */
export class Mentions {
  private readonly found = new Map<string, fs.Stats | undefined>();

  constructor({ command, cwd, ignored }: Command, root: string, picture: Folder) {
    for (const word of wordsOf(command)) {
      const file = resolvePath(cwd, word.replace(/^\$\{?HOME\}?(?=\/)/, "~"));
      if (SYSTEM_FILES.test(file) || isPictured(file, root, picture)) continue;
      if (ignored && isInside(file, ignored)) continue;
      this.found.set(file, lookAt(file));
    }
  }

  changes(): Uncovered[] {
    const changes: Uncovered[] = [];
    for (const [file, before] of this.found) {
      const after = lookAt(file);
      // A folder such as /tmp changes all the time, for reasons of its own.
      if (before?.isDirectory() && after?.isDirectory()) continue;

      const change = { file, was: before && stampOf(before), now: after && stampOf(after) };
      if (change.was !== change.now) changes.push(change);
    }
    return changes;
  }
}

/** Whether a command spells out a file's name, or ends a path with one of its folders. */
export function namedBy(command: string, root: string): (file: string) => boolean {
  const words = wordsOf(command);
  const names = new Set(words.flatMap((word) => word.split("/")));
  const lastNames = new Set(words.map((word) => path.basename(word)));

  return (file) => {
    const folders = path.relative(root, path.dirname(file)).split("/");
    return names.has(path.basename(file)) || folders.some((one) => one && lastNames.has(one));
  };
}

function wordsOf(command: string): string[] {
  const words = new Set<string>();
  for (const [, doubleQuoted, quoted, bare = ""] of command.matchAll(WORD)) {
    words.add(doubleQuoted ?? quoted ?? bare.replace(/\\(.)/g, "$1"));
    if (words.size === MOST_WORDS) break;
  }
  return [...words];
}

/** Whether a picture has an entry for the path, or would if something were there. */
function isPictured(file: string, root: string, picture: Folder): boolean {
  if (file === root) return true;
  if (!isInside(file, root)) return false;

  let entry: Entry | undefined = picture;
  for (const name of file.slice(root.length + 1).split("/")) {
    if (entry?.kind !== "folder") return entry?.kind !== "other" || entry.why !== "ignored";
    entry = entry.entries.get(name);
  }
  return true;
}
