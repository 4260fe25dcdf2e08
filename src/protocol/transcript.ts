import { type Message, type SystemMessage, textOf } from "./messages.ts";
import type { ModelContext } from "./model.ts";
import type { ToolDeclaration } from "./tool.ts";

/** A request as pi's extensions see it: the prompt and the tools are in its system messages. */
export interface Transcript {
  messages: readonly (Message | SystemMessage)[];
}

/** Extensions give a request in either form, or in a mix of both. */
export type AnyContext = Omit<ModelContext, "messages"> & Transcript;

type AnyMessages = readonly { role: string }[];

function isSystem(message: { role: string }): message is SystemMessage {
  return message.role === "system";
}

export function systemMessageText({ content, sections = {} }: SystemMessage): string {
  return [textOf(content, "\n"), ...Object.values(sections)].filter(Boolean).join("\n\n");
}

/** The one system message that all of them add up to. */
export function foldSystemMessages(messages: AnyMessages): SystemMessage | undefined {
  const patches = messages.filter(isSystem);
  if (!patches[0]) return undefined;

  const sections = new Map<string, string>();
  const tools = new Map<string, ToolDeclaration>();
  for (const patch of patches) {
    for (const [name, text] of Object.entries(patch.sections ?? {})) {
      if (text === null) sections.delete(name);
      else sections.set(name, text);
    }
    for (const { name } of patch.toolsRemoved ?? []) tools.delete(name);
    for (const tool of patch.toolsAdded ?? []) tools.set(tool.name, tool);
  }

  const texts = patches.map(({ content }) => textOf(content, "\n")).filter(Boolean);
  const { timestamp } = patches[0];
  const whole: SystemMessage = { role: "system", content: texts.join("\n\n"), timestamp };
  if (sections.size > 0) whole.sections = Object.fromEntries(sections);
  if (tools.size > 0) whole.toolsAdded = [...tools.values()];
  return whole;
}

export function toTranscript(context: AnyContext): Transcript {
  // The copy leaves out what a transcript carries only for older extensions to read.
  const { systemPrompt = "", tools = [], messages } = { ...context };
  if (!systemPrompt && tools.length === 0) return { messages };

  const head: SystemMessage = { role: "system", content: systemPrompt, timestamp: 0 };
  if (tools.length > 0) head.toolsAdded = [...tools];
  return { messages: [head, ...messages] };
}

export function toModelContext(context: AnyContext): ModelContext {
  if (!context.messages.some(isSystem)) return context as ModelContext;

  const head = foldSystemMessages(toTranscript(context).messages) as SystemMessage;
  const messages = context.messages.filter((message): message is Message => !isSystem(message));
  return { systemPrompt: systemMessageText(head), tools: head.toolsAdded ?? [], messages };
}
