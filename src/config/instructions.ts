import { existsSync } from "node:fs";
import path from "node:path";
import type { ContextFile, Diagnostic } from "../protocol/resources.ts";
import { errorText } from "../support/errors.ts";
import { readTypedText } from "../support/files.ts";
import { ancestors, resolvePath } from "../support/paths.ts";

const CONTEXT_NAMES = ["AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"];

/** The first of some files that exists. */
export function readFirst(files: string[], diagnostics: Diagnostic[]): ContextFile | undefined {
  const file = files.find(existsSync);
  try {
    return file === undefined
      ? undefined
      : { path: file, content: readTypedText(file).replace(/\r\n?/g, "\n") };
  } catch (error) {
    diagnostics.push({
      type: "warning",
      path: file,
      message: `${file} is not loaded: ${errorText(error)}.`,
    });
    return undefined;
  }
}

/** One from each folder: the agent directory, then from the root down to `cwd`. */
export function loadContextFiles(
  cwd: string,
  agentDir: string,
  diagnostics: Diagnostic[],
): ContextFile[] {
  return [...new Set([agentDir, ...ancestors(cwd).reverse()])]
    .flatMap(
      (folder) =>
        readFirst(
          CONTEXT_NAMES.map((name) => path.join(folder, name)),
          diagnostics,
        ) ?? [],
    )
    .filter(({ content }) => content.trim());
}

/** A prompt given as text, or as the path of a file that holds it. */
export function textOrFile(
  cwd: string,
  given: string,
  diagnostics: Diagnostic[],
): string | undefined {
  const file = resolvePath(cwd, given);
  if (given && existsSync(file)) return readFirst([file], diagnostics)?.content;
  if (/^(\S+\.(md|txt)|[.~]*\/\S+)$/i.test(given))
    diagnostics.push({
      type: "warning",
      message: `There is no file at ${file}, so "${given}" itself is the prompt.`,
    });
  return given;
}
