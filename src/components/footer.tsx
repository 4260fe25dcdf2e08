import { Box, Text } from "ink";
import type { ReactNode } from "react";
import type { TokenAmounts } from "../protocol/messages.ts";
import { formatTokens } from "../support/text.ts";
import { oneLine, truncateToWidth, visibleWidth } from "../terminal/text.ts";
import { muted, theme } from "./theme.ts";

interface ContextUse {
  /** `null` between a compaction and the next reply. */
  percent: number | null;
  contextWindow: number;
}

export interface FooterProps {
  directory: string;
  branch?: string;
  name?: string;
  tokens: TokenAmounts;
  cost: number;
  context?: ContextUse;
  model?: string;
  thinkingLevel?: string;
  /** A key worth knowing, shown while there is room. */
  hint?: string;
  /** From extensions, already safe to draw. */
  statuses: string[];
  width: number;
}

interface Field {
  side: "left" | "right";
  /** Fields with the lowest are dropped first. */
  worth: number;
  /** Empty when there is nothing to say. */
  text: string;
}

/** The worth of a field that is never dropped. */
const ESSENTIAL = 9;

export function Footer(props: FooterProps): ReactNode {
  const fields = thoseThatFit(fieldsOf(props), props.width - 3);
  const left = fields.filter(({ side }) => side === "left");
  const right = fields.filter(({ side }) => side === "right");

  return (
    <Box flexDirection="column" paddingLeft={2} paddingRight={1}>
      <Box justifyContent="space-between">
        <Text>{joined(left)}</Text>
        <Text>{joined(right)}</Text>
      </Box>
      {props.statuses.length > 0 && (
        <Text wrap="truncate">{props.statuses.join(muted(" · "))}</Text>
      )}
    </Box>
  );
}

function fieldsOf(props: FooterProps): Field[] {
  const { directory, branch, name, tokens, cost, context, model, thinkingLevel, width } = props;
  const fields: Field[] = [
    { side: "left", worth: 5, text: directoryText(directory, width) },
    { side: "left", worth: 4, text: muted(oneLine(branch ?? "")) },
    { side: "left", worth: 3, text: truncateToWidth(oneLine(name ?? ""), 30) },
    { side: "left", worth: 1, text: muted(props.hint ?? "") },
    { side: "right", worth: 2, text: tokensText(tokens) },
    { side: "right", worth: 1, text: cacheText(tokens) },
    { side: "right", worth: 6, text: costText(cost) },
    { side: "right", worth: ESSENTIAL, text: contextText(context, width) },
    { side: "right", worth: ESSENTIAL, text: modelText(model, width) },
    { side: "right", worth: 7, text: muted(thinkingLevel ?? "") },
  ];
  return fields.filter(({ text }) => text);
}

function thoseThatFit(fields: Field[], room: number): Field[] {
  let kept = fields;
  for (let worth = 1; worth < ESSENTIAL; worth++) {
    if (visibleWidth(joined(kept)) <= room) break;
    kept = kept.filter((field) => field.worth > worth);
  }
  return kept;
}

function joined(fields: Field[]): string {
  return fields.map(({ text }) => text).join(muted(" · "));
}

function directoryText(directory: string, width: number): string {
  const whole = oneLine(directory);
  if (visibleWidth(whole) <= width / 3) return muted(whole);
  return muted(`…/${whole.split("/").at(-1)}`);
}

function promptTokens({ input, cacheRead, cacheWrite }: TokenAmounts): number {
  return input + cacheRead + cacheWrite;
}

function tokensText(tokens: TokenAmounts): string {
  const sent = promptTokens(tokens);
  if (sent > 0) return muted(`↑${formatTokens(sent)} ↓${formatTokens(tokens.output)}`);
  return "";
}

function cacheText(tokens: TokenAmounts): string {
  const percent = Math.round((100 * tokens.cacheRead) / promptTokens(tokens));
  if (tokens.cacheRead > 0) return muted(`${percent}% cached`);
  return "";
}

function costText(cost: number): string {
  if (cost > 0) return muted(`$${cost.toFixed(decimalsOf(cost))}`);
  return "";
}

function decimalsOf(cost: number): number {
  if (cost < 0.01) return 4;
  if (cost < 1) return 3;
  return 2;
}

function contextText(context: ContextUse | undefined, width: number): string {
  if (!context) return "";
  const { percent, contextWindow } = context;

  let text = percent === null ? "?" : `${Math.round(percent)}%`;
  if (width >= 60) text += ` of ${formatTokens(contextWindow)}`;
  return theme.fg(contextColour(percent ?? 0), text);
}

function contextColour(percent: number): string {
  if (percent >= 90) return "error";
  if (percent >= 70) return "warning";
  return "muted";
}

function modelText(model: string | undefined, width: number): string {
  if (!model) return theme.fg("warning", "no model: /login");
  return truncateToWidth(oneLine(model), width - 11);
}
