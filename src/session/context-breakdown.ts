// What fills the model's window. Providers count only the whole, so the parts are estimates.
import {
  type AgentMessage,
  type AssistantMessage,
  isUnfinished,
  type ToolCall,
  textOf,
} from "../protocol/messages.ts";
import type { ToolDeclaration } from "../protocol/tool.ts";
import { splitAttachments } from "../tools/mentions.ts";
import { buildSections, declarationOf, type SystemPromptOptions } from "./system-prompt.ts";
import { estimateTokens, tokensToCharacters } from "./tokens.ts";

export type ContextKind =
  | "systemPrompt"
  | "instructions"
  | "skills"
  | "tools"
  | "prompts"
  | "replies"
  | "thinking"
  | "toolCalls"
  | "toolResults"
  | "summaries"
  | "other";

export interface ContextItem {
  kind: ContextKind;
  label: string;
  tokens: number;
}

export interface ContextBreakdown {
  estimatedTokens: number;
  /** Both lists have the largest first. */
  kinds: { kind: ContextKind; tokens: number }[];
  largest: ContextItem[];
}

const LARGEST_LISTED = 8;
const LONGEST_LABEL = 80;

function tokensIn(text: string): number {
  return Math.ceil(text.length / tokensToCharacters(1));
}

function item(kind: ContextKind, label: string, tokens: number): ContextItem {
  const start = label.trimStart().slice(0, LONGEST_LABEL).toWellFormed();
  return { kind, label: start.replace(/\s+/g, " "), tokens };
}

function promptItems(options: SystemPromptOptions): ContextItem[] {
  const { forceSystemPrompt, contextFiles } = options;
  if (forceSystemPrompt !== undefined)
    return [item("systemPrompt", "", tokensIn(forceSystemPrompt))];

  const sections = buildSections({ ...options, contextFiles: [] });
  const skills = sections.get("skills") ?? "";
  sections.delete("skills");
  return [
    item("systemPrompt", "", tokensIn([...sections.values()].join("\n\n"))),
    item("skills", "", tokensIn(skills)),
    ...contextFiles.map(({ path, content }) => item("instructions", path, tokensIn(content))),
  ];
}

function toolItem(tool: ToolDeclaration): ContextItem {
  return item("tools", tool.name, tokensIn(JSON.stringify(declarationOf(tool))));
}

function callLabel({ name, arguments: args }: ToolCall): string {
  const subject = args.command ?? args.pattern ?? args.path;
  return typeof subject === "string" ? `${name} ${subject}` : name;
}

/** Notes each call's label in `calls`, for its result. */
function replyItems(reply: AssistantMessage, calls: Map<string, string>): ContextItem[] {
  if (isUnfinished(reply)) return [];

  return reply.content.map((part) => {
    if (part.type === "text") return item("replies", part.text, tokensIn(part.text));
    if (part.type === "thinking") return item("thinking", part.thinking, tokensIn(part.thinking));

    calls.set(part.id, callLabel(part));
    return item("toolCalls", callLabel(part), tokensIn(part.name + JSON.stringify(part.arguments)));
  });
}

function messageItems(message: AgentMessage, calls: Map<string, string>): ContextItem[] {
  const tokens = estimateTokens(message);
  switch (message.role) {
    case "system":
      return [];
    case "user":
      return [item("prompts", splitAttachments(textOf(message.content, " ")).words, tokens)];
    case "assistant":
      return replyItems(message, calls);
    case "toolResult":
      return [item("toolResults", calls.get(message.toolCallId) ?? message.toolName, tokens)];
    case "bashExecution":
      return [item("toolResults", `!${message.command}`, tokens)];
    case "branchSummary":
    case "compactionSummary":
      return [item("summaries", message.summary, tokens)];
    case "custom":
      return [item("other", message.customType, tokens)];
  }
}

export function contextBreakdown(
  prompt: SystemPromptOptions,
  tools: ToolDeclaration[],
  messages: AgentMessage[],
): ContextBreakdown {
  const calls = new Map<string, string>();
  const items = [
    ...promptItems(prompt),
    ...tools.map(toolItem),
    ...messages.flatMap((message) => messageItems(message, calls)),
  ].filter(({ tokens }) => tokens > 0);

  const totals = new Map<ContextKind, number>();
  for (const { kind, tokens } of items) totals.set(kind, (totals.get(kind) ?? 0) + tokens);

  const kinds = [...totals].map(([kind, tokens]) => ({ kind, tokens }));
  return {
    estimatedTokens: kinds.reduce((sum, { tokens }) => sum + tokens, 0),
    kinds: kinds.sort((a, b) => b.tokens - a.tokens),
    largest: items.sort((a, b) => b.tokens - a.tokens).slice(0, LARGEST_LISTED),
  };
}
