// The files that well-known programs read and write, going by their arguments.
import fs from "node:fs";
import path from "node:path";
import { matchesWildcard } from "../../../support/text.ts";
import { hasOption, isOption, list, parseArgs, parseGit, restOf, valuesOf } from "./options.ts";
import { enter, isFolder, locate, type Place } from "./place.ts";
import { FIND_WRITES, SED_VALUED, SORT_VALUED } from "./reading.ts";
import type { Step } from "./script.ts";
import { type Arg, literal } from "./words.ts";

export interface Operand {
  arg: Arg;
  place: Place;
  isWritten: boolean;
  /** Set when a folder's content is reached too. Says which names in it are passed over. */
  skips?: Skips;
}

export type Skips = (name: string, isFolder: boolean) => boolean;
type Use = Omit<Operand, "place"> & { place?: Place };
type Reader = (args: Arg[], place: Place) => Use[];

const HERE = literal(".");
const NOTHING: Skips = () => false;

function read(args: Arg[], skips?: Skips): Use[] {
  return args.map((arg) => ({ arg, isWritten: false, skips }));
}

function written(args: Arg[], skips?: Skips): Use[] {
  return args.map((arg) => ({ arg, isWritten: true, skips }));
}

function orHere(args: Arg[]): Arg[] {
  return args.length > 0 ? args : [HERE];
}

/** An option's value may be a file too, as in `--from-file=x`. */
function readsAll(args: Arg[]): Use[] {
  const { options, operands } = parseArgs(args);
  return read([...operands, ...options.flatMap(({ value }) => value ?? [])]);
}

/** For programs whose first operand is a pattern or a script, unless an option gives that. */
function afterScript(args: Arg[], valued: string) {
  const parsed = parseArgs(args, valued);
  const isGiven = parsed.options.some(({ name }) =>
    /^(-[ef]|--(regexp|expression|files?))$/.test(name),
  );
  const files = parsed.operands.slice(isGiven ? 0 : 1);
  return { parsed, files, scriptFiles: read(valuesOf(parsed, "-f --file")) };
}

function fitsAny(globs: Arg[], name: string): boolean {
  const patterns = globs.flatMap(({ guesses }) => guesses);
  return patterns.some((pattern) => matchesWildcard(pattern, name));
}

const GREP_VALUED = "-e -f -m -A -B -C -d --regexp --file --include --exclude --exclude-dir";

function grep(args: Arg[]): Use[] {
  const { parsed, files, scriptFiles } = afterScript(args, GREP_VALUED);
  const recurses = hasOption(parsed, "-r -R -d --recursive --dereference-recursive --directories");
  if (!recurses) return [...scriptFiles, ...read(files)];

  const included = valuesOf(parsed, "--include");
  const skips: Skips = (name, isFolder) => {
    if (isFolder) return fitsAny(valuesOf(parsed, "--exclude-dir"), name);
    if (fitsAny(valuesOf(parsed, "--exclude"), name)) return true;
    const isSimple = included.every(({ text }) => !/[?[]/.test(text));
    return included.length > 0 && isSimple && !fitsAny(included, name);
  };
  return [...scriptFiles, ...read(orHere(files), skips)];
}

function rg(args: Arg[]): Use[] {
  const valued = "-e -f -g -t -T -m -M -A -B -C -r -j -E -d --regexp --file --glob --iglob --type";
  const { parsed, files, scriptFiles } = afterScript(args, `${valued} --max-count --context`);
  if (parsed.options.some(({ name }) => name === "--files")) return read(files);

  const globs = valuesOf(parsed, "-g --glob --iglob");
  const excluded = globs.filter(({ text }) => text.startsWith("!")).map((glob) => restOf(glob, 1));
  const seesHidden =
    globs.length > excluded.length || hasOption(parsed, "-u -. -t --hidden --type --unrestricted");
  const skips: Skips = (name) => fitsAny(excluded, name) || (!seesHidden && name.startsWith("."));
  return [...scriptFiles, ...read(orHere(files), skips)];
}

function sed(args: Arg[]): Use[] {
  const { parsed, files, scriptFiles } = afterScript(args, SED_VALUED);
  const isInPlace = hasOption(parsed, "-i --in-place");
  return [...scriptFiles, ...read(files), ...written(isInPlace ? files : [])];
}

function perl(args: Arg[]): Use[] {
  const parsed = parseArgs(args, "-e -E -M -I");
  return hasOption(parsed, "-i") ? written(parsed.operands) : read(parsed.operands);
}

function scripted(valued: string): Reader {
  return (args) => {
    const { files, scriptFiles } = afterScript(args, valued);
    return [...scriptFiles, ...read(files)];
  };
}

/** `cp a b/` writes `b/a`. */
function copy(args: Arg[], place: Place): Use[] {
  const parsed = parseArgs(args, "-t -m -S --target-directory --mode --suffix --exclude");
  const [folder] = valuesOf(parsed, "-t --target-directory");
  const sources = folder ? parsed.operands : parsed.operands.slice(0, -1);
  const target = folder ?? parsed.operands.at(-1);
  if (!target) return [];

  const folders = locate(target, place).files.filter(isFolder);
  const names = sources.flatMap((source) => locate(source, place).files);
  const inside = folders.flatMap((into) =>
    names.map((name) => literal(path.join(into, path.basename(name)))),
  );
  return [
    ...read(sources, NOTHING),
    ...(inside.length > 0 ? written(inside, NOTHING) : written([target])),
  ];
}

function move(args: Arg[], place: Place): Use[] {
  return copy(args, place).map((use) => ({ ...use, isWritten: true }));
}

function find(args: Arg[]): Use[] {
  const paths = args.filter(({ text }) => !/^-[HLP]$/.test(text));
  const end = paths.findIndex((arg) => isOption(arg) || arg.text === "(" || arg.text === "!");
  const roots = orHere(end < 0 ? paths : paths.slice(0, end));
  const after = (names: string[]): Arg[] =>
    args.filter((_, at) => names.includes(args[at - 1]?.text ?? ""));
  const uses = [...read(roots), ...written(after(FIND_WRITES))];
  if (!args.some(({ text }) => text === "-delete")) return uses;

  const names = after(["-name"]);
  const isPlain = !args.some(({ text }) => /^(!|-not|-o|-or)$|[?[]/.test(text));
  const skips: Skips = (name, isFolder) =>
    !isFolder && isPlain && names.length > 0 && !fitsAny(names, name);
  return [...uses, ...written(roots, skips)];
}

function git(args: Arg[], outer: Place): Use[] {
  const { own, subcommand, rest } = parseGit(args);
  const place = valuesOf(own, "-C").reduce(enter, outer);
  return gitUses(subcommand?.text ?? "", rest, place).map((use) => ({ ...use, place }));
}

function gitUses(subcommand: string, args: Arg[], place: Place): Use[] {
  const parsed = parseArgs(args, "--output -b -B");
  switch (subcommand) {
    case "grep": {
      const { files } = afterScript(args, GREP_VALUED);
      const isPath = (arg: Arg): boolean =>
        locate(arg, place).files.some((file) => fs.existsSync(file));
      return read(orHere(files.filter(isPath)), NOTHING);
    }
    case "show":
    case "diff":
    case "log":
    case "blame":
    case "cat-file": {
      // `HEAD:secrets/key` names a file too.
      const files = parsed.operands.map((arg) => restOf(arg, arg.text.indexOf(":") + 1));
      return [...read(files), ...written(valuesOf(parsed, "--output"))];
    }
    case "rm":
    case "mv":
    case "restore":
    case "checkout":
      return hasOption(parsed, "--cached --staged") ? [] : written(parsed.operands);
    default:
      return [];
  }
}

function dd(args: Arg[]): Use[] {
  const given = (key: string): Arg[] =>
    args.filter(({ text }) => text.startsWith(key)).map((arg) => restOf(arg, key.length));
  return [...read(given("if=")), ...written(given("of="))];
}

function savesTo(valued: string, output: string): Reader {
  return (args) => {
    const parsed = parseArgs(args, valued);
    return [...read(parsed.operands), ...written(valuesOf(parsed, output))];
  };
}

function each(names: string, reader: Reader): [string, Reader][] {
  return list(names).map((name) => [name, reader]);
}

const READERS = new Map<string, Reader>([
  ...Object.entries({ rg, sed, perl, find, git, dd, mv: move }),
  ...each("grep egrep fgrep", grep),
  ...each("cp install", copy),
  ...each("awk gawk", scripted("-F -v -f")),
  ["jq", (args) => read(parseArgs(args).operands.slice(1))],
  ...each(
    `base64 bat cat cksum cmp column comm cut du expand fd file fold head hexdump less ls md5sum
      more nl od paste rev sha1sum sha256sum sha512sum shasum stat strings tac tail tree uniq wc xxd`,
    readsAll,
  ),
  ["diff", (args) => readsAll(args).map((use) => ({ ...use, skips: NOTHING }))],
  ["sort", savesTo(SORT_VALUED, "-o --output")],
  ["curl", savesTo("-o -H -X -d --output", "-o --output")],
  ["wget", savesTo("-O --output-document", "-O --output-document")],
  ["ln", (args, place) => copy(args, place).filter(({ isWritten }) => isWritten)],
  ["rm", (args) => written(parseArgs(args).operands, NOTHING)],
  ...each("chmod chown chgrp", (args) => written(parseArgs(args).operands.slice(1))),
  ...each("tee sponge unlink rmdir shred", (args) => written(parseArgs(args).operands)),
  ...each("touch truncate mkdir", (args) => written(parseArgs(args, "-s -r -d -t -m").operands)),
]);

export function operandsOf({ words: [program, ...args], place }: Step): Operand[] {
  const uses = READERS.get(path.basename(program?.text ?? ""))?.(args, place) ?? [];
  const isFile = ({ arg }: Use): boolean => !/^(-?$|\/dev\/(null|std\w+)$|[<>]\()/.test(arg.text);
  return uses.filter(isFile).map((use) => ({ place, ...use }));
}
