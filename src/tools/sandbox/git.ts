import fs from "node:fs";
import path from "node:path";
import { readTextFile } from "../../support/files.ts";
import { execCommand } from "../../support/processes.ts";
import type { Rule } from "./rule.ts";

/** The repository that a project is in. Its folders may lie outside the project. */
export interface Repository {
  top: string;
  /** Shared by all its worktrees. */
  commonDir: string;
  hooks: string;
}

const QUESTIONS = ["--show-toplevel", "--git-dir", "--git-common-dir", "--git-path", "hooks"];

export async function findRepository(
  git: string | undefined,
  project: string,
): Promise<Repository | undefined> {
  if (!git) return undefined;
  const { code, stdout } = await execCommand(git, ["rev-parse", ...QUESTIONS], { cwd: project });
  if (code !== 0) return undefined;

  const answers = stdout.split("\n").map((answer) => path.resolve(project, answer));
  const [top = "", gitDir = "", commonDir = "", hooks = ""] = answers;
  return belongsTo(top, gitDir, commonDir) ? { top, commonDir, hooks } : undefined;
}

/** An earlier command may have left a `.git` that points at a stranger, which won't point back. */
function belongsTo(top: string, gitDir: string, commonDir: string): boolean {
  const dotGit = path.join(top, ".git");
  if (gitDir === dotGit) return commonDir === dotGit && !fs.lstatSync(dotGit).isSymbolicLink();

  const worktreeLink = readTextFile(path.join(gitDir, "gitdir"))?.trim();
  if (worktreeLink) {
    const isListed = path.dirname(gitDir) === path.join(commonDir, "worktrees");
    return isListed && path.resolve(gitDir, worktreeLink) === dotGit;
  }

  const config = readTextFile(path.join(gitDir, "config")) ?? "";
  const [, submoduleLink] = /^\s*worktree = (.+)$/m.exec(config) ?? [];
  return commonDir === gitDir && !!submoduleLink && path.resolve(gitDir, submoduleLink) === top;
}

/** Git can record commits, but cannot be told to run anything. */
export function gitRules(project: string, repository: Repository | undefined): Rule[] {
  const nested = foldersIn(project).filter((folder) => fs.existsSync(path.join(folder, ".git")));
  const rules = [project, ...nested].flatMap(checkoutRules);
  if (!repository) return rules;

  const { top, commonDir, hooks } = repository;
  rules.push({ path: commonDir, access: "write" }, ...gitDirRules(commonDir));
  if (hooks !== top) rules.push({ path: hooks, access: "read", ifMissing: "reserve" });
  return rules;
}

/** In a worktree or a submodule, `.git` is a file that says where the settings are. */
function checkoutRules(folder: string): Rule[] {
  const dotGit = path.join(folder, ".git");
  const isFile = fs.lstatSync(dotGit, { throwIfNoEntry: false })?.isFile();
  return isFile ? [{ path: dotGit, access: "read" }] : gitDirRules(dotGit);
}

function gitDirRules(gitDir: string): Rule[] {
  const readOnly = (...names: string[]): Rule => ({ path: path.join(...names), access: "read" });
  const worktreeRules = (folder: string): Rule[] =>
    ["commondir", "gitdir", "config.worktree"].map((name) => readOnly(folder, name));

  return [
    readOnly(gitDir, "config"),
    { ...readOnly(gitDir, "hooks"), ifMissing: "reserve" },
    // Either of these would bring in other settings.
    { ...readOnly(gitDir, "commondir"), ifMissing: "set-aside" },
    { ...readOnly(gitDir, "config.worktree"), ifMissing: "set-aside" },
    ...foldersIn(path.join(gitDir, "worktrees")).flatMap(worktreeRules),
    ...submodulesIn(path.join(gitDir, "modules")).flatMap(gitDirRules),
  ];
}

/** A submodule's name may have slashes in it. */
function submodulesIn(parent: string): string[] {
  const isGitDir = (folder: string): boolean => fs.existsSync(path.join(folder, "HEAD"));
  return foldersIn(parent).flatMap((folder) => (isGitDir(folder) ? folder : submodulesIn(folder)));
}

function foldersIn(parent: string): string[] {
  try {
    const entries = fs.readdirSync(parent, { withFileTypes: true });
    return entries.filter((one) => one.isDirectory()).map(({ name }) => path.join(parent, name));
  } catch {
    return [];
  }
}
