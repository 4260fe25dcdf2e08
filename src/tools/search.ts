import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import * as Type from "typebox/type";
import type { Tool, ToolResult } from "../protocol/tool.ts";
import { onFile } from "./files.ts";
import { textResult } from "./result.ts";
import { type TruncationResult, truncateHead, truncateLine } from "./truncate.ts";

export interface SearchToolDetails {
  truncation?: TruncationResult;
  matchLimitReached?: number;
  resultLimitReached?: number;
  entryLimitReached?: number;
  linesTruncated?: boolean;
}

const Where = Type.Optional(Type.String({ description: "Default: the working directory" }));
const limitOf = (usual: number) =>
  Type.Optional(Type.Number({ minimum: 1, description: `Default: ${usual}` }));
const READ_ONLY = { readOnlyHint: true };

const grepParameters = Type.Object({
  pattern: Type.String({ description: "A regular expression, unless literal is set" }),
  path: Where,
  glob: Type.Optional(Type.String({ description: "Only files like this, such as *.ts" })),
  ignoreCase: Type.Optional(Type.Boolean()),
  literal: Type.Optional(Type.Boolean()),
  context: Type.Optional(
    Type.Integer({ minimum: 0, description: "Lines to show around each match" }),
  ),
  limit: limitOf(100),
});
const findParameters = Type.Object({
  pattern: Type.String({ minLength: 1 }),
  path: Where,
  limit: limitOf(1000),
});
const lsParameters = Type.Object({ path: Where, limit: limitOf(500) });

function listing(
  lines: string[],
  none: string,
  limits: SearchToolDetails,
): ToolResult<SearchToolDetails> {
  const truncation = truncateHead(lines.join("\n"), { maxLines: Number.MAX_SAFE_INTEGER });
  const limit = limits.matchLimitReached ?? limits.resultLimitReached ?? limits.entryLimitReached;
  const details = { ...limits, ...(truncation.truncated && { truncation }) };
  return textResult(
    truncation.content || none,
    Object.values(details).some(Boolean) ? details : undefined,
    limit && `Stopped at the limit of ${limit}. Narrow the search, or raise limit.`,
    truncation.truncated && "Cut at 50KB.",
  );
}

export function createGrepTool(cwd: string): Tool<typeof grepParameters, SearchToolDetails> {
  return {
    name: "grep",
    label: "grep",
    description:
      "Search the content of files, leaving out what .gitignore names. Returns path:line: text.",
    promptSnippet: "search the content of files",
    annotations: READ_ONLY,
    parameters: grepParameters,
    execute: (
      _id,
      { pattern, path = ".", glob, ignoreCase, literal, context = 0, limit = 100 },
      signal,
    ) =>
      onFile("search", cwd, path, async (root) => {
        const { globMatcher, ripgrep } = await import("./ripgrep.ts");
        const stat = fs.statSync(root);
        if (!stat.isFile() && !stat.isDirectory())
          throw new Error("it is neither a file nor a directory");
        const isWanted = glob ? await globMatcher(glob) : () => true;
        const flags = ["-nH0", "--no-heading", "-M2000", "--max-columns-preview", `-C${context}`];
        const args = [
          ...flags,
          ...(ignoreCase ? ["-i"] : []),
          ...(literal ? ["-F"] : []),
          `--regexp=${pattern}`,
        ];
        const [directory, target] = stat.isFile() ? [dirname(root), basename(root)] : [root, "."];
        const lines: string[] = [];
        const details: SearchToolDetails = {};
        let matches = 0;
        for await (const row of ripgrep([...args, "--", target], directory, signal)) {
          const [, file, line, mark, content = ""] =
            /^(?:\.\/)?([^\0]*)\0(\d+)([:-])(.*)$/s.exec(row) ?? [];
          if (!file || !isWanted(file)) continue;
          if (mark === ":" && ++matches > limit)
            return listing(lines, "", { ...details, matchLimitReached: limit });
          const { text, wasTruncated } = truncateLine(content);
          if (wasTruncated) details.linesTruncated = true;
          lines.push(`${file}${mark}${line}${mark} ${text}`);
        }
        return listing(lines, "No matches.", details);
      }),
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
    execute: (_id, { pattern, path = ".", limit = 1000 }, signal) =>
      onFile("search", cwd, path, async (root) => {
        const { globMatcher, ripgrep } = await import("./ripgrep.ts");
        if (!fs.statSync(root).isDirectory()) throw new Error("it is not a directory");
        const isWanted = await globMatcher(
          pattern.startsWith(`${root}/`) ? pattern.slice(root.length + 1) : pattern,
        );
        const files: string[] = [];
        for await (const file of ripgrep(["--files"], root, signal)) {
          if (!isWanted(file)) continue;
          if (files.length >= limit)
            return listing(files.sort(), "", { resultLimitReached: limit });
          files.push(file);
        }
        return listing(files.sort(), "No files match.", {});
      }),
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
    execute: (_id, { path = ".", limit = 500 }) =>
      onFile("list", cwd, path, async (root) => {
        if (!fs.statSync(root).isDirectory()) throw new Error("it is not a directory");
        const names = fs
          .readdirSync(root)
          .sort((a, b) => (a.toLowerCase() < b.toLowerCase() ? -1 : 1));
        const lines = names
          .slice(0, limit)
          .map((name) => (fs.existsSync(`${join(root, name)}/`) ? `${name}/` : name));
        return listing(
          lines,
          "The directory is empty.",
          names.length > limit ? { entryLimitReached: limit } : {},
        );
      }),
  };
}
