import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Static } from "typebox";
import * as Type from "typebox/type";
import type { Tool, ToolContext, ToolResult } from "../protocol/tool.ts";
import { onFile, touchedPaths } from "./files.ts";
import { textResult } from "./result.ts";
import { type TruncationResult, truncateHead, truncateLine } from "./truncate.ts";

export interface SearchToolDetails {
  truncation?: TruncationResult;
  matchLimitReached?: number;
  resultLimitReached?: number;
  entryLimitReached?: number;
  linesTruncated?: boolean;
}

type SearchResult = ToolResult<SearchToolDetails>;

const MATCH_LIMIT = 100;
const FILE_LIMIT = 1000;
const ENTRY_LIMIT = 500;
const READ_ONLY = { readOnlyHint: true };

const pathParameter = Type.Optional(Type.String({ description: "Default: the working directory" }));

function limitParameter(usual: number) {
  return Type.Optional(Type.Number({ minimum: 1, description: `Default: ${usual}` }));
}

const grepParameters = Type.Object({
  pattern: Type.String({ description: "A regular expression, unless literal is set" }),
  path: pathParameter,
  glob: Type.Optional(Type.String({ description: "Only files like this, such as *.ts" })),
  ignoreCase: Type.Optional(Type.Boolean()),
  literal: Type.Optional(Type.Boolean()),
  context: Type.Optional(
    Type.Integer({ minimum: 0, description: "Lines to show around each match" }),
  ),
  limit: limitParameter(MATCH_LIMIT),
});

const findParameters = Type.Object({
  pattern: Type.String({ minLength: 1 }),
  path: pathParameter,
  limit: limitParameter(FILE_LIMIT),
});

const lsParameters = Type.Object({ path: pathParameter, limit: limitParameter(ENTRY_LIMIT) });

type GrepRequest = Static<typeof grepParameters>;
type FindRequest = Static<typeof findParameters>;

export function createGrepTool(cwd: string): Tool<typeof grepParameters, SearchToolDetails> {
  return {
    name: "grep",
    label: "grep",
    description:
      "Search the content of files, leaving out what .gitignore names. Returns path:line: text.",
    promptSnippet: "search the content of files",
    annotations: READ_ONLY,
    parameters: grepParameters,
    effects: (request) => ({ reads: touchedPaths(cwd, request) }),
    execute: (_id, request, signal, _onUpdate, context) =>
      onFile("search", cwd, request.path ?? ".", (root) => grep(root, request, signal, context)),
  };
}

export function createFindTool(cwd: string): Tool<typeof findParameters, SearchToolDetails> {
  return {
    name: "find",
    label: "find",
    description:
      "Find files by a glob such as *.json or src/**/*.ts, leaving out what .gitignore names.",
    promptSnippet: "find files by name",
    annotations: READ_ONLY,
    parameters: findParameters,
    effects: (request) => ({ reads: touchedPaths(cwd, request) }),
    execute: (_id, request, signal, _onUpdate, context) =>
      onFile("search", cwd, request.path ?? ".", (root) => find(root, request, signal, context)),
  };
}

export function createLsTool(cwd: string): Tool<typeof lsParameters, SearchToolDetails> {
  return {
    name: "ls",
    label: "ls",
    description: "List a directory, hidden files included. Directories end in /.",
    promptSnippet: "list a directory",
    annotations: READ_ONLY,
    parameters: lsParameters,
    effects: (request) => ({ reads: touchedPaths(cwd, request) }),
    execute: (_id, { path = ".", limit = ENTRY_LIMIT }, _signal, _onUpdate, context) =>
      onFile("list", cwd, path, async (root) => list(root, limit, context)),
  };
}

/** A file, a NUL, a line number, `:` for a match or `-` for a line near one, and the text. */
const GREP_ROW = /^(?:\.\/)?([^\0]*)\0(\d+)([:-])(.*)$/s;

async function grep(
  root: string,
  request: GrepRequest,
  signal?: AbortSignal,
  context?: ToolContext,
): Promise<SearchResult> {
  const { glob, limit = MATCH_LIMIT } = request;
  const { globMatcher, ripgrep } = await import("./ripgrep.ts");
  const { directory, target } = placeToSearch(root);
  const isWanted = glob ? await globMatcher(glob) : () => true;

  const lines: string[] = [];
  const details: SearchToolDetails = {};
  let matches = 0;
  for await (const row of ripgrep(grepArguments(request, target), directory, signal)) {
    const [, file, lineNumber, mark, content = ""] = GREP_ROW.exec(row) ?? [];
    if (!file || !isWanted(file) || context?.isHidden?.(join(directory, file))) continue;

    if (mark === ":") matches++;
    if (matches > limit) return listing(lines, "", { ...details, matchLimitReached: limit });

    const { text, wasTruncated } = truncateLine(content);
    if (wasTruncated) details.linesTruncated = true;
    lines.push(`${file}${mark}${lineNumber}${mark} ${text}`);
  }
  return listing(lines, "No matches.", details);
}

/** Where to run ripgrep, and on what, so that the paths in its output are short. */
function placeToSearch(root: string): { directory: string; target: string } {
  const stat = fs.statSync(root);
  if (stat.isFile()) return { directory: dirname(root), target: basename(root) };
  if (stat.isDirectory()) return { directory: root, target: "." };
  throw new Error("it is neither a file nor a directory");
}

function grepArguments(request: GrepRequest, target: string): string[] {
  const { pattern, ignoreCase, literal, context = 0 } = request;
  const flags = [
    "--line-number",
    "--with-filename",
    "--null",
    "--no-heading",
    "--max-columns=2000",
    "--max-columns-preview",
    `--context=${context}`,
  ];
  if (ignoreCase) flags.push("--ignore-case");
  if (literal) flags.push("--fixed-strings");
  return [...flags, `--regexp=${pattern}`, "--", target];
}

async function find(
  root: string,
  { pattern, limit = FILE_LIMIT }: FindRequest,
  signal?: AbortSignal,
  context?: ToolContext,
): Promise<SearchResult> {
  const { globMatcher, ripgrep } = await import("./ripgrep.ts");
  requireDirectory(root);
  const glob = pattern.startsWith(`${root}/`) ? pattern.slice(root.length + 1) : pattern;
  const isWanted = await globMatcher(glob);

  const files: string[] = [];
  for await (const file of ripgrep(["--files"], root, signal)) {
    if (!isWanted(file) || context?.isHidden?.(join(root, file))) continue;
    if (files.length >= limit) return listing(files.sort(), "", { resultLimitReached: limit });
    files.push(file);
  }
  return listing(files.sort(), "No files match.", {});
}

function list(root: string, limit: number, context?: ToolContext): SearchResult {
  requireDirectory(root);
  const isShown = (name: string): boolean => !context?.isHidden?.(join(root, name));
  const names = fs.readdirSync(root).filter(isShown).sort(compareIgnoringCase);

  const lines = names.slice(0, limit).map((name) => {
    const isDirectory = fs.existsSync(`${join(root, name)}/`);
    return isDirectory ? `${name}/` : name;
  });

  const details: SearchToolDetails = {};
  if (names.length > limit) details.entryLimitReached = limit;
  return listing(lines, "The directory is empty.", details);
}

function compareIgnoringCase(first: string, second: string): number {
  return first.toLowerCase() < second.toLowerCase() ? -1 : 1;
}

function requireDirectory(root: string): void {
  if (!fs.statSync(root).isDirectory()) throw new Error("it is not a directory");
}

function listing(lines: string[], whenEmpty: string, limits: SearchToolDetails): SearchResult {
  const details = { ...limits };
  const notes: string[] = [];

  const limit = limits.matchLimitReached ?? limits.resultLimitReached ?? limits.entryLimitReached;
  if (limit) notes.push(`Stopped at the limit of ${limit}. Narrow the search, or raise limit.`);

  const truncation = truncateHead(lines.join("\n"), { maxLines: Number.MAX_SAFE_INTEGER });
  if (truncation.truncated) {
    details.truncation = truncation;
    notes.push("Cut at 50KB.");
  }

  const hasDetails = Object.values(details).some(Boolean);
  return textResult(truncation.content || whenEmpty, hasDetails ? details : undefined, notes);
}
