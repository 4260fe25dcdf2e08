import type { Model, ModelContext } from "../protocol/model.ts";
import type { ToolDeclaration } from "../protocol/tool.ts";
import type { Request } from "./adapter.ts";
import { isClaude } from "./compat.ts";
import type { AnsweredCall, Turn } from "./history.ts";
import { ArgumentNames, withObjectRoot } from "./tool-schema.ts";

/** The tools as a model can take them. The calls in `turns` get the argument names to match. */
export function planTools(
  model: Model,
  context: ModelContext,
  turns: Turn[],
): Pick<Request, "tools" | "lateTools" | "argumentNames"> {
  const argumentNames = new ArgumentNames();
  let tools = (context.tools ?? []).map(withObjectRoot);
  if (isClaude(model) || model.api === "anthropic-messages") {
    tools = tools.map((tool) => argumentNames.declare(tool));
  }

  const calls: AnsweredCall[] = [];
  for (const { content } of turns) {
    for (const block of content) {
      if (block.type !== "toolCall") continue;
      block.arguments = argumentNames.toWire(block.name, block.loggedArguments);
      calls.push(block);
    }
  }

  return { tools, lateTools: lateToolsOf(tools, calls, context), argumentNames };
}

function lateToolsOf(
  tools: ToolDeclaration[],
  calls: AnsweredCall[],
  { toolsLoadedBy }: ModelContext,
): Request["lateTools"] {
  const lateTools: Request["lateTools"] = new Map();
  // The first stays in front, as Anthropic wants one tool that is not deferred.
  for (const tool of tools.slice(1)) {
    const result = toolsLoadedBy?.get(tool.name);
    if (!result) continue;

    const call = calls.find(
      ({ loggedId, answeredAt }) =>
        loggedId === result.toolCallId && answeredAt === result.timestamp,
    );
    if (call) lateTools.set(call.id, [...(lateTools.get(call.id) ?? []), tool]);
  }
  return lateTools;
}
