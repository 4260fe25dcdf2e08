import { existsSync, realpathSync, statSync } from "node:fs";
import path from "node:path";
import type { ContextFile, Diagnostic } from "../protocol/resources.ts";
import { errorText } from "../support/errors.ts";
import { readTypedText } from "../support/files.ts";
import { ancestors, resolvePath } from "../support/paths.ts";

const CONTEXT_NAMES = ["AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"];
const LOOKS_LIKE_PATH = /^(\S+\.(md|txt)|[.~]*\/\S+)$/i;

/** The first of some files that exists. */
export function readFirst(files: string[], diagnostics: Diagnostic[]): ContextFile | undefined {
  const file = files.find(existsSync);
  if (file === undefined) return undefined;

  try {
    return { path: file, content: readTypedText(file).replace(/\r\n?/g, "\n") };
  } catch (error) {
    const message = `${file} is not loaded: ${errorText(error)}.`;
    diagnostics.push({ type: "warning", path: file, message });
    return undefined;
  }
}

/** One from each folder: the agent directory, then from the root down to `cwd`. */
export function loadContextFiles(
  cwd: string,
  agentDir: string,
  diagnostics: Diagnostic[],
): ContextFile[] {
  const folders = new Set([agentDir, ...ancestors(cwd).reverse()]);
  const files: ContextFile[] = [];
  for (const folder of folders) {
    const candidates = CONTEXT_NAMES.map((name) => path.join(folder, name));
    const file = readFirst(candidates, diagnostics);
    if (file?.content.trim()) files.push(file);
  }
  return files.filter((file, at) => !files.slice(at + 1).some((inner) => isCopyOf(file, inner)));
}

/** A git worktree inside its repository has its own copy of the repository's file. */
function isCopyOf(outer: ContextFile, inner: ContextFile): boolean {
  if (path.basename(outer.path) !== path.basename(inner.path)) return false;

  const repository = repositoryAt(path.dirname(inner.path));
  return repository !== undefined && repository === repositoryAt(path.dirname(outer.path));
}

/** The git directory that all of a repository's worktrees share, if `folder` is the top of one. */
function repositoryAt(folder: string): string | undefined {
  const dotGit = path.join(folder, ".git");
  try {
    if (statSync(dotGit).isDirectory()) return realpathSync(dotGit);

    const own = path.resolve(folder, readTypedText(dotGit).replace("gitdir:", "").trim());
    return realpathSync(path.resolve(own, readTypedText(path.join(own, "commondir")).trim()));
  } catch {
    // No checkout, or a submodule, which has no `commondir`.
    return undefined;
  }
}

export interface PromptText {
  content: string;
  /** The file that it was read from. */
  path?: string;
}

/** A prompt given as text, or as the path of a file that holds it. */
export function textOrFile(
  cwd: string,
  given: string,
  diagnostics: Diagnostic[],
): PromptText | undefined {
  const file = resolvePath(cwd, given);
  if (given && existsSync(file)) return readFirst([file], diagnostics);

  if (LOOKS_LIKE_PATH.test(given)) {
    const message = `There is no file at ${file}, so "${given}" itself is the prompt.`;
    diagnostics.push({ type: "warning", message });
  }
  return { content: given };
}
