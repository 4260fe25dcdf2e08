import { Box, Text } from "ink";
import type { ReactNode } from "react";
import type { TokenAmounts } from "../protocol/messages.ts";
import { formatTokens } from "../support/text.ts";
import { oneLine, truncateToWidth, visibleWidth } from "../terminal/text.ts";
import { muted, theme } from "./theme.ts";

export interface FooterProps {
  directory: string;
  branch?: string;
  name?: string;
  tokens: TokenAmounts;
  cost: number;
  /** `percent` is `null` between a compaction and the next reply. */
  context?: { percent: number | null; contextWindow: number };
  model?: string;
  thinkingLevel?: string;
  /** From extensions, already safe to draw. */
  statuses: string[];
  width: number;
}

/** Fields with the lowest `worth` are dropped first. */
type Field = { text: string | false | undefined; worth: number; isRight?: boolean };

function contextText(
  { percent, contextWindow }: NonNullable<FooterProps["context"]>,
  isShort: boolean,
): string {
  const used = percent ?? 0;
  const text = `${percent === null ? "?" : `${Math.round(used)}%`}${isShort ? "" : ` of ${formatTokens(contextWindow)}`}`;
  return theme.fg(used >= 90 ? "error" : used >= 70 ? "warning" : "muted", text);
}

function fieldsOf({
  directory,
  branch,
  name,
  tokens,
  cost,
  context,
  model,
  thinkingLevel,
  width,
}: FooterProps): Field[] {
  const prompt = tokens.input + tokens.cacheRead + tokens.cacheWrite;
  const place = oneLine(directory);
  return [
    {
      worth: 5,
      text: muted(visibleWidth(place) > width / 3 ? `…/${place.split("/").at(-1)}` : place),
    },
    { worth: 4, text: branch && muted(oneLine(branch)) },
    { worth: 3, text: name && truncateToWidth(oneLine(name), 30) },
    {
      worth: 2,
      isRight: true,
      text: prompt > 0 && muted(`↑${formatTokens(prompt)} ↓${formatTokens(tokens.output)}`),
    },
    {
      worth: 1,
      isRight: true,
      text:
        tokens.cacheRead > 0 && muted(`${Math.round((100 * tokens.cacheRead) / prompt)}% cached`),
    },
    {
      worth: 6,
      isRight: true,
      text: cost > 0 && muted(`$${cost.toFixed(cost < 0.01 ? 4 : cost < 1 ? 3 : 2)}`),
    },
    { worth: 9, isRight: true, text: context && contextText(context, width < 60) },
    {
      worth: 9,
      isRight: true,
      text: model
        ? truncateToWidth(oneLine(model), width - 11)
        : theme.fg("warning", "no model: /login"),
    },
    { worth: 7, isRight: true, text: thinkingLevel && muted(thinkingLevel) },
  ].filter(({ text }) => text);
}

export function Footer(props: FooterProps): ReactNode {
  const joined = (some: Field[]): string => some.map(({ text }) => text).join(muted(" · "));
  let fields = fieldsOf(props);
  for (let worth = 1; worth < 9 && visibleWidth(joined(fields)) > props.width - 3; worth++)
    fields = fields.filter((field) => field.worth > worth);
  return (
    <Box flexDirection="column" paddingLeft={2} paddingRight={1}>
      <Box justifyContent="space-between">
        <Text>{joined(fields.filter(({ isRight }) => !isRight))}</Text>
        <Text>{joined(fields.filter(({ isRight }) => isRight))}</Text>
      </Box>
      {props.statuses.length > 0 && (
        <Text wrap="truncate">{props.statuses.join(muted(" · "))}</Text>
      )}
    </Box>
  );
}
