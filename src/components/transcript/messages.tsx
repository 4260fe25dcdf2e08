import { Box } from "ink";
import type { ReactNode } from "react";
import { keyText } from "../../terminal/keybindings.ts";
import { displayable, oneLine, unstyled, wrap } from "../../terminal/text.ts";
import { type AttachedFile, asTyped, splitAttachments } from "../../tools/mentions.ts";
import { Diff, diffTotals } from "../diff.tsx";
import { markdownRows } from "../markdown/markdown.ts";
import { Gutter, Output, Rows } from "../render.tsx";
import { accent, muted, theme } from "../theme.ts";
import type { NoteBlock } from "./blocks.ts";
import { type Layout, moreLines } from "./call.tsx";

const SHOWN_PROMPT_LINES = 30;
const NOTE_MARKS = { info: "·", warning: "!", error: "✗" };

interface UserMessageProps {
  text: string;
  layout: Layout;
}

export function UserMessage({ text, layout }: UserMessageProps): ReactNode {
  const { words, files } = splitAttachments(text);
  const { shown, hidden } = foldPrompt(words, layout);

  const parts = [theme.fg("userMessageText", theme.bold(displayable(shown)))];
  if (hidden > 0) parts.push(moreLines(hidden));
  parts.push(...files.map(attachedLine));

  const rows = wrap(parts.filter(Boolean).join("\n"), layout.width - 2);
  const bar = rows.map(() => accent("▌")).join("\n");
  return (
    <Gutter mark={bar}>
      <Rows rows={rows} />
    </Gutter>
  );
}

function attachedLine({ name, lines }: AttachedFile): string {
  return muted(oneLine(lines ? `+ ${name}, lines ${lines}` : `+ ${name}`));
}

/** What is shown of a prompt, and how many lines are not. */
function foldPrompt(text: string, { isExpanded }: Layout): { shown: string; hidden: number } {
  if (isExpanded) return { shown: text.trim(), hidden: 0 };

  const lines = asTyped(text).trim().split("\n");
  const shown = lines.slice(0, SHOWN_PROMPT_LINES);
  return { shown: shown.join("\n"), hidden: lines.length - shown.length };
}

export function styledProse(rows: string[], isThinking: boolean): string[] {
  if (!isThinking) return rows;
  return rows.map((row) => theme.fg("thinkingText", theme.italic(unstyled(row))));
}

interface AssistantMessageProps {
  rows: string[];
  isThinking: boolean;
}

/** Some rows of a reply or of the thinking before it, as the Markdown stream gave them. */
export function AssistantMessage({ rows, isThinking }: AssistantMessageProps): ReactNode {
  return (
    <Output>
      <Rows rows={styledProse(rows, isThinking)} />
    </Output>
  );
}

export function Note({ note, width }: { note: NoteBlock; width: number }): ReactNode {
  const { level, text, format } = note;
  if (format === "diff") return <DiffNote text={text} width={width} />;
  if (format === "markdown") {
    return <AssistantMessage rows={markdownRows(text, width - 2)} isThinking={false} />;
  }

  const colour = level === "info" ? "muted" : level;
  const mark = NOTE_MARKS[level] ?? "·";
  return (
    <Gutter mark={theme.fg(colour, mark)}>
      <Rows rows={wrap(theme.fg(colour, text), width - 2)} />
    </Gutter>
  );
}

/** The first line of the text is the title. */
function DiffNote({ text, width }: { text: string; width: number }): ReactNode {
  const [title = "", diff = ""] = text.split(/\n(.*)/s);
  const heading = `${theme.bold(oneLine(title))}  ${diffTotals(diff)}`;
  return (
    <Gutter mark={accent("±")}>
      <Rows rows={wrap(heading, width - 2)} />
      <Diff diff={diff} width={width - 2} file={title.split(" (")[0]} />
    </Gutter>
  );
}

interface AsideProps {
  title: string;
  text: string;
  isFolded: boolean;
  width: number;
}

/** Markdown under a title, such as a summary or an extension's message. */
export function Aside({ title, text, isFolded, width }: AsideProps): ReactNode {
  let heading = theme.fg("customMessageLabel", oneLine(title));
  let body: string[] = [];
  if (isFolded) heading += muted(` (${keyText("app.tools.expand")})`);
  else body = markdownRows(text, width - 2);

  return (
    <Box flexDirection="column">
      <Gutter mark={theme.fg("customMessageLabel", "◆")}>
        <Rows rows={wrap(heading, width - 2)} />
      </Gutter>
      <AssistantMessage rows={body} isThinking={false} />
    </Box>
  );
}
