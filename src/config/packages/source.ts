import { existsSync } from "node:fs";
import path from "node:path";
import { readJsonFile } from "../../support/json-file.ts";
import { resolvePath } from "../../support/paths.ts";
import type { PackageEntry } from "../settings-schema.ts";

/** `identity` is the same for two sources of one package, whatever their versions. `root` is where its files are. */
export type PackageSource = { text: string; identity: string; root: string } & (
  | { kind: "npm"; name: string; version?: string; prefix: string }
  | { kind: "git"; url: string; ref?: string }
  | { kind: "local" }
);

export const sourceText = (entry: PackageEntry): string =>
  typeof entry === "string" ? entry : entry.source;

/** Text that may quote an address, without the name and password in it. */
export const withoutCredentials = (text: string): string =>
  text.replace(/(https?:\/\/)[^/@\s]+@/g, "$1");

export const isRemote = (text: string): boolean => /^(npm:|git:|(https?|ssh|file):\/\/)/.test(text);

/** `base` is the folder of the settings file that names the package. */
export function parseSource(text: string, base: string): PackageSource {
  const refuse = (example: string): Error =>
    new Error(`"${withoutCredentials(text)}" is not a package source. Write it like ${example}.`);
  if (!isRemote(text))
    return {
      kind: "local",
      text,
      identity: resolvePath(base, text),
      root: resolvePath(base, text),
    };
  if (text.startsWith("npm:")) {
    const [, name, version] = /^npm:((?:@\w[\w.-]*\/)?\w[\w.-]*)(?:@(\S+))?$/.exec(text) ?? [];
    if (!name) throw refuse("npm:name or npm:@scope/name@1.2.3");
    const prefix = path.join(base, "npm");
    return {
      kind: "npm",
      text,
      name,
      version,
      prefix,
      identity: `npm:${name}`,
      root: path.join(prefix, "node_modules", name),
    };
  }
  const [, origin = "", rest = "", ref] =
    /^(\w+:\/\/[^/]*\/|[\w.-]+@[\w.-]+:|[\w.-]+\/)([^@#]+)(?:[@#](\w\S*))?$/.exec(
      text.replace(/^git:(?!\/\/)/, ""),
    ) ?? [];
  const isScp = origin.endsWith(":");
  const url = origin.includes("://") || isScp ? origin + rest : `https://${origin}${rest}`;
  const parsed = URL.parse(isScp ? `ssh://${origin.slice(0, -1)}/${rest}` : url);
  const repository = parsed?.pathname.replace(/(\/*\.git)?\/*$/, "");
  if (!origin || origin.startsWith("-") || !repository || /^\.+$/.test(parsed?.hostname ?? ""))
    throw refuse("git:github.com/owner/repo@v1");
  const identity = path.join("git", parsed?.hostname || "local", repository);
  return { kind: "git", text, url, ref, identity, root: path.join(base, identity) };
}

/** Where a clone records what pink checked out, and the `git status` that installing it left. pi's clones have none. */
export const recordFile = (root: string): string => path.join(root, ".git", "pink.json");

/** Whether a package is on disk, and at the version or ref that its source pins, if it pins one. */
export function isInstalled(source: PackageSource): boolean {
  if (!existsSync(source.root)) return false;
  if (source.kind === "git")
    return (readJsonFile(recordFile(source.root)).ref ?? source.ref ?? "") === (source.ref ?? "");
  return (
    !isExactVersion(source) ||
    readJsonFile(path.join(source.root, "package.json")).version === source.version
  );
}

export function isExactVersion(
  source: PackageSource,
): source is PackageSource & { version: string } {
  return source.kind === "npm" && /^\d+\.\d+\.\d+(-\S+)?$/.test(source.version ?? "");
}
