import fs from "node:fs";
import path from "node:path";
import { withFileLock, writeFileAtomic } from "../../support/files.ts";
import { readJsonFile } from "../../support/json-file.ts";
import { execCommand } from "../../support/processes.ts";
import { type PackageSource, recordFile, withoutCredentials } from "./source.ts";

export interface InstallOptions {
  agentDir: string;
  /** The `npmCommand` setting. */
  npmCommand?: string[];
  onProgress?(message: string): void;
}

/** pi's own packages are peers that we supply, so they must not be fetched. */
const NPM_FLAGS = ["--legacy-peer-deps", "--omit=dev", "--no-audit", "--no-fund"];
const LIMIT_MS = 10 * 60 * 1000;

async function run([command = "", ...args]: string[], cwd: string): Promise<string> {
  // Inside a git hook, these would point git at the user's own repository.
  const { GIT_DIR, GIT_WORK_TREE, GIT_INDEX_FILE, ...inherited } = process.env;
  const env = { ...inherited, GIT_TERMINAL_PROMPT: "0" };
  const { code, stdout, stderr, killed } = await execCommand(command, args, {
    cwd,
    env,
    timeout: LIMIT_MS,
  });
  if (code === 0) return stdout;
  if (code === 127 || killed)
    throw new Error(`${command} ${killed ? "took over ten minutes" : "is not installed"}`);
  const lines = stderr
    .split("\n")
    .map((line) => line.replace(/^(npm (error|ERR!)|fatal:|error:) */, "").trim());
  const said = lines.filter(
    (line) => line && !/^(code |npm warn|A complete log|Cloning)/.test(line),
  );
  const words = withoutCredentials(
    said
      .slice(0, 2)
      .join("\n")
      .replace(/[.:]?\n/, "; "),
  );
  throw new Error(words ? `${command} said: ${words}` : `${command} exited with status ${code}`);
}

function npm({ npmCommand }: InstallOptions, args: string[], cwd: string): Promise<string> {
  const command = npmCommand?.length ? npmCommand : ["npm"];
  return run(
    [...command, ...args, ...(command.includes("npm") ? [...NPM_FLAGS, "--prefix", cwd] : [])],
    cwd,
  );
}

/** Installed files stay out of the user's own repository. */
function prepareFolder(folder: string): void {
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(path.join(folder, ".gitignore"), "*\n");
}

function remindOnce({ agentDir, onProgress }: InstallOptions): void {
  const reminded = path.join(agentDir, "pink", "package-reminder");
  if (!onProgress || fs.existsSync(reminded)) return;
  onProgress("A package runs with your full rights. Install only what you trust.");
  writeFileAtomic(reminded, "");
}

/** Installs a package, or brings it up to date. */
export async function installPackage(
  source: PackageSource,
  options: InstallOptions,
): Promise<void> {
  const isPresent = fs.existsSync(source.root);
  if (source.kind === "local" && !isPresent)
    throw new Error(`there is nothing at ${source.root}. For npm, write npm:name`);
  if (source.kind === "local" && /\.(tgz|gz|zip)$/.test(source.root))
    throw new Error(
      `it is an archive. Unpack it, or for an npm tarball write npm:name@file:${source.root}`,
    );
  remindOnce(options);
  if (source.kind === "local") return;
  options.onProgress?.(
    `${isPresent ? "Updating" : "Installing"} ${withoutCredentials(source.text)}…`,
  );
  await (source.kind === "npm" ? installFromNpm(source, options) : installFromGit(source, options));
}

async function installFromNpm(
  source: PackageSource & { kind: "npm" },
  options: InstallOptions,
): Promise<void> {
  const manifest = path.join(source.prefix, "package.json");
  prepareFolder(source.prefix);
  if (!fs.existsSync(manifest)) fs.writeFileSync(manifest, '{ "private": true }\n');
  await withFileLock(manifest, () =>
    npm(options, ["install", `${source.name}@${source.version ?? "latest"}`], source.prefix),
  );
  if (!fs.existsSync(source.root)) throw new Error(`npmCommand left nothing at ${source.root}`);
}

const statusOf = (clone: string): Promise<string> =>
  run(["git", "--git-dir=.git", "status", "--porcelain"], clone);

/** The new copy takes the old one's place only once it is whole. One that the user has edited is kept beside it. */
async function installFromGit(
  source: PackageSource & { kind: "git" },
  options: InstallOptions,
): Promise<void> {
  prepareFolder(path.dirname(source.root));
  const fresh = fs.mkdtempSync(`${source.root}.new-`);
  try {
    await run(
      ["git", "clone", "--quiet", ...(source.ref ? [] : ["--depth=1"]), "--", source.url, "."],
      fresh,
    );
    if (source.ref) await run(["git", "checkout", "--quiet", source.ref, "--"], fresh);
    if (readJsonFile(path.join(fresh, "package.json")).dependencies)
      await npm(options, ["install"], fresh);
    writeFileAtomic(
      recordFile(fresh),
      JSON.stringify({ ref: source.ref ?? "", status: await statusOf(fresh) }),
    );
    const { status = "" } = readJsonFile(recordFile(source.root));
    if (fs.existsSync(path.join(source.root, ".git")) && (await statusOf(source.root)) !== status) {
      const kept = `${source.root}.edited-${Date.now()}`;
      fs.renameSync(source.root, kept);
      options.onProgress?.(`The installed copy had been edited. It is kept in ${kept}`);
    }
    fs.rmSync(source.root, { recursive: true, force: true });
    fs.renameSync(fresh, source.root);
  } finally {
    fs.rmSync(fresh, { recursive: true, force: true });
  }
}

/** A local package's files are the user's own, and stay. */
export async function uninstallPackage(
  source: PackageSource,
  options: InstallOptions,
): Promise<void> {
  if (source.kind === "git") fs.rmSync(source.root, { recursive: true, force: true });
  if (source.kind === "npm" && fs.existsSync(source.root))
    await npm(options, ["uninstall", source.name], source.prefix);
}
