import { type SystemMessage, textOf } from "../../protocol/messages.ts";
import type { ToolDeclaration } from "../../protocol/tool.ts";
import {
  foldSystemMessages,
  systemMessageText,
  type Transcript,
  toTranscript,
} from "../../protocol/transcript.ts";
import { declarationOf } from "../../session/system-prompt.ts";

type Messages = Transcript["messages"];

export {
  declarationOf as toToolDeclaration,
  foldSystemMessages as getCurrentSystemMessage,
  systemMessageText as getSystemMessageText,
  toTranscript as normalizeContext,
};

export function contentText(content: Parameters<typeof textOf>[0], separator = "\n"): string {
  return textOf(content, separator);
}

export function getCurrentTools(messages: Messages): ToolDeclaration[] {
  return foldSystemMessages(messages)?.toolsAdded ?? [];
}

export function getCurrentSystemPrompt(messages: Messages): string {
  const whole = foldSystemMessages(messages);
  return whole ? systemMessageText(whole) : "";
}

export function getInitialSystemMessage([first]: Messages): SystemMessage | undefined {
  return first?.role === "system" ? first : undefined;
}

export function withoutInitialSystemMessage(messages: Messages): Messages {
  return getInitialSystemMessage(messages) ? messages.slice(1) : messages;
}

export function createInitialSystemMessage(
  systemPrompt: string | undefined,
  tools: ToolDeclaration[] | undefined,
): SystemMessage | undefined {
  return getInitialSystemMessage(toTranscript({ systemPrompt, tools, messages: [] }).messages);
}

export function collapseSystemMessages({ messages }: Transcript): Transcript {
  const head = foldSystemMessages(messages);
  const others = messages.filter(({ role }) => role !== "system");
  return { messages: head ? [head, ...others] : others };
}

export function resolveTranscript(context: Transcript, takesLaterOnes?: boolean): Transcript {
  return takesLaterOnes ? context : collapseSystemMessages(context);
}

export function declarationsEqual(left: ToolDeclaration, right: ToolDeclaration): boolean {
  return JSON.stringify(declarationOf(left)) === JSON.stringify(declarationOf(right));
}
