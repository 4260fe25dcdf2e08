import { parse as parsePartial } from "partial-json";
import type { AssistantMessage, ToolCall, Usage } from "../../protocol/messages.ts";
import type { Model } from "../../protocol/model.ts";
import type { ToolDeclaration } from "../../protocol/tool.ts";
import { judgeWording } from "../../providers/foreign.ts";
import { readArguments } from "../../providers/reply.ts";
import { costOf } from "../../providers/usage.ts";
import { coerce } from "../../session/run/coerce.ts";
import { describeProblem, findProblems, isRecord } from "../../support/schema.ts";

export { parseModelJson as parseJsonWithRepair } from "../../support/json-repair.ts";

type Arguments = ToolCall["arguments"];

/** Also writes it into `usage`. */
export function calculateCost(model: Model, usage: Usage): Usage["cost"] {
  usage.cost = costOf(model, usage);
  return usage.cost;
}

function failureKind(message: AssistantMessage): string | undefined {
  if (message.stopReason !== "error") return undefined;

  const model = { provider: message.provider, id: message.model, baseUrl: "" };
  return judgeWording(model as Model, message.errorMessage ?? "").kind;
}

export function isRetryableAssistantError(message: AssistantMessage): boolean {
  return failureKind(message) === "transient";
}

export function isContextOverflow(message: AssistantMessage, contextWindow = Infinity): boolean {
  const { input, cacheRead } = message.usage;
  return failureKind(message) === "overflow" || input + cacheRead > contextWindow;
}

/** As much of an object as has arrived. */
export function parseStreamingJson(json = ""): Arguments {
  try {
    const value: unknown = parsePartial(json);
    return isRecord(value) ? value : {};
  } catch {
    return {};
  }
}

export function parseToolCallArguments(json = ""): Pick<ToolCall, "arguments" | "argumentsError"> {
  const read = { arguments: {} };
  readArguments(read, json);
  return read;
}

/** Reading again only after the text has grown by this share keeps the whole cost linear. */
const GROWTH_BEFORE_READING = 1.1;

export class ToolCallArgumentsStream {
  text = "";
  private lengthRead = 0;
  private soFar: Arguments = {};

  append(delta: string): Arguments {
    this.text += delta;
    if (this.text.length < this.lengthRead * GROWTH_BEFORE_READING) return this.soFar;

    this.lengthRead = this.text.length;
    this.soFar = parseStreamingJson(this.text);
    return this.soFar;
  }

  replace(text: string): { delta: string | undefined; arguments: Arguments } {
    const delta = text.startsWith(this.text) ? text.slice(this.text.length) : undefined;
    this.text = "";
    this.lengthRead = 0;
    return { delta, arguments: this.append(text) };
  }

  finish(): ReturnType<typeof parseToolCallArguments> {
    return parseToolCallArguments(this.text);
  }
}

export function validateToolArguments(tool: ToolDeclaration, call: ToolCall): unknown {
  const input = coerce(tool.parameters, call.arguments);
  const problems = findProblems(tool.parameters, input).map(describeProblem);
  if (problems.length === 0) return input;
  throw new Error(`The arguments for ${tool.name} are invalid: ${problems.join("; ")}`);
}

export function validateToolCall(tools: ToolDeclaration[], call: ToolCall): unknown {
  const tool = tools.find(({ name }) => name === call.name);
  if (!tool) throw new Error(`There is no tool named "${call.name}".`);
  return validateToolArguments(tool, call);
}
