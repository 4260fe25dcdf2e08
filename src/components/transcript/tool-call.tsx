import path from "node:path";
import type { ReactNode } from "react";
import { imagesOf, textOf } from "../../protocol/messages.ts";
import type { ToolResult } from "../../protocol/tool.ts";
import { abbreviateHome } from "../../support/paths.ts";
import { isRecord } from "../../support/schema.ts";
import { plural } from "../../support/text.ts";
import { displayable, oneLine, truncateToWidth, wrap } from "../../terminal/text.ts";
import { respell } from "../../tools/spellings.ts";
import { formatSize } from "../../tools/truncate.ts";
import { Diff, diffTotals } from "../diff.tsx";
import { Highlighter } from "../markdown/highlight.ts";
import { Rows } from "../render.tsx";
import { muted, theme } from "../theme.ts";
import { diffOf, type ToolBlock } from "./blocks.ts";
import {
  BlockCall,
  callMark,
  cutFact,
  dimOutput,
  draftSubject,
  excerptRows,
  hiddenCount,
  type Layout,
  moreLines,
  outputLines,
  SHOWN,
  timeFact,
} from "./call.tsx";
import { draftLines } from "./draft.ts";
import { isScript, ScriptCall } from "./script-call.tsx";
import { BashCall } from "./shell-call.tsx";

export { callMark, type Layout };

const FILE_TOOLS = new Set(["read", "edit", "write", "ls"]);
const WRITING_TOOLS = new Set(["edit", "write"]);
const SEARCH_TOOLS = new Set(["grep", "find"]);

const LONGEST_FOLDED = { arguments: 120, error: 600 };
/** Arguments that are still streaming show their size once they are longer than this. */
const LONG_DRAFT = 1000;
const SHORTEST_TIMED_MS = 1000;

/** What came of a call: a remark for its heading, and what goes below that. */
interface Outcome {
  fact?: string;
  body?: ReactNode;
}

export function ToolCall({ block: sent, layout }: { block: ToolBlock; layout: Layout }): ReactNode {
  const block = { ...sent, args: respell(sent.name, sent.args) };
  if (block.name === "bash") return <BashCall block={block} layout={layout} />;
  if (isScript(block)) return <ScriptCall block={block} layout={layout} />;

  const name = theme.fg("toolTitle", theme.bold(oneLine(block.name)));
  const title = `${name} ${subjectOf(block, layout)}`;
  const { fact = "", body } = outcomeOf(block, layout);
  const time = timeFact(block.durationMs ?? layout.elapsedMs, SHORTEST_TIMED_MS);
  const facts = [fact, cutFact(block.result?.details), time];
  return (
    <BlockCall block={block} title={title} facts={facts} layout={layout}>
      {body}
    </BlockCall>
  );
}

function subjectOf({ name, args, draft }: ToolBlock, { cwd, isExpanded }: Layout): string {
  if (draft) return draftSubject(draft.start);
  if (FILE_TOOLS.has(name)) return oneLine(shortPath(args.path, cwd) || ".");

  if (SEARCH_TOOLS.has(name)) {
    const pattern = `${args.pattern ?? ""}`;
    const place = shortPath(args.path, cwd);
    return oneLine(place ? `${pattern} in ${place}` : pattern);
  }

  const pairs = Object.entries(args).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  const given = pairs.join(", ");
  if (isExpanded) return muted(displayable(given));
  return muted(truncateToWidth(oneLine(given), LONGEST_FOLDED.arguments));
}

/** Empty for the working directory itself, and for anything that is no path. */
function shortPath(given: unknown, cwd: string): string {
  if (typeof given !== "string") return "";

  const full = path.resolve(cwd, given);
  if (full === cwd) return "";
  if (full.startsWith(cwd + path.sep)) return path.relative(cwd, full);
  return abbreviateHome(full);
}

function outcomeOf(block: ToolBlock, layout: Layout): Outcome {
  const { name, result } = block;
  if (block.draft || !result) return { fact: progressFact(block), body: draftBody(block, layout) };
  if (block.isError) return errorOutcome(result, layout);

  const diff = diffOf(block);
  if (diff) return diffOutcome(diff, String(block.args.path), layout);
  if (name === "write") return writeOutcome(block, layout);
  if (name === "read") return readOutcome(block, result, layout);

  const lines = outputLines(textOf(result.content, "\n"));
  const rows = excerptRows({ lines, end: "head", limit: SHOWN.output, paint: dimOutput, layout });
  return { body: <Rows rows={rows} /> };
}

/** For a call that has no result. */
function progressFact({ draft, stage }: ToolBlock): string {
  if (draft && draft.length > LONG_DRAFT) return muted(formatSize(draft.length));
  if (!draft && stage === "done") return muted("not run");
  return "";
}

/** The end of a file's text, as it arrives. */
function draftBody({ name, draft }: ToolBlock, layout: Layout): ReactNode {
  if (!draft || !WRITING_TOOLS.has(name)) return undefined;

  const latest = draftLines(draft).slice(-SHOWN.draft);
  if (latest.length === 0) return undefined;
  return codeExcerpt(latest.join("\n"), draftSubject(draft.start), layout);
}

function errorOutcome({ content }: ToolResult, { isExpanded, width }: Layout): Outcome {
  const text = textOf(content, "\n");
  const shown = isExpanded ? text : text.slice(0, LONGEST_FOLDED.error);
  return { body: <Rows rows={wrap(theme.fg("error", displayable(shown)), width - 2)} /> };
}

function diffOutcome(diff: string, file: string, { isExpanded, width }: Layout): Outcome {
  const lines = diff.split("\n");
  const hidden = isExpanded ? 0 : hiddenCount(lines.length, SHOWN.diff);
  const shown = lines.slice(0, lines.length - hidden).join("\n");

  const body = (
    <>
      <Diff diff={shown} width={width - 2} file={file} />
      {hidden > 0 && <Rows rows={[moreLines(hidden)]} />}
    </>
  );
  return { fact: diffTotals(diff), body };
}

function writeOutcome({ args }: ToolBlock, layout: Layout): Outcome {
  const content = String(args.content);
  const size = plural(outputLines(content).length, "line");
  return { fact: muted(size), body: codeExcerpt(content, args.path, layout) };
}

function readOutcome({ args }: ToolBlock, result: ToolResult, layout: Layout): Outcome {
  if (imagesOf(result.content).length > 0) return {};

  const text = textOf(result.content, "\n");
  const fact = muted(rangeRead(text, args.offset, result.details));
  if (!layout.isExpanded) return { fact };
  return { fact, body: codeExcerpt(text, args.path, layout) };
}

/** What the details do not say is worked out from the text. */
function rangeRead(text: string, offset: unknown, details: unknown): string {
  const reported = isRecord(details) && isRecord(details.lines) ? details.lines : {};
  const { from = offset ?? 1 } = reported;
  const { to = Number(from) + outputLines(text).length - 1 } = reported;
  const { total = to } = reported;

  const isWholeFile = from === 1 && to === total;
  if (isWholeFile) return plural(Number(total), "line");
  return oneLine(`lines ${from}-${to} of ${total}`);
}

function codeExcerpt(code: string, file: unknown, layout: Layout): ReactNode {
  const highlighter = new Highlighter(path.extname(String(file)).slice(1));
  const paint = (line: string): string => highlighter.line(line);
  const lines = code.trimEnd().split(/\r?\n/);
  return <Rows rows={excerptRows({ lines, end: "head", limit: SHOWN.content, paint, layout })} />;
}
