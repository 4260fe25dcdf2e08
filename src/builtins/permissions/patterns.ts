import fs from "node:fs";
import path from "node:path";
import picomatch from "picomatch";
import { realTarget } from "../../support/files.ts";
import { resolvePath } from "../../support/paths.ts";
import { matchesWildcard } from "../../support/text.ts";
import type { Roots } from "./call.ts";
import type { Skips } from "./shell/operands.ts";
import { entriesOf } from "./shell/place.ts";
import { resembles } from "./shell/resemblance.ts";
import type { Step } from "./shell/script.ts";
import { textOf } from "./shell/words.ts";
import { asTyped } from "./syntax.ts";

/** `loosely` is for deny and ask rules, which should also catch a thing in disguise. */
export type Matcher = (pattern: string, loosely: boolean) => boolean;

/** A folder with more entries than this is taken to hold a match. */
const MOST_ENTRIES = 200_000;

export function commandMatcher(step: Step): Matcher {
  const words = step.words.map(({ text }) => text);
  const [program = "", ...args] = words;

  return (typed, loosely) => {
    const pattern = asTyped(typed).replace(/:\*$/, " *");
    const unquoted = pattern.replace(/(["'])(.*?)\1/g, "$2");
    const fits = (command: string): boolean =>
      [pattern, unquoted].some((one) => matchesWildcard(one, command) || one === `${command} *`);
    if (fits(words.join(" "))) return true;
    if (loosely)
      return fits([path.basename(program), ...args].join(" ")) || resembles(unquoted, words);

    // `find * -exec wc *` allows the `wc` that it spells out, and `find *` allows none.
    const isSpeltOut = unquoted.split(" ").slice(1).includes(program);
    return isSpeltOut && wrappersOf(step).some((wrapper) => fits(textOf(wrapper.words)));
  };
}

function wrappersOf({ wrapper }: Step): Step[] {
  return wrapper ? [wrapper, ...wrappersOf(wrapper)] : [];
}

/** A path pattern, made ready to try on many files. */
export interface PathTest {
  /** Everything that it matches lies in one of these. A bare name has none. */
  bases: string[];
  /** Takes an absolute path, and follows no link. */
  fits(file: string): boolean;
}

export function pathTest(typed: string, roots: Roots, loosely: boolean): PathTest {
  const pattern = typed.replace(/^(["'])(.*)\1$/, "$2").replace(/^\$\{?HOME\}?(?=\/|$)/, "~");
  const spellings = loosely ? otherSpellings(pattern) : [pattern];
  const tests = [...new Set(spellings)].flatMap((spelling) =>
    (loosely ? roots : [roots[0]]).map((root) => testUnder(spelling, root, loosely)),
  );
  return {
    bases: tests.flatMap(({ bases }) => bases),
    fits: (file) => tests.some(({ fits }) => fits(file)),
  };
}

/** An accent may be stored joined to its letter, or after it. */
function otherSpellings(pattern: string): string[] {
  const typed = [pattern, asTyped(pattern), ...fromProject(pattern)];
  return typed.flatMap((one) => [one, one.normalize("NFC"), one.normalize("NFD")]);
}

/** In a .gitignore, `/config` means the project's. So it does here, if the system has no such folder. */
function fromProject(pattern: string): string[] {
  const [top] = /^\/[^/*]+/.exec(pattern) ?? [];
  return top && !fs.existsSync(top) ? [`.${pattern}`] : [];
}

function testUnder(pattern: string, root: string, loosely: boolean): PathTest {
  const isName = isBareName(pattern);
  const { base, glob } = picomatch.scan(isName ? `**/${pattern.replace(/\/$/, "")}` : pattern);
  const folder = resolvePath(root, base);
  const bases = [...new Set(loosely ? [realPath(folder), folder] : [realPath(folder)])];
  const fitsGlob = glob ? picomatch([glob, `${glob}/**`], { dot: true }) : () => true;

  function fits(file: string): boolean {
    const holders = bases.filter((one) => isInside(file, one));
    if (holders.length > 0) return holders.some((one) => fitsGlob(path.relative(one, file) || "."));
    // A bare name is refused anywhere, but allowed only inside the project.
    return isName && loosely && fitsGlob(path.relative(path.parse(file).root, file));
  }
  return { bases: isName ? [] : bases, fits };
}

/** `files` are absolute. A rule stops them if it matches one, and allows them if it matches all. */
export function pathMatcher(files: string[], roots: Roots): Matcher {
  let realFiles: string[] | undefined;

  return (pattern, loosely) => {
    realFiles ??= files.map(realPath);
    const { fits } = pathTest(pattern, roots, loosely);
    if (loosely) return realFiles.some(fits) || files.some(fits);
    return realFiles.length > 0 && realFiles.every(fits);
  };
}

/** Matches folders by what is in them, for a command that searches or removes them whole. */
export function contentMatcher(folders: string[], roots: Roots, skips: Skips): Matcher {
  return (pattern) => {
    const { bases, fits } = pathTest(pattern, roots, true);
    const mayHoldMatch = (folder: string): boolean =>
      bases.length === 0 || bases.some((base) => isInside(base, folder) || isInside(folder, base));

    const pending = folders.map(realPath).filter(mayHoldMatch);
    let count = 0;
    for (const folder of pending) {
      for (const entry of entriesOf(folder)) {
        if (skips(entry.name, entry.isDirectory())) continue;

        const file = path.join(folder, entry.name);
        if (++count > MOST_ENTRIES || (!entry.isDirectory() && fits(file))) return true;
        if (entry.isDirectory() && mayHoldMatch(file)) pending.push(file);
      }
    }
    return false;
  };
}

/** A word of a command may be no usable path at all: too long, say, or below a file. */
export function realPath(file: string): string {
  try {
    return realTarget(file);
  } catch {
    return file;
  }
}

function isBareName(pattern: string): boolean {
  const namesFolder = /^~|\/./.test(pattern);
  const isDots = /^\.\.?\/?$/.test(pattern);
  return !namesFolder && !isDots;
}

/** Both paths are absolute and normalised. */
export function isInside(file: string, folder: string): boolean {
  return file === folder || file.startsWith(folder.endsWith(path.sep) ? folder : folder + path.sep);
}
