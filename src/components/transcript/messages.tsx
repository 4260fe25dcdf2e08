import { Box } from "ink";
import type { ReactNode } from "react";
import { parseSkillBlock } from "../../config/expand.ts";
import { plural } from "../../support/text.ts";
import { keyText } from "../../terminal/keybindings.ts";
import { displayable, oneLine, unstyled, wrap } from "../../terminal/text.ts";
import { Diff, diffTotals } from "../diff.tsx";
import { markdownRows } from "../markdown/markdown.ts";
import { Gutter, Rows } from "../render.tsx";
import { accent, muted, theme } from "../theme.ts";
import type { NoteBlock } from "./blocks.ts";
import { type Layout, moreLines } from "./tool-call.tsx";

const SHOWN_PROMPT_LINES = 30;

export function UserMessage({
  text,
  images,
  layout,
}: {
  text: string;
  images: number;
  layout: Layout;
}): ReactNode {
  const skill = layout.isExpanded ? null : parseSkillBlock(text);
  const lines = (skill ? `/skill:${skill.name} ${skill.userMessage ?? ""}` : text)
    .trim()
    .split("\n");
  const hidden = layout.isExpanded ? 0 : Math.max(0, lines.length - SHOWN_PROMPT_LINES);
  const shown = displayable(lines.slice(0, lines.length - hidden).join("\n"));
  const notes = [
    hidden > 0 && moreLines(hidden),
    images > 0 && muted(`[${plural(images, "image")}]`),
  ];
  const rows = wrap(
    [theme.fg("userMessageText", theme.bold(shown)), ...notes].filter(Boolean).join("\n"),
    layout.width - 2,
  );
  return (
    <Gutter mark={rows.map(() => accent("▌")).join("\n")}>
      <Rows rows={rows} />
    </Gutter>
  );
}

export function styledProse(rows: string[], isThinking: boolean): string[] {
  return isThinking
    ? rows.map((row) => theme.fg("thinkingText", theme.italic(unstyled(row))))
    : rows;
}

/** Some rows of a reply or of the thinking before it, as the Markdown stream gave them. */
export function AssistantMessage({
  rows,
  isThinking,
}: {
  rows: string[];
  isThinking: boolean;
}): ReactNode {
  return (
    <Box paddingLeft={2}>
      <Rows rows={styledProse(rows, isThinking)} />
    </Box>
  );
}

export function Note({
  note: { level, text, format },
  width,
}: {
  note: NoteBlock;
  width: number;
}): ReactNode {
  if (format === "markdown")
    return <AssistantMessage rows={markdownRows(text, width - 2)} isThinking={false} />;
  if (format === "diff") {
    const [title = "", diff = ""] = text.split(/\n(.*)/s);
    return (
      <Gutter mark={accent("±")}>
        <Rows rows={wrap(`${theme.bold(oneLine(title))}  ${diffTotals(diff)}`, width - 2)} />
        <Diff diff={diff} width={width - 2} />
      </Gutter>
    );
  }
  const paint = (part: string): string => theme.fg(level === "info" ? "muted" : level, part);
  return (
    <Gutter mark={paint({ info: "·", warning: "!", error: "✗" }[level] ?? "·")}>
      <Rows rows={wrap(paint(text), width - 2)} />
    </Gutter>
  );
}

/** Markdown under a title, such as a summary or an extension's message. */
export function Aside({
  title,
  text,
  isFolded,
  width,
}: {
  title: string;
  text: string;
  isFolded: boolean;
  width: number;
}): ReactNode {
  const heading =
    theme.fg("customMessageLabel", oneLine(title)) +
    (isFolded ? muted(` (${keyText("app.tools.expand")})`) : "");
  return (
    <Gutter mark={theme.fg("customMessageLabel", "◆")}>
      <Rows
        rows={[...wrap(heading, width - 2), ...(isFolded ? [] : markdownRows(text, width - 2))]}
      />
    </Gutter>
  );
}
