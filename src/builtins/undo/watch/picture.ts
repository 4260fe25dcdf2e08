import { isInside } from "../store/names.ts";
import { type Content, type Packs, type PackWriter, placeOf } from "../store/packs.ts";
import type { FileVersion, LinkVersion } from "../store/versions.ts";

export interface FileEntry extends FileVersion {
  stamp: string;
}

export interface Folder {
  kind: "folder";
  mode: number;
  /** Stands for the ignore rules that its entries were sorted by. */
  rules: string;
  entries: Map<string, Entry>;
  /** Its entries, once they are stored. */
  listing?: Content;
}

export interface OtherEntry {
  kind: "other";
  why: "ignored" | "dependencies" | "repository" | "large" | "unreadable";
  stamp: string;
  isFolder?: boolean;
}

/**
 * A picture of the project is its root folder. A folder in which nothing has changed is the same
 * object, and the same stored bytes, as in the picture before.
 */
export type Entry = FileEntry | LinkVersion | Folder | OtherEntry;

type StoredFolder = Omit<Folder, "entries"> & { listing: Content };
type StoredEntry = Exclude<Entry, Folder> | StoredFolder;

/** Stores the folders that are not stored yet. */
export function savePicture(root: Folder, pack: PackWriter): Content {
  return pack.add(Buffer.from(JSON.stringify(saveFolder(root, pack))));
}

function saveFolder(folder: Folder, pack: PackWriter): StoredFolder {
  if (!folder.listing) {
    const rows = [...folder.entries].map(([name, entry]) => {
      return [name, entry.kind === "folder" ? saveFolder(entry, pack) : entry];
    });
    folder.listing = pack.add(Buffer.from(JSON.stringify(rows)));
  }
  return { kind: "folder", mode: folder.mode, rules: folder.rules, listing: folder.listing };
}

/** Throws if a part of it is gone. Folders that are as in `known` are not read again. */
export function loadPicture(content: Content, packs: Packs, known?: Folder): Folder {
  const sizes = new Map<string, number>();

  function requireStored(copy: Content): void {
    const { pack, offset, size } = placeOf(copy);
    const packSize = sizes.get(pack) ?? packs.sizeOf(pack);
    sizes.set(pack, packSize);
    if (packSize < offset + size) throw new Error("a stored copy is gone");
  }

  function load(stored: StoredFolder, earlier: Entry | undefined): Folder {
    const like = earlier?.kind === "folder" ? earlier : undefined;
    if (like?.listing === stored.listing) return { ...stored, entries: like.entries };

    const entries = new Map<string, Entry>();
    const rows: [string, StoredEntry][] = JSON.parse(packs.read(stored.listing).toString());
    for (const [name, entry] of rows) {
      if (entry.kind === "file") requireStored(entry.content);
      entries.set(name, entry.kind === "folder" ? load(entry, like?.entries.get(name)) : entry);
    }
    return { ...stored, entries };
  }

  return load(JSON.parse(packs.read(content).toString()), known);
}

export function entryAt(picture: Folder, root: string, file: string): Entry | undefined {
  if (!isInside(file, root)) return undefined;

  let entry: Entry | undefined = picture;
  for (const name of file.slice(root.length + 1).split("/")) {
    entry = entry?.kind === "folder" ? entry.entries.get(name) : undefined;
  }
  return entry;
}

/** Every entry below a folder, with its path. */
export function* entriesBelow(folder: Folder, at: string): Generator<[string, Entry]> {
  for (const [name, entry] of folder.entries) {
    yield [`${at}/${name}`, entry];
    if (entry.kind === "folder") yield* entriesBelow(entry, `${at}/${name}`);
  }
}
