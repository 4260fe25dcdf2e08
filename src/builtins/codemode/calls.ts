import { textOf } from "../../protocol/messages.ts";
import type { ScriptCall } from "../../protocol/script.ts";
import type { ToolCalling } from "../../protocol/tool.ts";
import { isRecord } from "../../support/schema.ts";
import type { Catalogue } from "./catalogue.ts";
import { scriptValue } from "./values.ts";

const KEPT_CALLS = 256;
const KEPT_CHARACTERS = 200;

/** Makes a script's tool calls, and keeps a short record of them for the user. */
export class ScriptCalls {
  private readonly kept: ScriptCall[] = [];
  count = 0;
  unfinished = 0;

  constructor(
    private readonly session: ToolCalling,
    private readonly catalogue: Catalogue,
    private readonly signal: AbortSignal,
    private readonly onChange: () => void,
  ) {}

  async make(name: string, args: unknown): Promise<unknown> {
    const call: ScriptCall = { id: "", name, args: subjectOf(args), status: "running" };
    this.count++;
    this.unfinished++;
    this.kept.push(call);
    if (this.kept.length > KEPT_CALLS) this.kept.shift();
    this.onChange();

    try {
      const tool = await this.catalogue.tool(name);
      call.name = tool.name;
      if (!isRecord(args)) throw new Error(`tools.${name} takes one object, with its arguments.`);

      const outcome = await this.session.executeTool(tool.name, args, { signal: this.signal });
      call.id = outcome.toolCall.id;
      call.durationMs = outcome.durationMs;
      call.status = outcome.isError ? "error" : "ok";
      if (outcome.isError) call.error = shortened(textOf(outcome.result.content, "\n"));
      return await scriptValue(tool, outcome);
    } catch (error) {
      call.status = "error";
      call.error = shortened((error as Error).message);
      throw error;
    } finally {
      this.unfinished--;
      this.onChange();
    }
  }

  /** The latest ones. `unfinishedAre` is the status of those that have not ended. */
  list(unfinishedAre: "running" | "cancelled"): ScriptCall[] {
    return this.kept.map((call) => ({
      ...call,
      status: call.status === "running" ? unfinishedAre : call.status,
    }));
  }
}

function subjectOf(args: unknown): string {
  const subject = isRecord(args) ? (args.command ?? args.pattern ?? args.path) : undefined;
  return shortened(typeof subject === "string" ? subject : JSON.stringify(args));
}

function shortened(text: string): string {
  return text.slice(0, KEPT_CHARACTERS).toWellFormed();
}
