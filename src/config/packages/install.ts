import fs from "node:fs";
import path from "node:path";
import { withFileLock, writeFileAtomic } from "../../support/files.ts";
import { readJsonFile } from "../../support/json-file.ts";
import { execCommand } from "../../support/processes.ts";
import {
  type GitSource,
  type NpmSource,
  type PackageSource,
  recordFile,
  withoutCredentials,
} from "./source.ts";

export interface InstallOptions {
  agentDir: string;
  /** The `npmCommand` setting. */
  npmCommand?: string[];
  onProgress?(message: string): void;
}

/** pi's own packages are peers that we supply, so they must not be fetched. */
const NPM_FLAGS = ["--legacy-peer-deps", "--omit=dev", "--no-audit", "--no-fund"];
const LIMIT_MS = 10 * 60 * 1000;
const NO_SUCH_PROGRAM = 127;
const ARCHIVE = /\.(tgz|gz|zip)$/;

/** What npm and git put before each line of an error. */
const ERROR_PREFIX = /^(npm (error|ERR!)|fatal:|error:) */;
/** Lines of theirs that do not say what went wrong. */
const NOISE = /^(code |npm warn|A complete log|Cloning)/;

/** Installs a package, or brings it up to date. */
export async function installPackage(
  source: PackageSource,
  options: InstallOptions,
): Promise<void> {
  if (source.kind === "local") requireLoadable(source.root);
  remindOnce(options);
  if (source.kind === "local") return;

  const activity = fs.existsSync(source.root) ? "Updating" : "Installing";
  options.onProgress?.(`${activity} ${withoutCredentials(source.text)}…`);
  if (source.kind === "npm") await installFromNpm(source, options);
  else await installFromGit(source, options);
}

/** A local package's files are the user's own, and stay. */
export async function uninstallPackage(
  source: PackageSource,
  options: InstallOptions,
): Promise<void> {
  if (source.kind === "git") removeFolder(source.root);
  if (source.kind === "npm" && fs.existsSync(source.root)) {
    await npm(options, ["uninstall", source.name], source.prefix);
  }
}

function requireLoadable(root: string): void {
  if (!fs.existsSync(root)) throw new Error(`there is nothing at ${root}. For npm, write npm:name`);
  if (ARCHIVE.test(root)) {
    throw new Error(
      `it is an archive. Unpack it, or for an npm tarball write npm:name@file:${root}`,
    );
  }
}

function remindOnce({ agentDir, onProgress }: InstallOptions): void {
  const marker = path.join(agentDir, "pink", "package-reminder");
  if (!onProgress || fs.existsSync(marker)) return;

  onProgress("A package runs with your full rights. Install only what you trust.");
  writeFileAtomic(marker, "");
}

async function installFromNpm(source: NpmSource, options: InstallOptions): Promise<void> {
  prepareFolder(source.prefix);
  const manifest = path.join(source.prefix, "package.json");
  if (!fs.existsSync(manifest)) fs.writeFileSync(manifest, '{ "private": true }\n');

  const wanted = `${source.name}@${source.version ?? "latest"}`;
  await withFileLock(manifest, () => npm(options, ["install", wanted], source.prefix));
  if (!fs.existsSync(source.root)) throw new Error(`npmCommand left nothing at ${source.root}`);
}

/** The new copy takes the old one's place only once it is whole. */
async function installFromGit(source: GitSource, options: InstallOptions): Promise<void> {
  prepareFolder(path.dirname(source.root));
  const fresh = fs.mkdtempSync(`${source.root}.new-`);
  try {
    await clone(source, fresh);

    const { dependencies } = readJsonFile(path.join(fresh, "package.json"));
    if (dependencies) await npm(options, ["install"], fresh);

    const record = { ref: source.ref ?? "", status: await statusOf(fresh) };
    writeFileAtomic(recordFile(fresh), JSON.stringify(record));

    await setAsideIfEdited(source.root, options);
    removeFolder(source.root);
    fs.renameSync(fresh, source.root);
  } finally {
    removeFolder(fresh);
  }
}

async function clone({ url, ref }: GitSource, folder: string): Promise<void> {
  const flags = ["--quiet"];
  if (!ref) flags.push("--depth=1");

  await run(["git", "clone", ...flags, "--", url, "."], folder);
  if (ref) await run(["git", "checkout", "--quiet", ref, "--"], folder);
}

async function setAsideIfEdited(root: string, { onProgress }: InstallOptions): Promise<void> {
  const { status: statusAtInstall = "" } = readJsonFile(recordFile(root));
  if (!fs.existsSync(path.join(root, ".git"))) return;
  if ((await statusOf(root)) === statusAtInstall) return;

  const kept = `${root}.edited-${Date.now()}`;
  fs.renameSync(root, kept);
  onProgress?.(`The installed copy had been edited. It is kept in ${kept}`);
}

function statusOf(root: string): Promise<string> {
  return run(["git", "--git-dir=.git", "status", "--porcelain"], root);
}

/** Installed files stay out of the user's own repository. */
function prepareFolder(folder: string): void {
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(path.join(folder, ".gitignore"), "*\n");
}

function removeFolder(folder: string): void {
  fs.rmSync(folder, { recursive: true, force: true });
}

function npm({ npmCommand }: InstallOptions, args: string[], cwd: string): Promise<string> {
  const program = npmCommand?.length ? npmCommand : ["npm"];
  const commandLine = [...program, ...args];
  if (program.includes("npm")) commandLine.push(...NPM_FLAGS, "--prefix", cwd);
  return run(commandLine, cwd);
}

/** Returns a program's output, or throws the reason for its failure. */
async function run([command = "", ...args]: string[], cwd: string): Promise<string> {
  // Inside a git hook, these would point git at the user's own repository.
  const { GIT_DIR, GIT_WORK_TREE, GIT_INDEX_FILE, ...inherited } = process.env;
  const env = { ...inherited, GIT_TERMINAL_PROMPT: "0" };

  const result = await execCommand(command, args, { cwd, env, timeout: LIMIT_MS });
  if (result.code === 0) return result.stdout;
  if (result.killed) throw new Error(`${command} took over ten minutes`);
  if (result.code === NO_SUCH_PROGRAM) throw new Error(`${command} is not installed`);

  const complaint = complaintIn(result.stderr);
  if (complaint) throw new Error(`${command} said: ${complaint}`);
  throw new Error(`${command} exited with status ${result.code}`);
}

/** The first two lines that say something, as one. */
function complaintIn(stderr: string): string {
  const lines = stderr
    .split("\n")
    .map((line) => line.replace(ERROR_PREFIX, "").trim())
    .filter((line) => line && !NOISE.test(line));
  const firstTwo = lines.slice(0, 2).join("\n");
  return withoutCredentials(firstTwo.replace(/[.:]?\n/, "; "));
}
