import {
  type AssistantMessage,
  type ToolCall,
  type ToolResultMessage,
  textOf,
  toolCallsOf,
} from "../../protocol/messages.ts";
import { digest } from "../../support/digest.ts";
import { isRecord } from "../../support/schema.ts";
import { NO_OUTPUT } from "../../tools/bash-result.ts";
import { toolNameFor } from "../../tools/spellings.ts";

const POINT_OUT_AT = 3;
const STOP_AT = 6;
const MOST_BLANK_REPLIES = 3;
/** What differs between two runs of the same command. Other numbers may show progress. */
const INCIDENTAL = [
  /\b\d+(\.\d+)? ?([mµn]?s|secs?|seconds?|milliseconds?)\b/g,
  /\b\d\d[:_]\d\d[:_]\d\d([.,_]\d+)?|T\d\d[:_]\d\d[:_]\d\d([.,_]\d+)?/g,
  /\b(duration\w*|elapsed|time|pid|seed)\W{1,3}\d+(\.\d+)?/gi,
  // Process and thread ids, as Node, sanitizers and Rust print them.
  /\((node:)?\d{3,}\)|==\d+==/g,
  /\b0x[\da-f]{6,}|\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/gi,
  /\/tmp\/[^\s/]+|\/var\/folders\/\S+|\bpink-\S+/g,
];

const FOLLOW_UP =
  "Your reply had no text and no tool call. Go on with the task, or give your answer if it is done.";
const THINK_LESS =
  "Your thinking used up the output limit. Think more briefly, and take the next step.";

/** What to do about a turn. `tell` goes to the model, and `stop` fails the run. */
export interface Remedy {
  tell?: string;
  stop?: string;
}

/** Notices when one run's model has gone silent, or is going round in circles. */
export class Trouble {
  private blankReplies = 0;
  /** How often each call has failed in one way, since anything was last changed. */
  private readonly failures = new Map<string, number>();
  /** The commands that have succeeded, each with what it printed. */
  private readonly reports = new Set<string>();

  constructor(private readonly onlyReads: (toolName: string) => boolean) {}

  /** The user has spoken, so what came before is no guide. */
  reset(): void {
    this.blankReplies = 0;
    this.failures.clear();
    this.reports.clear();
  }

  afterReply({ stopReason, content }: AssistantMessage): Remedy {
    const hasCalls = content.some(({ type }) => type === "toolCall");
    const thoughtTooLong =
      stopReason === "length" && content.some(({ type }) => type === "thinking");
    if (stopReason !== "stop" && stopReason !== "toolUse" && !thoughtTooLong) return {};
    if (hasCalls || textOf(content).trim()) {
      this.blankReplies = 0;
      return {};
    }

    this.blankReplies++;
    if (this.blankReplies <= MOST_BLANK_REPLIES) {
      return { tell: thoughtTooLong ? THINK_LESS : FOLLOW_UP };
    }
    return {
      stop: `The model gave ${this.blankReplies} empty replies in a row. Try again, or choose another model.`,
    };
  }

  afterCalls(reply: AssistantMessage, results: ToolResultMessage[]): Remedy {
    const calls = toolCallsOf(reply);
    const countedNow = new Set<string>();
    let worst = { count: 0, name: "" };

    for (const [index, result] of results.entries()) {
      const call = calls[index] as ToolCall;
      if (!result.isError) {
        if (this.onlyReads(call.name) || this.isSecondLook(call, result)) continue;
        // After a change, the same failing test is a new attempt.
        this.failures.clear();
        worst = { count: 0, name: "" };
        continue;
      }

      const key = keyOf(call, result);
      if (countedNow.has(key)) continue;
      countedNow.add(key);

      const count = (this.failures.get(key) ?? 0) + 1;
      this.failures.set(key, count);
      if (count > worst.count) worst = { count, name: call.name };
    }
    return remedyFor(worst.name, worst.count);
  }

  /** A command that prints just what it did before, such as `cat`, is taken to change nothing. */
  private isSecondLook(call: ToolCall, result: ToolResultMessage): boolean {
    const output = textOf(result.content);
    if (!toolNameFor(call.name, ["bash"]) || output === NO_OUTPUT) return false;

    const report = digest(JSON.stringify([inOrder(call.arguments), output]));
    const isKnown = this.reports.has(report);
    this.reports.add(report);
    return isKnown;
  }
}

function keyOf(call: ToolCall, result: ToolResultMessage): string {
  const error = INCIDENTAL.reduce((text, part) => text.replace(part, ""), textOf(result.content));
  return digest(JSON.stringify([call.name, inOrder(call.arguments), error]));
}

/** A model does not always give the same arguments in the same order. */
function inOrder(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(inOrder);
  if (!isRecord(value)) return value;

  const names = Object.keys(value).sort();
  return names.map((name) => [name, inOrder(value[name])]);
}

function remedyFor(name: string, count: number): Remedy {
  const fact = `The same ${name} call has failed ${count} times in the same way`;
  if (count >= STOP_AT) {
    return { stop: `${fact}, so the run was stopped. Give the model a hint, or choose another.` };
  }
  if (count !== POINT_OUT_AT) return {};
  return {
    tell: `${fact}. Sending it again will not help. Read the error, and try something else or say what blocks you.`,
  };
}
