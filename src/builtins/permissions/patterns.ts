import path from "node:path";
import picomatch from "picomatch";
import { realTarget } from "../../support/files.ts";
import { resolvePath } from "../../support/paths.ts";
import { matchesWildcard } from "../../support/text.ts";

/** `loosely` is for deny and ask rules, which should also catch a thing in disguise. */
export type Matcher = (pattern: string, loosely: boolean) => boolean;

/** The first form is the command as written, and the others are what it may stand for. */
export function commandMatcher(forms: string[]): Matcher {
  return (typed, loosely) => {
    const pattern = typed.replace(/:\*$/, " *");
    const candidates = loosely ? forms : forms.slice(0, 1);
    return candidates.some((form) => matchesWildcard(pattern, form) || pattern === `${form} *`);
  };
}

/** `file` is absolute, and patterns are relative to `cwd`. */
export function pathMatcher(file: string, cwd: string): Matcher {
  const realFile = realTarget(file);

  return (pattern, loosely) => {
    const isName = isBareName(pattern);
    const { base, glob } = picomatch.scan(isName ? `**/${pattern.replace(/\/$/, "")}` : pattern);
    const root = resolvePath(cwd, base);
    const fits = glob ? picomatch([glob, `${glob}/**`], { dot: true }) : () => true;

    function fitsUnder(folder: string, candidate: string): boolean {
      if (isInside(candidate, folder)) return fits(path.relative(folder, candidate) || ".");
      // A bare name is refused anywhere, but allowed only inside the project.
      return isName && loosely && fits(path.relative(path.parse(candidate).root, candidate));
    }

    return fitsUnder(realTarget(root), realFile) || (loosely && fitsUnder(root, file));
  };
}

function isBareName(pattern: string): boolean {
  const namesFolder = /^~|\/./.test(pattern);
  const isDots = /^\.\.?\/?$/.test(pattern);
  return !namesFolder && !isDots;
}

export function isInside(file: string, folder: string): boolean {
  return path.relative(folder, file).split(path.sep)[0] !== "..";
}
