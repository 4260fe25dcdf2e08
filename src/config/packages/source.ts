import { existsSync } from "node:fs";
import path from "node:path";
import { readJsonFile } from "../../support/json-file.ts";
import { abbreviateHome, resolvePath } from "../../support/paths.ts";
import type { PackageEntry } from "../settings-schema.ts";

interface Source {
  /** As it was typed. */
  text: string;
  /** The same for two sources of one package, whatever their versions. */
  identity: string;
  /** Where its files are. */
  root: string;
}

export interface NpmSource extends Source {
  kind: "npm";
  name: string;
  version?: string;
  /** The folder that npm installs into. */
  prefix: string;
}

export interface GitSource extends Source {
  kind: "git";
  url: string;
  ref?: string;
}

interface LocalSource extends Source {
  kind: "local";
}

export type PackageSource = NpmSource | GitSource | LocalSource;

/** A name, perhaps with a scope, and perhaps a version. */
const NPM_SOURCE = /^npm:((?:@\w[\w.-]*\/)?\w[\w.-]*)(?:@(\S+))?$/;
const EXACT_VERSION = /^\d+\.\d+\.\d+(-\S+)?$/;

/** `https://host/`, `user@host:` or `host/`. */
const GIT_SERVER = /\w+:\/\/[^/]*\/|[\w.-]+@[\w.-]+:|[\w.-]+\//;
/** A server, a path on it, and perhaps a ref after `@` or `#`. */
const GIT_SOURCE = new RegExp(`^(${GIT_SERVER.source})([^@#]+)(?:[@#](\\w\\S*))?$`);

export function sourceText(entry: PackageEntry): string {
  return typeof entry === "string" ? entry : entry.source;
}

/** Text that may quote an address, without the name and password in it. */
export function withoutCredentials(text: string): string {
  return text.replace(/(https?:\/\/)[^/@\s]+@/g, "$1");
}

/** For people. Settings hold a local path from their own folder, which says little elsewhere. */
export function labelOf({ kind, text, root }: PackageSource): string {
  if (kind !== "local") return withoutCredentials(text);
  return `${path.basename(root)} in ${abbreviateHome(path.dirname(root))}`;
}

export function isRemote(text: string): boolean {
  return /^(npm:|git:|(https?|ssh|file):\/\/)/.test(text);
}

/** `base` is the folder of the settings file that names the package. */
export function parseSource(text: string, base: string): PackageSource {
  if (text.startsWith("npm:")) return parseNpmSource(text, base);
  if (isRemote(text)) return parseGitSource(text, base);

  const root = resolvePath(base, text);
  return { kind: "local", text, identity: root, root };
}

function parseNpmSource(text: string, base: string): NpmSource {
  const [, name, version] = NPM_SOURCE.exec(text) ?? [];
  if (!name) throw notASource(text, "npm:name or npm:@scope/name@1.2.3");

  const prefix = path.join(base, "npm");
  const root = path.join(prefix, "node_modules", name);
  return { kind: "npm", text, name, version, prefix, identity: `npm:${name}`, root };
}

function parseGitSource(text: string, base: string): GitSource {
  const address = text.replace(/^git:(?!\/\/)/, "");
  const [, server = "", location = "", ref] = GIT_SOURCE.exec(address) ?? [];
  const { url, parsed } = gitUrl(server, location);
  const host = parsed?.hostname || "local";
  const repository = parsed?.pathname.replace(/(\/*\.git)?\/*$/, "");

  // git would take a leading dash for an option, and a host of dots would lead out of our folder.
  const isUnsafe = server.startsWith("-") || /^\.+$/.test(host);
  if (!server || !repository || isUnsafe) throw notASource(text, "git:github.com/owner/repo@v1");

  const identity = path.join("git", host, repository);
  return { kind: "git", text, url, ref, identity, root: path.join(base, identity) };
}

/** What to give git, and the same as a URL, which `user@host:path` is not. */
function gitUrl(server: string, location: string): { url: string; parsed: URL | null } {
  if (server.endsWith(":")) {
    const userAndHost = server.slice(0, -1);
    return { url: server + location, parsed: URL.parse(`ssh://${userAndHost}/${location}`) };
  }

  const scheme = server.includes("://") ? "" : "https://";
  const url = scheme + server + location;
  return { url, parsed: URL.parse(url) };
}

function notASource(text: string, example: string): Error {
  const shown = withoutCredentials(text);
  return new Error(`"${shown}" is not a package source. Write it like ${example}.`);
}

/**
 * Where a clone records what pink checked out, and the `git status` that installing it left. pi's
 * clones have none.
 */
export function recordFile(root: string): string {
  return path.join(root, ".git", "pink.json");
}

/** Whether a package is on disk, and at the version or ref that its source pins, if it pins one. */
export function isInstalled(source: PackageSource): boolean {
  if (!existsSync(source.root)) return false;

  if (source.kind === "git") {
    const wantedRef = source.ref ?? "";
    const checkedOutRef = readJsonFile(recordFile(source.root)).ref ?? wantedRef;
    return checkedOutRef === wantedRef;
  }

  if (!isExactVersion(source)) return true;
  const { version } = readJsonFile(path.join(source.root, "package.json"));
  return version === source.version;
}

export function isExactVersion(source: PackageSource): source is NpmSource & { version: string } {
  return source.kind === "npm" && EXACT_VERSION.test(source.version ?? "");
}
