import { isUnfinished, type Message, textOf, toolCallsOf } from "../../protocol/messages.ts";

const TOOL_TEXT_LIMIT = 2000;

/** The conversation as plain text, which a model will not mistake for one to continue. */
export function serializeConversation(messages: readonly Message[]): string {
  return messages.flatMap(paragraphsOf).join("\n\n");
}

function paragraphsOf(message: Message): string[] {
  const text = textOf(message.content, "\n");
  if (message.role === "user") return [`[User]: ${text}`];
  if (message.role === "toolResult") return [`[Tool result]: ${shorten(text, TOOL_TEXT_LIMIT)}`];
  if (isUnfinished(message)) return [];

  const calls = toolCallsOf(message).map(
    (call) => `${call.name}(${shorten(JSON.stringify(call.arguments), TOOL_TEXT_LIMIT)})`,
  );
  const paragraphs: string[] = [];
  if (text) paragraphs.push(`[Assistant]: ${text}`);
  if (calls.length > 0) paragraphs.push(`[Assistant tool calls]: ${calls.join("; ")}`);
  return paragraphs;
}

/** Keeps the start, which states the task, and more of the end, which tells how it went. */
export function shorten(text: string, limit: number): string {
  if (text.length <= limit) return text;

  const head = Math.floor(limit / 3);
  const tail = Math.floor(limit) - head;
  const gap = `[${text.length - head - tail} characters left out]`;
  return `${text.slice(0, head)}\n${gap}\n${text.slice(text.length - tail)}`.toWellFormed();
}
