import path from "node:path";
import type * as acp from "@agentclientprotocol/sdk";
import { isInside } from "../../builtins/permissions/patterns.ts";
import { textOf } from "../../protocol/messages.ts";
import type { ToolEffects, ToolResult } from "../../protocol/tool.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import { argumentsFor } from "../../session/run/admit.ts";
import { toolFor } from "../../session/run/repair.ts";
import { isRecord } from "../../support/schema.ts";
import { fenced } from "./channel.ts";

export interface Call {
  toolCallId: string;
  toolName: string;
  args: Record<string, unknown>;
}

const LONGEST_TASK = 80;
const SEARCHES = new Set(["grep", "find", "ls", "tool_search"]);

/** A call with the model's slips repaired, as it will run. An unfit one has no known effects. */
export function understand(
  sent: Call,
  { toolbox, cwd }: AgentSession,
): { call: Call; effects: ToolEffects } {
  const { toolCallId: id, toolName: name } = sent;
  // A history may use a tool that is off by now.
  const tool = toolFor(toolbox, name) ?? toolbox.find(name);
  if (!tool) return { call: sent, effects: {} };

  try {
    const args = argumentsFor(tool, { type: "toolCall", id, name, arguments: sent.args });
    const call = { toolCallId: id, toolName: tool.name, args };
    return { call, effects: toolbox.effectsOf(tool, args, cwd) ?? {} };
  } catch {
    return { call: sent, effects: {} };
  }
}

/** How an editor heads a call. */
export function describeCall(
  call: Call,
  effects: ToolEffects,
  cwd: string,
): Omit<acp.ToolCall, "toolCallId"> {
  const { toolName: name, args } = call;
  const files = [...(effects.writes ?? []), ...(effects.reads ?? [])];
  const line = Number.isInteger(args.offset) ? Math.max(1, Number(args.offset)) : undefined;

  const shortNames = files.map((file) => (isInside(file, cwd) ? path.relative(cwd, file) : file));
  const subject = name === "agent" ? taskOf(args) : args.pattern;
  const words = [name, typeof subject === "string" && subject, ...shortNames];
  return {
    name,
    title: effects.runs || words.filter(Boolean).join(" "),
    kind: kindOf(name, effects),
    locations: files.map((file) => ({ path: file, line })),
    content: scriptOf(call),
    rawInput: args,
  };
}

function scriptOf({ toolName, args: { code } }: Call): acp.ToolCallContent[] | undefined {
  const isScript = toolName === "codemode" && typeof code === "string";
  return isScript ? [textContent(fenced(code, "js"))] : undefined;
}

function taskOf({ agent = "general", prompt = "" }: Call["args"]): string {
  const task = String(prompt).replace(/\s+/g, " ").trim();
  const ending = task.length > LONGEST_TASK ? "…" : "";
  return `${agent}: ${task.slice(0, LONGEST_TASK).toWellFormed()}${ending}`;
}

function kindOf(toolName: string, { runs, writes, reads }: ToolEffects): acp.ToolKind {
  if (runs !== undefined) return "execute";
  if (writes?.length) return "edit";
  if (SEARCHES.has(toolName)) return "search";
  return reads?.length ? "read" : "other";
}

export function textContent(markdown: string): acp.ToolCallContent {
  return { type: "content", content: { type: "text", text: markdown } };
}

export function contentOf({ content }: ToolResult): acp.ToolCallContent[] {
  const text = textOf(content, "\n");
  const images = content.filter((block) => block.type === "image");

  const shown = images.map((image): acp.ToolCallContent => ({ type: "content", content: image }));
  return text.trim() ? [textContent(fenced(text)), ...shown] : shown;
}

/** For a call whose file is not at hand as it was, such as one in the history. */
export function diffsFromArguments({ args }: Call, effects: ToolEffects): acp.ToolCallContent[] {
  const [file] = effects.writes ?? [];
  if (!file) return [];
  if (typeof args.content === "string") return [diffOf(file, undefined, args.content)];

  const edits: unknown[] = Array.isArray(args.edits) ? args.edits : [];
  return edits.filter(isRecord).flatMap(({ oldText, newText }) => {
    const isEdit = typeof oldText === "string" && typeof newText === "string";
    return isEdit ? [diffOf(file, oldText, newText)] : [];
  });
}

export function diffOf(
  file: string,
  oldText: string | undefined,
  newText: string,
): acp.ToolCallContent {
  return { type: "diff", path: file, oldText: oldText ?? null, newText };
}
