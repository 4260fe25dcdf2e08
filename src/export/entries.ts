import { Marked } from "marked";
import { messageOf, type SessionEntry } from "../protocol/entries.ts";
import type {
  AssistantContent,
  ToolCall,
  ToolResultMessage,
  UserContent,
} from "../protocol/messages.ts";
import { isRecord } from "../support/schema.ts";
import { inert } from "../support/text.ts";

/** A result is shown inside its call, unless the call is on another branch. */
export interface Results {
  byCall: Map<string, ToolResultMessage>;
  shown: Set<ToolResultMessage>;
}

export function escapeHtml(text: unknown): string {
  return inert(String(text)).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

const link = (href: string, label: string): string =>
  /^(https?:|mailto:)/i.test(href)
    ? `<a href="${escapeHtml(href)}" rel="noreferrer">${label}</a>`
    : `${label} (${escapeHtml(href)})`;

const markdown = new Marked({
  // HTML in a message is text, so the lexer is not to recognise any.
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: {
    link({ href, tokens }) {
      return link(href, this.parser.parseInline(tokens));
    },
    image: ({ href, text }) => link(href, escapeHtml(text || "image")),
  },
});

function prose(text: string): string {
  try {
    return markdown.parse(inert(text), { async: false });
  } catch {
    // Quotes or lists can nest deeper than the parser can recurse.
    return pre(text);
  }
}

const pre = (text: string): string =>
  text.trim() ? `<pre>${escapeHtml(text.trimEnd())}</pre>` : "";
const note = (text: string, kind = ""): string => `<p class="note ${kind}">${escapeHtml(text)}</p>`;
const fold = (kind: string, summary: string, body: string, isOpen = false): string =>
  `<details class="${kind}"${isOpen ? " open" : ""}><summary>${summary}</summary>${body}</details>`;

function contentHtml(content: string | UserContent[], textHtml: (text: string) => string): string {
  if (typeof content === "string") return textHtml(content);
  const parts = content.map((block) => {
    if (block.type === "text") return textHtml(block.text);
    if (block.type !== "image") return "";
    return `<img alt="" src="data:${escapeHtml(block.mimeType)};base64,${escapeHtml(block.data)}">`;
  });
  return parts.join("");
}

function diffHtml(diff: string): string {
  const kinds: Record<string, string> = { "+": "added", "-": "removed" };
  const rows = diff
    .split("\n")
    .map((row) => `<span class="${kinds[row.charAt(0)] ?? ""}">${escapeHtml(row)}</span>`);
  return `<pre class="diff">${rows.join("")}</pre>`;
}

function callHtml(
  { name, arguments: input }: Pick<ToolCall, "name" | "arguments">,
  result: ToolResultMessage | undefined,
): string {
  const subject = String(input.command ?? input.pattern ?? input.path ?? "");
  const diff =
    isRecord(result?.details) && typeof result.details.diff === "string" ? result.details.diff : "";
  const isPlain =
    name === "read" || (name === "bash" && !subject.includes("\n") && subject.length < 80);
  const given = isPlain
    ? ""
    : String(input.content ?? input.command ?? JSON.stringify(input, null, 2));
  const body = diff
    ? diffHtml(diff)
    : pre(given) + contentHtml(result?.content ?? "(no result)", pre);
  return fold(
    result?.isError ? "tool failed" : "tool",
    `<b>${escapeHtml(name)}</b> ${escapeHtml(subject.slice(0, 200))}`,
    body,
    Boolean(diff),
  );
}

function blockHtml(block: AssistantContent, results: Results): string {
  if (block.type === "text") return prose(block.text);
  if (block.type === "thinking")
    return block.thinking ? fold("thinking", "Thinking", prose(block.thinking)) : "";
  if (block.type !== "toolCall") return "";
  const result = results.byCall.get(block.id);
  if (result) results.shown.add(result);
  return callHtml(block, result);
}

/** Call it on a path's entries from last to first, and only then call what it returns. */
export function entryHtml(entry: SessionEntry, results: Results): () => string {
  const message = messageOf(entry);
  if (message?.role === "toolResult") {
    results.byCall.set(message.toolCallId, message);
    return () =>
      results.shown.has(message)
        ? ""
        : callHtml({ name: message.toolName, arguments: {} }, message);
  }
  const html =
    entry.type === "model_change"
      ? note(`Model: ${entry.provider}/${entry.modelId}`)
      : messageHtml(message, results);
  return () => html;
}

function messageHtml(message: ReturnType<typeof messageOf>, results: Results): string {
  switch (message?.role) {
    case "user":
      return `<div class="user">${contentHtml(message.content, escapeHtml)}</div>`;
    case "assistant": {
      const failure = message.errorMessage ? note(message.errorMessage, "failed") : "";
      return `<div class="assistant">${message.content.map((block) => blockHtml(block, results)).join("")}${failure}</div>`;
    }
    case "bashExecution":
      return fold(
        message.exitCode ? "tool failed" : "tool",
        `<b>!</b> ${escapeHtml(message.command)}`,
        pre(message.output),
      );
    case "custom":
      return message.display
        ? fold("tool", escapeHtml(message.customType), contentHtml(message.content, prose), true)
        : "";
    case "compactionSummary":
      return fold("thinking", "Earlier messages were compacted", prose(message.summary));
    case "branchSummary":
      return fold("thinking", "Summary of another branch", prose(message.summary));
    default:
      return "";
  }
}
