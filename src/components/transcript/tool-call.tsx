import path from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { ReactNode } from "react";
import { imagesOf, textOf } from "../../protocol/messages.ts";
import { abbreviateHome } from "../../support/paths.ts";
import { isRecord } from "../../support/schema.ts";
import { plural } from "../../support/text.ts";
import { keyText } from "../../terminal/keybindings.ts";
import { displayable, oneLine, truncateToWidth, wrap } from "../../terminal/text.ts";
import { formatSize } from "../../tools/truncate.ts";
import { Diff, diffTotals } from "../diff.tsx";
import { Highlighter } from "../markdown/highlight.ts";
import { Gutter, Rows } from "../render.tsx";
import { accent, muted, theme } from "../theme.ts";
import { diffOf, type ShellBlock, type ToolBlock } from "./blocks.ts";

export interface Layout {
  /** Of the whole row, gutter included. */
  width: number;
  isExpanded: boolean;
  cwd: string;
  /** How long a running call has taken so far. */
  elapsedMs?: number;
}

const SHOWN = { output: 5, content: 10, diff: 40, command: 3 };
/** The bash tool ends its text with notes for the model. The heading says the same in fewer words. */
const BASH_NOTES =
  /(?:^|\n\n)\[((?:This is the end of \d+ lines of output\. .*?\.)?) ?(Exit status \d+|Aborted|Timed out after \S+ s)?\.?\]$/;

export function formatDuration(ms: number): string {
  if (ms < 60_000) return `${(ms / 1000).toFixed(ms < 10_000 && ms % 1000 ? 1 : 0)}s`;
  return `${Math.floor(ms / 60_000)}m ${Math.floor(ms / 1000) % 60}s`;
}

export const moreLines = (count: number, where = "more"): string =>
  muted(`… ${plural(count, `${where} line`)} (${keyText("app.tools.expand")})`);

export function callMark({
  stage,
  isError,
  result,
}: Pick<ToolBlock, "stage" | "isError" | "result">): string {
  if (stage !== "done") return accent("○");
  return isError ? theme.fg("error", "✗") : result ? theme.fg("success", "●") : muted("○");
}

/** A progress bar redraws its line with CR, and only its last state counts. */
function outputLines(text: string): string[] {
  const lines = stripVTControlCharacters(text).trimEnd().split(/\r?\n/);
  return lines.length === 1 && !lines[0]
    ? []
    : lines.map((line) => line.slice(line.trimEnd().lastIndexOf("\r") + 1));
}

function excerpt(
  lines: string[],
  end: "head" | "tail",
  count: number,
  layout: Layout,
  paint: (line: string) => string,
): string[] {
  const width = layout.width - 2;
  if (layout.isExpanded)
    return lines.flatMap((line) => wrap(paint(displayable(line)), width, false));
  const hidden = lines.length > count + 1 ? lines.length - count : 0;
  const shown = end === "head" ? lines.slice(0, lines.length - hidden) : lines.slice(hidden);
  const rows = shown.map((line) =>
    truncateToWidth(paint(displayable(line.slice(0, 4 * width))), width),
  );
  if (!hidden) return rows;
  return end === "head"
    ? [...rows, truncateToWidth(moreLines(hidden), width)]
    : [truncateToWidth(moreLines(hidden, "earlier"), width), ...rows];
}

function Call({
  mark,
  title,
  facts,
  layout,
  children,
}: {
  mark: string;
  title: string;
  facts: unknown[];
  layout: Layout;
  children: ReactNode;
}): ReactNode {
  const after = facts.filter(Boolean).join(muted(" · "));
  return (
    <Gutter mark={mark}>
      <Rows rows={wrap(after ? `${title}  ${after}` : title, layout.width - 2)} />
      {children}
    </Gutter>
  );
}

function commandTitle(sign: string, command: string, { isExpanded, width }: Layout): string {
  const rows = wrap(displayable(command.trim().slice(0, isExpanded ? undefined : 2000)), width - 4);
  const shown =
    isExpanded || rows.length <= SHOWN.command
      ? rows
      : [...rows.slice(0, SHOWN.command - 1), muted("…")];
  return `${theme.bold(sign)} ${shown.join("\n  ")}`;
}

function timeOf(ms: number | undefined): string | false {
  return ms !== undefined && ms >= 100 && muted(formatDuration(ms));
}

const dimOutput = (line: string): string => theme.fg("toolOutput", line);

export function ShellCommand({ block, layout }: { block: ShellBlock; layout: Layout }): ReactNode {
  const { command, output, exitCode, cancelled, excludeFromContext, isRunning, fullOutputPath } =
    block;
  const trouble = cancelled ? "stopped" : exitCode && `exit ${exitCode}`;
  const mark = callMark({
    stage: isRunning ? "running" : "done",
    isError: Boolean(trouble),
    result: { content: [] },
  });
  const facts = [
    timeOf(layout.elapsedMs),
    trouble && theme.fg("error", trouble),
    excludeFromContext && muted("not sent to the model"),
    fullOutputPath && muted(oneLine(fullOutputPath)),
  ];
  return (
    <Call mark={mark} title={commandTitle("!", command, layout)} facts={facts} layout={layout}>
      <Rows
        rows={excerpt(
          outputLines(output),
          "tail",
          isRunning ? SHOWN.output : SHOWN.diff,
          layout,
          (line) => line,
        )}
      />
    </Call>
  );
}

function subjectOf({ args, draft, name }: ToolBlock, { cwd, isExpanded }: Layout): string {
  if (draft) return oneLine(/"(?:path|command|pattern)":\s*"([^"]*)/.exec(draft.start)?.[1] ?? "");
  const full = typeof args.path === "string" ? path.resolve(cwd, args.path) : "";
  const file = full.startsWith(`${cwd}${path.sep}`)
    ? path.relative(cwd, full)
    : full === cwd
      ? ""
      : abbreviateHome(full);
  if (/^(read|edit|write|ls)$/.test(name)) return oneLine(file || ".");
  if (/^(grep|find)$/.test(name)) return oneLine(`${args.pattern ?? ""}${file && ` in ${file}`}`);
  const given = Object.entries(args)
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}`)
    .join(", ");
  return muted(isExpanded ? displayable(given) : truncateToWidth(oneLine(given), 120));
}

function BashCall({ block, layout }: { block: ToolBlock; layout: Layout }): ReactNode {
  const text = textOf(block.result?.content ?? "", "\n");
  const [notes = "", , ending] = BASH_NOTES.exec(text.slice(-1000)) ?? [];
  const saved = isRecord(block.result?.details) && block.result.details.fullOutputPath;
  const facts = [
    timeOf(block.durationMs ?? layout.elapsedMs),
    ending && theme.fg("error", ending.replace("status ", "").toLowerCase()),
    saved && muted(`all output in ${oneLine(String(saved))}`),
    block.stage === "done" && !block.result && muted("not run"),
  ];
  const command = block.draft ? subjectOf(block, layout) : String(block.args.command ?? "");
  return (
    <Call
      mark={callMark(block)}
      title={commandTitle("$", command, layout)}
      facts={facts}
      layout={layout}
    >
      <Rows
        rows={excerpt(
          outputLines(text.slice(0, text.length - notes.length)),
          "tail",
          SHOWN.output,
          layout,
          dimOutput,
        )}
      />
    </Call>
  );
}

function bodyOf(block: ToolBlock, layout: Layout): { fact?: string; body?: ReactNode } {
  const { name, args, result, isError, draft, stage } = block;
  if (draft) return { fact: draft.length > 1000 ? muted(formatSize(draft.length)) : undefined };
  if (!result) return { fact: stage === "done" ? muted("not run") : undefined };
  const text = textOf(result.content, "\n");
  const diff = diffOf(block);
  if (isError)
    return {
      body: (
        <Rows
          rows={wrap(
            theme.fg("error", displayable(layout.isExpanded ? text : text.slice(0, 600))),
            layout.width - 2,
          )}
        />
      ),
    };
  if (diff) {
    const lines = diff.split("\n");
    const hidden =
      layout.isExpanded || lines.length <= SHOWN.diff + 1 ? 0 : lines.length - SHOWN.diff;
    const body = [
      <Diff
        key="diff"
        diff={lines.slice(0, lines.length - hidden).join("\n")}
        width={layout.width - 2}
      />,
      <Rows key="more" rows={hidden ? [moreLines(hidden)] : []} />,
    ];
    return { fact: diffTotals(diff), body };
  }
  const code = (source: string): ReactNode => {
    const highlighter = new Highlighter(path.extname(String(args.path)).slice(1));
    return (
      <Rows
        rows={excerpt(source.trimEnd().split(/\r?\n/), "head", SHOWN.content, layout, (line) =>
          highlighter.line(line),
        )}
      />
    );
  };
  if (name === "write")
    return {
      fact: muted(plural(outputLines(String(args.content)).length, "line")),
      body: code(String(args.content)),
    };
  const images = imagesOf(result.content).length;
  const fact = images ? muted(plural(images, "image")) : undefined;
  if (name !== "read")
    return {
      fact,
      body: <Rows rows={excerpt(outputLines(text), "head", SHOWN.output, layout, dimOutput)} />,
    };
  const {
    from = args.offset ?? 1,
    to = Number(from) + outputLines(text).length - 1,
    total = to,
  } = isRecord(result.details) && isRecord(result.details.lines) ? result.details.lines : {};
  const range =
    from === 1 && to === total
      ? plural(Number(total), "line")
      : oneLine(`lines ${from}-${to} of ${total}`);
  return { fact: fact ?? muted(range), body: layout.isExpanded && !images ? code(text) : null };
}

export function ToolCall({ block, layout }: { block: ToolBlock; layout: Layout }): ReactNode {
  if (block.name === "bash") return <BashCall block={block} layout={layout} />;
  const { fact, body } = bodyOf(block, layout);
  const title = `${theme.fg("toolTitle", theme.bold(oneLine(block.name)))} ${subjectOf(block, layout)}`;
  return (
    <Call
      mark={callMark(block)}
      title={title}
      facts={[
        fact,
        Number(block.durationMs ?? layout.elapsedMs) >= 1000 &&
          timeOf(block.durationMs ?? layout.elapsedMs),
      ]}
      layout={layout}
    >
      {body}
    </Call>
  );
}
