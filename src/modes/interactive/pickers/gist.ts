import { accent, muted } from "../../../components/theme.ts";
import { messageOf, type SessionEntry } from "../../../protocol/entries.ts";
import { type AssistantMessage, textOf, toolCallsOf } from "../../../protocol/messages.ts";
import { oneLine } from "../../../terminal/text.ts";
import { asTyped } from "../../../tools/mentions.ts";

/** An entry in one row of the tree. */
export interface Gist {
  kind: "user" | "reply" | "tool" | "other" | "detail";
  who: string;
  text: string;
}

/** What each tool call is about, by its id. */
type Subjects = Map<string, string>;

function noteSubjects(message: AssistantMessage, subjects: Subjects): void {
  for (const { id, arguments: args } of toolCallsOf(message)) {
    const subject = args?.command ?? args?.path ?? JSON.stringify(args);
    subjects.set(id, String(subject));
  }
}

function replyGist({ content, errorMessage }: AssistantMessage): Gist {
  const text = textOf(content, " ").trim() || (errorMessage ?? "");
  return { kind: text ? "reply" : "detail", who: "agent", text };
}

function gistOf(entry: SessionEntry, subjects: Subjects): Gist {
  const message = messageOf(entry);
  switch (message?.role) {
    case "user":
      return { kind: "user", who: "you:", text: textOf(message.content, " ") };
    case "assistant":
      noteSubjects(message, subjects);
      return replyGist(message);
    case "toolResult":
      return { kind: "tool", who: message.toolName, text: subjects.get(message.toolCallId) ?? "" };
    case "bashExecution":
      return { kind: "other", who: "!", text: message.command };
    case "custom": {
      const kind = message.display ? "other" : "detail";
      return { kind, who: message.customType, text: textOf(message.content, " ") };
    }
    case "branchSummary":
    case "compactionSummary":
      return { kind: "other", who: "summary", text: message.summary };
    default:
      return { kind: "detail", who: message?.role ?? entry.type.replaceAll("_", " "), text: "" };
  }
}

/** Takes the entries in the log's order, since a result's row shows the subject of its call. */
export function gistsOf(entries: readonly SessionEntry[]): Map<SessionEntry, Gist> {
  const subjects: Subjects = new Map();
  return new Map(entries.map((entry) => [entry, gistOf(entry, subjects)]));
}

export function gistText({ kind, who, text }: Gist): string {
  if (kind === "user") return `${accent(who)} ${oneLine(asTyped(text))}`;
  if (kind === "reply") return oneLine(text);
  return muted(oneLine(`${who} ${text}`));
}
