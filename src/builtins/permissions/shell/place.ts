import fs from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import picomatch from "picomatch";
import { type Arg, literal } from "./words.ts";

/** Where a command runs. After `cd a || cd b` there is more than one candidate. */
export interface Place {
  folders: string[];
  /** It may also be somewhere else, as after `cd "$dir"`. */
  isLost: boolean;
}

const MOST_FOLDERS = 16;
const MOST_MATCHES = 10_000;

export const HOME = literal(homedir());

export function either(...places: Place[]): Place {
  const folders = [...new Set(places.flatMap((place) => place.folders))];
  const isLost = folders.length > MOST_FOLDERS || places.some((place) => place.isLost);
  return { folders: folders.slice(0, MOST_FOLDERS), isLost };
}

/** Where `cd target` leads. */
export function enter(place: Place, target: Arg): Place {
  const { files, isKnown } = locate(target, place);
  const entered = { folders: files, isLost: !isKnown };
  return isKnown ? either(entered) : either(place, entered);
}

export function isFolder(file: string): boolean {
  return fs.existsSync(`${file}/`);
}

/** The absolute paths that a word may name, and whether it can name no other. */
export function locate(arg: Arg, place: Place): { files: string[]; isKnown: boolean } {
  const files = arg.guesses.flatMap((guess) =>
    place.folders.flatMap((folder) => {
      const file = path.resolve(folder, guess);
      const matches = arg.kind === "literal" ? [] : expand(folder, guess);
      return matches.length > 0 ? matches : [file];
    }),
  );

  const isAnchored = !place.isLost || arg.guesses.every((guess) => path.isAbsolute(guess));
  const isKnown = arg.kind !== "unknown" && isAnchored && files.length < MOST_MATCHES;
  return { files: [...new Set(files)], isKnown };
}

/** The files that a glob matches now, as the shell would find them. */
function expand(folder: string, glob: string): string[] {
  let found = [path.isAbsolute(glob) ? "/" : folder];
  for (const segment of glob.split("/")) {
    if (!/[*?[]/.test(segment)) {
      found = found.map((parent) => path.join(parent, segment));
      continue;
    }

    const fits = picomatch(segment, { nonegate: true, posix: true });
    const matchesIn = (parent: string): string[] =>
      entriesOf(parent).flatMap(({ name }) => (fits(name) ? path.join(parent, name) : []));
    found = found.flatMap(matchesIn).slice(0, MOST_MATCHES);
  }
  return found;
}

/** None for what is no folder, or cannot be read: the command would find none either. */
export function entriesOf(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
