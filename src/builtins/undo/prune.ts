import fs from "node:fs";
import path from "node:path";
import { readTextFile } from "../../support/files.ts";
import { KEPT_DAYS } from "./store/kept.ts";
import { statOf } from "./store/names.ts";
import { type Content, placeOf } from "./store/packs.ts";
import type { Store } from "./store/store.ts";
import { contentOf } from "./store/versions.ts";
import { entriesBelow, loadPicture } from "./watch/picture.ts";

const DAY_MS = 24 * 60 * 60 * 1000;
const KEPT_MS = KEPT_DAYS * DAY_MS;

/** Once a day, drops what is past its time, the copies that only it needed, and unused projects. */
export function prune(store: Store): void {
  const stamp = path.join(store.directory, "pruned");
  if (!fs.existsSync(store.directory) || ageOf(stamp) < DAY_MS) return;

  const isFirst = !fs.existsSync(stamp);
  fs.writeFileSync(stamp, "");
  if (!isFirst) pruneProject(store);
  removeUnusedProjects(path.dirname(store.directory));
}

function ageOf(file: string): number {
  return Date.now() - (statOf(file)?.mtimeMs ?? 0);
}

function pruneProject(store: Store): void {
  const { journal, kept, packs } = store;
  const records = [
    ...journal.keys().map((key) => journal.fileOf(key)),
    ...kept.list().map(({ id }) => kept.fileOf(id)),
  ];
  for (const file of records) {
    if (ageOf(file) > KEPT_MS) fs.rmSync(file);
  }

  const needed = new Set<string>();
  for (const content of contentsInUse(store)) {
    if (content) needed.add(placeOf(content).pack);
  }
  for (const pack of fs.existsSync(packs.directory) ? fs.readdirSync(packs.directory) : []) {
    const file = path.join(packs.directory, pack);
    // A young pack may belong to a step that another session has yet to write down.
    if (!needed.has(pack) && ageOf(file) > DAY_MS) fs.rmSync(file);
  }
}

function* contentsInUse(store: Store): Generator<Content | undefined> {
  for (const { files } of store.kept.list()) {
    for (const { version } of files) yield contentOf(version);
  }
  for (const { changes, picture } of store.journal.since(0)) {
    for (const { before, after } of changes) yield* [contentOf(before), contentOf(after)];
    yield* contentsOfPicture(store, picture);
  }
  yield* contentsOfPicture(store, readTextFile(store.latestFile));
}

function* contentsOfPicture(
  store: Store,
  picture: Content | undefined,
): Generator<Content | undefined> {
  if (!picture) return;
  yield picture;

  try {
    const root = loadPicture(picture, store.packs);
    yield root.listing;
    for (const [, entry] of entriesBelow(root, "")) {
      yield entry.kind === "folder" ? entry.listing : contentOf(entry);
    }
  } catch {
    // A picture that is not whole is never used, so it needs nothing.
  }
}

/** A store of either format shows its last use in the times of its own entries. */
function removeUnusedProjects(projects: string): void {
  for (const name of fs.readdirSync(projects)) {
    const project = path.join(projects, name);
    if (!statOf(project)?.isDirectory()) continue;

    const parts = [project, ...fs.readdirSync(project).map((part) => path.join(project, part))];
    const isUnused = parts.every((part) => ageOf(part) > KEPT_MS + DAY_MS);
    if (isUnused) fs.rmSync(project, { recursive: true, force: true });
  }
}
