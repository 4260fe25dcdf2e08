import { extname } from "node:path";
import { messageOf, type SessionEntry } from "../protocol/entries.ts";
import {
  type AgentMessage,
  type AssistantContent,
  type AssistantMessage,
  type BashExecutionMessage,
  blocksOf,
  type CustomMessage,
  type ToolCall,
  type ToolResultMessage,
  textOf,
  toolCallsOf,
  type UserContent,
} from "../protocol/messages.ts";
import { isRecord } from "../support/schema.ts";
import { splitAttachments } from "../tools/mentions.ts";
import { diffHtml, preformattedHtml } from "./code.ts";
import { escapeHtml } from "./escape.ts";
import { foldHtml, markdownHtml, noteHtml } from "./markup.ts";

type Call = Pick<ToolCall, "name" | "arguments">;

/** A result is shown inside its call, unless the call is on another branch. */
export interface Results {
  byCall: Map<ToolCall, ToolResultMessage>;
  insideCalls: Set<ToolResultMessage>;
  colouredReads: Set<ToolResultMessage>;
}

const LONGEST_SUBJECT = 200;
/** A shorter command fits on the line that folds it, so the body does not repeat it. */
const LONG_COMMAND = 80;
/**
 * Files that were read are most of a long session, and colouring is slow and doubles their size. So
 * a path colours only this many characters of them, the latest.
 */
const MOST_COLOURED_READING = 300_000;

/** Finds the result of each call on a path. */
export function resultsOf(path: SessionEntry[]): Results {
  const byCall = new Map<ToolCall, ToolResultMessage>();
  const nextById = new Map<string, ToolResultMessage>();

  // Backwards, so that a call meets the nearest result after it even when a server reuses ids.
  for (const entry of path.toReversed()) {
    const message = messageOf(entry);
    if (message?.role === "toolResult") nextById.set(message.toolCallId, message);
    if (message?.role !== "assistant") continue;

    for (const call of toolCallsOf(message)) {
      const result = nextById.get(call.id);
      if (result) byCall.set(call, result);
    }
  }

  const insideCalls = new Set(byCall.values());
  return { byCall, insideCalls, colouredReads: readsToColour(byCall) };
}

function readsToColour(latestFirst: Results["byCall"]): Set<ToolResultMessage> {
  const chosen = new Set<ToolResultMessage>();
  let room = MOST_COLOURED_READING;

  for (const [call, result] of latestFirst) {
    if (call.name !== "read" || result.isError) continue;
    room -= textOf(result.content).length;
    if (room < 0) break;
    chosen.add(result);
  }
  return chosen;
}

export function entryHtml(entry: SessionEntry, results: Results): string {
  if (entry.type === "model_change") return noteHtml(`Model: ${entry.provider}/${entry.modelId}`);

  const message = messageOf(entry);
  return message ? messageHtml(message, results) : "";
}

function messageHtml(message: AgentMessage, results: Results): string {
  switch (message.role) {
    case "user":
      return `<div class="user">${contentHtml(message.content, promptHtml)}</div>`;
    case "assistant":
      return assistantHtml(message, results);
    case "toolResult":
      if (results.insideCalls.has(message)) return "";
      return callHtml({ name: message.toolName, arguments: {} }, message, results);
    case "bashExecution":
      return userCommandHtml(message);
    case "custom":
      return customHtml(message);
    case "compactionSummary":
      return asideHtml("Earlier messages were compacted", message.summary);
    case "branchSummary":
      return asideHtml("Summary of another branch", message.summary);
    default:
      return "";
  }
}

/** The files that were attached with `@` are folded below the words. */
function promptHtml(text: string): string {
  const { words, files } = splitAttachments(text);
  if (files.length === 0) return escapeHtml(text);

  const summary = escapeHtml(`Attached: ${files.map(({ name }) => name).join(", ")}`);
  const body = preformattedHtml(text.slice(words.length).trimStart());
  return escapeHtml(words) + foldHtml({ className: "tool", summary, body });
}

function assistantHtml({ content, errorMessage }: AssistantMessage, results: Results): string {
  const parts = content.map((block) => blockHtml(block, results));
  if (errorMessage) parts.push(noteHtml(errorMessage, "failed"));
  return `<div class="assistant">${parts.join("")}</div>`;
}

function blockHtml(block: AssistantContent, results: Results): string {
  if (block.type === "text") return markdownHtml(block.text);
  if (block.type === "toolCall") return callHtml(block, results.byCall.get(block), results);
  if (block.type === "thinking" && block.thinking) return asideHtml("Thinking", block.thinking);
  return "";
}

function callHtml(call: Call, result: ToolResultMessage | undefined, results: Results): string {
  const className = toolClass(Boolean(result?.isError));
  const subject = subjectOf(call).slice(0, LONGEST_SUBJECT);
  const summary = `<b>${escapeHtml(call.name)}</b> ${escapeHtml(subject)}`;

  const diff = diffOf(result);
  if (diff) {
    return foldHtml({ className, summary, body: diffHtml(diff, languageOf(call)), isOpen: true });
  }

  const language = result && results.colouredReads.has(result) ? languageOf(call) : "";
  const content = result?.content ?? "(no result)";
  const output = contentHtml(content, (text) => preformattedHtml(text, language));
  return foldHtml({ className, summary, body: inputHtml(call) + output });
}

function languageOf({ arguments: input }: Call): string {
  return extname(String(input.path ?? "")).slice(1);
}

function subjectOf({ arguments: input }: Call): string {
  return String(input.command ?? input.pattern ?? input.path ?? "");
}

/** What a call was given, unless its subject says it all. */
function inputHtml(call: Call): string {
  const { name, arguments: input } = call;
  const subject = subjectOf(call);
  const isShortCommand = !subject.includes("\n") && subject.length < LONG_COMMAND;
  if (name === "read" || (name === "bash" && isShortCommand)) return "";

  if (typeof input.content === "string") return preformattedHtml(input.content, languageOf(call));
  if (typeof input.code === "string") return preformattedHtml(input.code, "javascript");
  if (typeof input.command === "string") return preformattedHtml(input.command, "bash");
  return preformattedHtml(JSON.stringify(input, null, 2), "json");
}

function diffOf(result: ToolResultMessage | undefined): string | undefined {
  const details = result?.details;
  if (isRecord(details) && typeof details.diff === "string") return details.diff;
  return undefined;
}

function userCommandHtml({ command, output, exitCode }: BashExecutionMessage): string {
  return foldHtml({
    className: toolClass(Boolean(exitCode)),
    summary: `<b>!</b> ${escapeHtml(command)}`,
    body: preformattedHtml(output),
  });
}

function customHtml({ display, customType, content }: CustomMessage): string {
  if (!display) return "";
  return foldHtml({
    className: "tool",
    summary: escapeHtml(customType),
    body: contentHtml(content, markdownHtml),
    isOpen: true,
  });
}

/** Muted and closed, for what is not part of the exchange itself. */
function asideHtml(title: string, text: string): string {
  return foldHtml({ className: "thinking", summary: title, body: markdownHtml(text) });
}

function toolClass(hasFailed: boolean): string {
  return hasFailed ? "tool failed" : "tool";
}

function contentHtml(content: string | UserContent[], textHtml: (text: string) => string): string {
  const parts = blocksOf(content).map((block) => {
    if (block.type === "text") return textHtml(block.text);
    if (block.type !== "image") return "";
    return `<img alt="" src="data:${escapeHtml(block.mimeType)};base64,${escapeHtml(block.data)}">`;
  });
  return parts.join("");
}
