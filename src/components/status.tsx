import { Box, Text } from "ink";
import type { ReactNode } from "react";
import { keyText } from "../terminal/keybindings.ts";
import { oneLine } from "../terminal/text.ts";
import { asTyped } from "../tools/mentions.ts";
import { Gutter } from "./render.tsx";
import { accent, muted } from "./theme.ts";
import { formatDuration } from "./transcript/call.tsx";

const SHOWN_QUEUED = 4;

interface WorkingLineProps {
  label: string;
  seconds: number;
  detail?: string;
}

/** The spinner is left out, so that its turning costs no layout. */
export function WorkingLine({ label, seconds, detail }: WorkingLineProps): ReactNode {
  const facts: string[] = [];
  if (seconds > 0) facts.push(formatDuration(seconds * 1000));
  facts.push(`${keyText("app.interrupt")} to stop`);

  const shownDetail = oneLine(detail ?? "");
  if (shownDetail) facts.push(shownDetail);

  const aside = muted(`· ${facts.join(" · ")}`);
  return <Text wrap="truncate">{`${label} ${aside}`}</Text>;
}

interface QueueProps {
  steering: string[];
  followUp: string[];
}

function gistOf(text: string): string {
  return oneLine(asTyped(text));
}

export function Queue({ steering, followUp }: QueueProps): ReactNode {
  const all = [
    ...steering.map((text) => `${accent("steer:")} ${gistOf(text)}`),
    ...followUp.map((text) => `${accent("after:")} ${gistOf(text)}`),
  ];
  const shown = all.slice(0, SHOWN_QUEUED);
  const hidden = all.length - shown.length;

  let hint = `${keyText("app.message.dequeue")} to edit`;
  if (hidden > 0) hint = `${hidden} more · ${hint}`;

  return (
    <Box flexDirection="column">
      {[...shown.entries()].map(([place, text]) => (
        <Gutter key={place} mark={muted("↳")}>
          <Text wrap="truncate">{text}</Text>
        </Gutter>
      ))}
      <Gutter>
        <Text wrap="truncate">{muted(hint)}</Text>
      </Gutter>
    </Box>
  );
}
