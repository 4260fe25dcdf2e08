import {
  type AssistantMessage,
  type ToolCall,
  type ToolResultMessage,
  textOf,
  toolCallsOf,
} from "../../protocol/messages.ts";
import { digest } from "../../support/digest.ts";

const POINT_OUT_AT = 3;
const STOP_AT = 6;
const MOST_BLANK_REPLIES = 3;
/** What differs between two runs of the same failing command: times, and the paths of logs. */
const INCIDENTAL = /\d+(\.\d+)? ?(ms|s|seconds?)\b|\d\d:\d\d:\d\d(\.\d+)?|\S*\bpink-\S+/g;

const FOLLOW_UP =
  "Your reply had no text and no tool call. Go on with the task, or give your answer if it is done.";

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

  constructor(private readonly onlyReads: (toolName: string) => boolean) {}

  /** The user has spoken, so what came before is no guide. */
  reset(): void {
    this.blankReplies = 0;
    this.failures.clear();
  }

  afterReply({ stopReason, content }: AssistantMessage): Remedy {
    const hasCalls = content.some(({ type }) => type === "toolCall");
    if (stopReason !== "stop" && stopReason !== "toolUse") return {};
    if (hasCalls || textOf(content).trim()) {
      this.blankReplies = 0;
      return {};
    }

    this.blankReplies++;
    if (this.blankReplies <= MOST_BLANK_REPLIES) return { tell: FOLLOW_UP };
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
        if (this.onlyReads(call.name)) continue;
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
}

function keyOf(call: ToolCall, result: ToolResultMessage): string {
  const error = textOf(result.content).replace(INCIDENTAL, "");
  return digest(JSON.stringify([call.name, call.arguments, error]));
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
