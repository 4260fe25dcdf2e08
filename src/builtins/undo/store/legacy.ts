// The first format kept a git directory with a tree from before and after each run.
import fs from "node:fs";
import { devNull } from "node:os";
import path from "node:path";
import { readJsonFile } from "../../../support/json-file.ts";
import { execCommand } from "../../../support/processes.ts";
import type { Change, Step } from "./journal.ts";
import { nameFrom, statOf } from "./names.ts";
import type { PackWriter } from "./packs.ts";
import type { Store } from "./store.ts";
import { isBefore, modeOf, type Version } from "./versions.ts";

interface Checkpoint {
  /** `skipped` were there but ignored or too large. A folder ends in a slash. */
  before: { tree: string; skipped: string[] };
  /** Missing when pink was killed in the run. */
  after?: string;
}

interface Side {
  mode: string;
  id: string;
}

const RAW_DIFF = /:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g;
const MODES = { none: "000000", folder: "040000", link: "120000", submodule: "160000" };

/** A prompt's checkpoints as steps. They are converted once, and the old store stays as it is. */
export async function legacySteps(store: Store, key: string): Promise<Step[]> {
  const ownKey = `${key}.1`;
  const converted = store.journal.read(ownKey);
  const file = path.join(store.legacyDirectory, "prompts", key);
  if (!fs.existsSync(file)) return converted;

  const checkpoints = (readJsonFile(file).runs ?? []) as Checkpoint[];
  for (const [index, checkpoint] of checkpoints.entries()) {
    if (index < converted.length) continue;

    const start = Number.parseInt(key, 10) + index;
    const changes = await store.packs.write((pack) => changesOf(store, checkpoint, start, pack));
    const kind = checkpoint.after ? "command" : "background";
    const step: Step = {
      id: `${ownKey}.${index}`,
      kind,
      session: "",
      pid: 0,
      start,
      end: start,
      changes,
    };
    store.journal.add(ownKey, step);
    converted.push(step);
  }
  return converted;
}

async function changesOf(
  store: Store,
  { before, after }: Checkpoint,
  start: number,
  pack: PackWriter,
): Promise<Change[]> {
  const tree = after ?? (await treeOfNow(store, before.tree));
  const diff = await git(store, ["diff-tree", "-r", "-t", "-z", "--no-renames", before.tree, tree]);
  const rows = [...diff.toString("latin1").matchAll(RAW_DIFF)];
  const earlierIds = new Set(rows.map((row) => row[3]));

  // A file that became a folder has a row for each.
  const changes = new Map<string, Change>();
  for (const [, oldMode = "", newMode = "", oldId = "", newId = "", bytes = ""] of rows) {
    const name = nameFrom(Buffer.from(bytes, "latin1"));
    // It was there all along, only ignored, so taking back its "creation" would destroy it.
    if (oldMode === MODES.none && wasSkipped(name, before.skipped)) continue;

    const file = `${store.root}/${name}`;
    const change = changes.get(file) ?? { file };
    change.before ??= await versionOf(store, file, { mode: oldMode, id: oldId }, pack);
    change.after ??= await versionOf(store, file, { mode: newMode, id: newId }, pack);

    const stat = statOf(file);
    const isOld = stat?.isFile() && isBefore(stat.mtimeMs, start);
    if (isOld && change.after?.kind === "file" && !earlierIds.has(newId)) change.isBroughtIn = true;
    changes.set(file, change);
  }
  return [...changes.values()];
}

function wasSkipped(name: string, skipped: string[]): boolean {
  return skipped.some((one) => one === name || (one.endsWith("/") && `${name}/`.startsWith(one)));
}

/** Git knows only whether a file is executable, so the other bits are those that it has now. */
async function versionOf(
  store: Store,
  file: string,
  { mode, id }: Side,
  pack: PackWriter,
): Promise<Version | undefined> {
  if (mode === MODES.none || mode === MODES.submodule) return undefined;

  const stat = statOf(file);
  if (mode === MODES.folder) {
    return { kind: "folder", mode: stat?.isDirectory() ? modeOf(stat) : 0o755 };
  }

  const bytes = await git(store, ["cat-file", "blob", id]);
  if (mode === MODES.link) return { kind: "link", target: nameFrom(bytes) };

  const now = stat?.isFile() ? modeOf(stat) : 0o644;
  const isExecutable = mode.endsWith("755");
  const content = pack.add(bytes);
  if (isExecutable === Boolean(now & 0o100)) return { kind: "file", mode: now, content };
  return { kind: "file", mode: isExecutable ? now | ((now & 0o444) >> 2) : now & 0o666, content };
}

async function treeOfNow(store: Store, earlierTree: string): Promise<string> {
  await git(store, ["read-tree", earlierTree]);
  await git(store, ["add", "--all"]);
  return (await git(store, ["write-tree"])).toString().trim();
}

async function git(store: Store, args: string[]): Promise<Buffer> {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_"));
  const env = {
    ...Object.fromEntries(inherited),
    GIT_DIR: store.legacyDirectory,
    GIT_WORK_TREE: store.root,
    GIT_INDEX_FILE: path.join(store.legacyDirectory, "index.converting"),
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_NOSYSTEM: "1",
  };

  const options = { cwd: store.root, env, encoding: "latin1" as const, maxBuffer: 2 ** 28 };
  const { code, stdout, stderr } = await execCommand("git", args, options);
  if (code === 0) return Buffer.from(stdout, "latin1");
  throw new Error(`A checkpoint of an earlier pink needs git, which failed: ${stderr.trim()}`);
}
