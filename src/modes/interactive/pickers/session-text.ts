// What the session picker shows of a saved session, and how it searches them.
import type { Choice } from "../../../components/selector.tsx";
import { accent, muted } from "../../../components/theme.ts";
import { textOf } from "../../../protocol/messages.ts";
import type { SessionInfo } from "../../../session/log/listing.ts";
import { SessionManager } from "../../../session/log/manager.ts";
import { errorText } from "../../../support/errors.ts";
import { oneLine } from "../../../terminal/text.ts";
import { asTyped } from "../../../tools/mentions.ts";

const TIME_UNITS = [
  { suffix: "y", minutes: 525_600 },
  { suffix: "mo", minutes: 43_200 },
  { suffix: "d", minutes: 1440 },
  { suffix: "h", minutes: 60 },
  { suffix: "m", minutes: 1 },
];
const PREVIEW_ROWS = 6;
/** More than there are rows, since a reply that only calls tools has no text. */
const PREVIEW_MESSAGES = 10 * PREVIEW_ROWS;
const PATTERN_PREFIX = "re:";
/** A phrase in quotes, perhaps not closed yet, or a word. */
const TERM = /"[^"]*"?|\S+/g;

export function titleOf({ name, firstMessage }: SessionInfo): string {
  return oneLine(name ?? asTyped(firstMessage)) || "(no prompt)";
}

export function age(date: Date): string {
  const elapsed = (Date.now() - date.getTime()) / 60_000;
  const unit = TIME_UNITS.find(({ minutes }) => elapsed >= minutes);
  if (!unit) return "just now";
  return `${Math.floor(elapsed / unit.minutes)}${unit.suffix} ago`;
}

/** Words and "quoted phrases" must all occur; `re:` starts a pattern. */
function matcherFor(query: string): (text: string) => boolean {
  if (query.startsWith(PATTERN_PREFIX)) {
    const pattern = new RegExp(query.slice(PATTERN_PREFIX.length), "i");
    return (text) => pattern.test(text);
  }

  const typed = query.toLowerCase().match(TERM) ?? [];
  const terms = typed.map((term) => term.replaceAll('"', ""));
  return (text) => terms.every((term) => text.toLowerCase().includes(term));
}

/** Whole conversations are read only if no title fits. */
export function searchSessions(
  query: string,
  choices: Choice<SessionInfo>[],
): Choice<SessionInfo>[] {
  try {
    const fits = matcherFor(query);
    const byTitle = choices.filter(({ value }) =>
      fits(`${value.name ?? ""} ${value.firstMessage} ${value.cwd}`),
    );
    if (byTitle.length > 0) return byTitle;
    return choices.filter(({ value }) => fits(value.allMessagesText));
  } catch {
    // The pattern is not finished yet, or a file has gone.
    return [];
  }
}

/** The end of a session's conversation, a row for each message. */
export function lastWords(file: string): string[] {
  try {
    const { messages } = SessionManager.open(file).getContext();
    const said = messages.filter((one) => one.role === "user" || one.role === "assistant");

    const rows: string[] = [];
    for (const { role, content } of said.slice(-PREVIEW_MESSAGES)) {
      const text = oneLine(asTyped(textOf(content, " ")));
      if (!text) continue;
      if (role === "user") rows.push(`${accent("▌")} ${text}`);
      else rows.push(`  ${muted(text)}`);
    }
    return rows.slice(-PREVIEW_ROWS);
  } catch (error) {
    return [oneLine(errorText(error))];
  }
}
