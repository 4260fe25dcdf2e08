// What an update has changed in a package.
import path from "node:path";
import { readTypedText } from "../../support/files.ts";
import { readJsonFile } from "../../support/json-file.ts";
import { execCommand } from "../../support/processes.ts";
import { isRecord } from "../../support/schema.ts";
import { packageFiles, RESOURCE_KINDS } from "../resource-files.ts";
import { nounOf, resourceName } from "../switches/list.ts";
import type { PackageSource } from "./source.ts";

const MOST_CHANGELOG_LINES = 30;
const VERSION_HEADING = /^#{1,3} +\[?v?(\d+\.\d+\.\d+[\w.-]*)/;

export interface PackageState {
  version?: string;
  /** The version, the commit or both. Empty when the package is not there. */
  revision: string;
  resources: string[];
}

/** A copy that cannot be read counts as absent, since an update is the way to mend it. */
export async function stateOf({ kind, root }: PackageSource): Promise<PackageState> {
  try {
    const { version: given } = readJsonFile(path.join(root, "package.json"));
    const version = typeof given === "string" ? given : undefined;
    const commit = kind === "git" ? await commitOf(root) : "";
    const revision = version && commit ? `${version} (${commit})` : (version ?? commit);

    const resources = RESOURCE_KINDS.flatMap((one) =>
      packageFiles(one, root).map((file) => `${nounOf(one)} ${resourceName(one, file, root)}`),
    );
    return { version, revision, resources };
  } catch {
    return { revision: "", resources: [] };
  }
}

async function commitOf(cwd: string): Promise<string> {
  const args = ["--git-dir=.git", "rev-parse", "--short", "HEAD"];
  const { code, stdout } = await execCommand("git", args, { cwd });
  return code === 0 ? stdout.trim() : "";
}

export function resourceChanges(before: PackageState, after: PackageState): string[] {
  const added = after.resources.filter((one) => !before.resources.includes(one));
  const removed = before.resources.filter((one) => !after.resources.includes(one));

  const lines: string[] = [];
  if (added.length > 0) lines.push(`Added: ${added.join(", ")}`);
  if (removed.length > 0) lines.push(`Removed: ${removed.join(", ")}`);
  return lines;
}

/** The entries of the package's changelog that came after one version, up to another. */
export function changelogBetween(root: string, from?: string, to?: string): string[] {
  const file = changelogOf(root);
  if (!file || !from || !to) return [];

  let isWanted = false;
  const lines = linesOf(file).filter((line) => {
    const version = VERSION_HEADING.exec(line)?.[1];
    if (version) isWanted = isLater(version, from) && !isLater(version, to);
    return isWanted && line.trim();
  });
  if (lines.length <= MOST_CHANGELOG_LINES) return lines;
  return [...lines.slice(0, MOST_CHANGELOG_LINES), `The rest is in ${file}`];
}

function changelogOf(root: string): string | undefined {
  const { pi } = readJsonFile(path.join(root, "package.json"));
  const { changelogPath = "CHANGELOG.md" } = isRecord(pi) ? pi : {};
  const file = path.resolve(root, String(changelogPath));
  return file.startsWith(root + path.sep) ? file : undefined;
}

function linesOf(file: string): string[] {
  try {
    return readTypedText(file).split(/\r\n?|\n/);
  } catch {
    return [];
  }
}

/** A release comes after its own pre-releases, hence the `z`. */
function isLater(version: string, other: string): boolean {
  const sortable = (text: string): string => (text.includes("-") ? text : `${text}-z`);
  return sortable(version).localeCompare(sortable(other), "en", { numeric: true }) > 0;
}
