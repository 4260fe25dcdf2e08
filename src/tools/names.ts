import fs from "node:fs";
import path from "node:path";
import { nearest } from "../support/text.ts";

/**
 * An absolute path with each missing name replaced by the one name in its folder that looks the
 * same. macOS decomposes accents, and puts a narrow space or a curly apostrophe in a screenshot's
 * name, and a model types none of these.
 */
export function spelledAsOnDisk(file: string): string {
  const parent = path.dirname(file);
  if (parent === file || fs.existsSync(file)) return file;

  const folder = spelledAsOnDisk(parent);
  const name = path.basename(file);
  const look = lookOf(name);
  const [twin, another] = namesIn(folder).filter((one) => lookOf(one) === look);
  return path.join(folder, twin && !another ? twin : name);
}

/** The names that the first missing part of a path may be a slip for. */
export function namesLike(file: string): string[] {
  const folder = path.dirname(file);
  if (folder === file || fs.existsSync(file)) return [];
  if (!fs.existsSync(folder)) return namesLike(folder);
  return nearest(path.basename(file), namesIn(folder));
}

function lookOf(name: string): string {
  return name
    .normalize("NFC")
    .replace(/\p{Zs}/gu, " ")
    .replaceAll("’", "'");
}

/** What cannot be listed is left for the tool's own work to report. */
function namesIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder);
  } catch {
    return [];
  }
}
