import { Box, Text } from "ink";
import type { ReactNode } from "react";
import { keyText } from "../terminal/keybindings.ts";
import { oneLine } from "../terminal/text.ts";
import { Gutter } from "./render.tsx";
import { accent, muted } from "./theme.ts";
import { formatDuration } from "./transcript/tool-call.tsx";

const SHOWN_QUEUED = 4;

/** The spinner is left out, so that its turning costs no layout. */
export function WorkingLine({
  label,
  seconds,
  detail,
}: {
  label: string;
  seconds: number;
  detail?: string;
}): ReactNode {
  const facts = [
    seconds > 0 && formatDuration(seconds * 1000),
    `${keyText("app.interrupt")} to stop`,
    detail && oneLine(detail),
  ];
  return (
    <Text wrap="truncate">{`${label} ${muted(`· ${facts.filter(Boolean).join(" · ")}`)}`}</Text>
  );
}

export function Queue({
  steering,
  followUp,
}: {
  steering: string[];
  followUp: string[];
}): ReactNode {
  const all = [
    ...steering.map((text) => `${accent("steer:")} ${oneLine(text)}`),
    ...followUp.map((text) => `${accent("after:")} ${oneLine(text)}`),
  ];
  const more = all.length > SHOWN_QUEUED ? `${all.length - SHOWN_QUEUED} more · ` : "";
  return (
    <Box flexDirection="column">
      {[...all.slice(0, SHOWN_QUEUED).entries()].map(([place, text]) => (
        <Gutter key={place} mark={muted("↳")}>
          <Text wrap="truncate">{text}</Text>
        </Gutter>
      ))}
      <Gutter>
        <Text wrap="truncate">{muted(`${more}${keyText("app.message.dequeue")} to edit`)}</Text>
      </Gutter>
    </Box>
  );
}
