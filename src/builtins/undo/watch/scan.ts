import type fs from "node:fs";
import type { ResolvedSettings } from "../../../config/settings.ts";
import { digest } from "../../../support/digest.ts";
import { isClaim } from "../../../tools/sandbox/guards.ts";
import { namesIn, statOf } from "../store/names.ts";
import { Pace } from "../store/pace.ts";
import type { PackWriter } from "../store/packs.ts";
import {
  contentOf,
  isBefore,
  isSame,
  linkAt,
  modeOf,
  readBytesInto,
  stampOf,
} from "../store/versions.ts";
import { IgnoreRules } from "./ignore-rules.ts";
import type { Entry, FileEntry, Folder, OtherEntry } from "./picture.ts";
import { reflogSize } from "./repository.ts";

export interface ScanOptions {
  limits: ResolvedSettings["undo"];
  /** Paths that must never be rolled back, such as the session's own file. */
  ours: Set<string>;
  /** What the earlier picture covers stays covered, even if it has become ignored. */
  keepsCover?: boolean;
  signal?: AbortSignal;
}

/** The project is past a limit, so another try would fail too. */
export class TooLarge extends Error {}

/** A file whose content has yet to be read. */
interface Unread {
  file: string;
  size: number;
  entry: FileEntry;
  earlier: Entry | undefined;
  /** Where the entry is, in case the file cannot be read. */
  siblings: Map<string, Entry>;
  name: string;
}

export const MEGABYTE = 2 ** 20;
const SMALL_FILE_BYTES = 2 ** 18;
const DEPENDENCIES = new Set(["node_modules", ".venv"]);
const DISREGARDED = /^(__pycache__|\.pink-.*\.tmp)$/;
/** How much of an ignored folder is looked at, to tell whether it has changed. */
const SURVEYED_ENTRIES = 200;
/** Ends the stamp of a file that may change again without its times showing it. */
const UNSETTLED = " ?";

/** Takes a picture of a folder. It reads only the files whose size or times have changed. */
export async function scan(
  root: string,
  earlier: Folder | undefined,
  pack: PackWriter,
  options: ScanOptions,
): Promise<Folder> {
  const stat = statOf(root);
  if (!stat) return { kind: "folder", mode: 0o755, rules: "", entries: new Map() };

  const scanner = new Scanner(options);
  const picture = await scanner.folder(root, stat, earlier, new IgnoreRules());
  await scanner.readFiles(pack);
  return picture;
}

/** Looks at everything before it reads anything, so that too large a project is refused quickly. */
class Scanner {
  private readonly startedAt = Date.now();
  private readonly pace: Pace;
  private readonly unread: Unread[] = [];
  private files = 0;
  private bytes = 0;

  constructor(private readonly options: ScanOptions) {
    this.pace = new Pace(options.signal);
  }

  async folder(
    at: string,
    stat: fs.Stats,
    earlier: Folder | undefined,
    outerRules: IgnoreRules,
  ): Promise<Folder> {
    const names = namesIn(at);
    const rules = outerRules.within(at, names);
    const areRulesAsBefore = earlier?.rules === rules.signature;
    const entries = new Map<string, Entry>();

    for (const name of names) {
      if (this.pace.isDue) await this.pace.pause();
      const file = `${at}/${name}`;
      const found = this.isDisregarded(name, file) ? undefined : lookAt(file);
      if (!found) continue;

      const before = earlier?.entries.get(name);
      const why = this.whyLeftOut(name, file, found, { before, rules, areRulesAsBefore });
      let entry: Entry;
      if (why) entry = otherEntry(why, file, found);
      else if (found.isDirectory()) entry = await this.subfolder(file, found, before, rules);
      else entry = this.leaf(file, found, before, entries, name);
      if (isPlaceholder(file, entry)) continue;
      entries.set(name, before && isUnchanged(entry, before) ? before : entry);
    }

    // A picture that covers more than its rules say must not pass its sorting on to the next.
    const isBent = this.options.keepsCover && earlier && !areRulesAsBefore;
    const sortedBy = isBent ? "none" : rules.signature;
    const folder: Folder = { kind: "folder", mode: modeOf(stat), rules: sortedBy, entries };
    return earlier && isSameFolder(folder, earlier) ? earlier : folder;
  }

  async readFiles(pack: PackWriter): Promise<void> {
    const buffer = Buffer.allocUnsafe(SMALL_FILE_BYTES);
    for (const { file, size, entry, earlier, siblings, name } of this.unread) {
      if (this.pace.isDue) await this.pace.pause();

      const bytes = tryToRead(buffer, file, size);
      const { stamp } = entry;
      if (bytes) entry.content = pack.add(bytes, contentOf(earlier));
      else if (lookAt(file)) siblings.set(name, { kind: "other", why: "unreadable", stamp });
      else siblings.delete(name);
    }
  }

  private isDisregarded(name: string, file: string): boolean {
    return DISREGARDED.test(name) || isClaim(name) || this.options.ours.has(file);
  }

  private whyLeftOut(
    name: string,
    file: string,
    stat: fs.Stats,
    known: { before: Entry | undefined; rules: IgnoreRules; areRulesAsBefore: boolean },
  ): OtherEntry["why"] | undefined {
    if (name === ".git") return "repository";
    if (DEPENDENCIES.has(name)) return "dependencies";

    const { before, rules, areRulesAsBefore } = known;
    const wasCovered = before !== undefined && before.kind !== "other";
    const isOfItsKind = (before?.kind === "folder") === stat.isDirectory();
    const staysCovered =
      wasCovered && (this.options.keepsCover || (areRulesAsBefore && isOfItsKind));
    if (!staysCovered && rules.ignores(file, stat.isDirectory())) return "ignored";

    if (stat.isDirectory() || stat.isSymbolicLink()) return undefined;
    if (!stat.isFile()) return "unreadable";
    return stat.size > this.options.limits.maxFileMegabytes * MEGABYTE ? "large" : undefined;
  }

  private async subfolder(
    at: string,
    stat: fs.Stats,
    before: Entry | undefined,
    rules: IgnoreRules,
  ): Promise<Entry> {
    try {
      return await this.folder(at, stat, before?.kind === "folder" ? before : undefined, rules);
    } catch (error) {
      if (error instanceof TooLarge || this.options.signal?.aborted) throw error;
      return otherEntry("unreadable", at, stat);
    }
  }

  private leaf(
    file: string,
    stat: fs.Stats,
    earlier: Entry | undefined,
    siblings: Map<string, Entry>,
    name: string,
  ): Entry {
    this.count(stat);
    if (stat.isSymbolicLink()) return linkEntry(file, stat);

    const stamp = stampOf(stat);
    if (earlier?.kind === "file" && earlier.stamp === stamp) return earlier;

    const entry: FileEntry = { kind: "file", mode: modeOf(stat), content: "", stamp };
    if (!isBefore(stat.ctimeMs, this.startedAt)) entry.stamp += UNSETTLED;
    this.unread.push({ file, size: stat.size, entry, earlier, siblings, name });
    return entry;
  }

  private count({ size }: fs.Stats): void {
    const { maxFiles, maxMegabytes } = this.options.limits;
    this.files++;
    this.bytes += size;

    if (this.files > maxFiles)
      throw new TooLarge(`there are over ${maxFiles} files (undo.maxFiles)`);
    if (this.bytes > maxMegabytes * MEGABYTE) {
      throw new TooLarge(`the files take over ${maxMegabytes} MB (undo.maxMegabytes)`);
    }
  }
}

/** The sandbox holds a protected path with such a folder, and would lose its hold without it. */
function isPlaceholder(file: string, entry: Entry): boolean {
  if (entry.kind === "other") {
    return entry.why === "ignored" && entry.isFolder === true && holdsOnlyClaims(file);
  }
  return entry.kind === "folder" && entry.entries.size === 0 && holdsOnlyClaims(file);
}

function holdsOnlyClaims(folder: string): boolean {
  const names = tryToList(folder);
  return names.length > 0 && names.every(isClaim);
}

/** Files and folders are reused where they are made, so only the other kinds are compared here. */
function isUnchanged(entry: Entry, before: Entry): boolean {
  if (entry.kind === "link") return isSame(entry, before);
  if (entry.kind !== "other" || before.kind !== "other") return false;
  return entry.why === before.why && entry.stamp === before.stamp;
}

function isSameFolder(folder: Folder, earlier: Folder): boolean {
  if (folder.mode !== earlier.mode || folder.rules !== earlier.rules) return false;
  if (folder.entries.size !== earlier.entries.size) return false;

  for (const [name, entry] of folder.entries) {
    if (earlier.entries.get(name) !== entry) return false;
  }
  return true;
}

function linkEntry(file: string, stat: fs.Stats): Entry {
  try {
    return linkAt(file);
  } catch {
    return otherEntry("unreadable", file, stat);
  }
}

function otherEntry(why: OtherEntry["why"], file: string, stat: fs.Stats): OtherEntry {
  const isFolder = stat.isDirectory();
  if (why === "repository") {
    const folder = file.slice(0, -"/.git".length);
    return { kind: "other", why, isFolder, stamp: String(reflogSize(folder)) };
  }

  const stamp = why === "ignored" && isFolder ? survey(file, stat) : stampOf(stat);
  return { kind: "other", why, isFolder, stamp };
}

/** A stamp for a folder, from the entries nearest to its top. */
function survey(folder: string, stat: fs.Stats): string {
  const stamps = [stampOf(stat)];
  const folders = [folder];

  for (const at of folders) {
    for (const name of tryToList(at).slice(0, SURVEYED_ENTRIES - stamps.length)) {
      const found = lookAt(`${at}/${name}`);
      if (found) stamps.push(stampOf(found));
      if (found?.isDirectory()) folders.push(`${at}/${name}`);
    }
    if (stamps.length >= SURVEYED_ENTRIES) break;
  }
  return `${stat.mtimeMs} ${digest(stamps.join(), 16)}`;
}

// Other programs change the project while it is scanned, so anything may be gone when it is reached.

export function lookAt(file: string): fs.Stats | undefined {
  try {
    return statOf(file);
  } catch {
    return undefined;
  }
}

function tryToRead(buffer: Buffer, file: string, size: number): Buffer | undefined {
  try {
    return readBytesInto(buffer, file, size);
  } catch {
    return undefined;
  }
}

function tryToList(folder: string): string[] {
  try {
    return namesIn(folder);
  } catch {
    return [];
  }
}
