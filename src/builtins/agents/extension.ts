import * as Type from "typebox/type";
import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ExtensionContext } from "../../extensions/context.ts";
import type { ToolDefinition } from "../../extensions/types.ts";
import { isRecord } from "../../support/schema.ts";
import type { Progress } from "./progress.ts";
import type { Team } from "./team.ts";
import { agentRenderers, type OpenLogs } from "./view.ts";

const NAME = "agent";
const DESCRIPTION =
  "Give a task to a sub-agent, and get its last answer. It sees nothing of this conversation, so " +
  "the prompt must hold all that it needs, and say what to report. Calls in one turn run side by " +
  "side: give each its own files.";

const parameters = Type.Object({
  prompt: Type.String({ minLength: 1 }),
  agent: Type.Optional(Type.String({ description: "Default: general" })),
});

/** The `agent` tool. Nothing more is loaded or read while it is off. */
export function agents(pi: ExtensionAPI): void {
  const logs: OpenLogs = new Map();
  let team: Promise<Team> | undefined;

  const tool: ToolDefinition<typeof parameters, Progress> = {
    name: NAME,
    label: NAME,
    description: DESCRIPTION,
    promptSnippet: "hand a search or a separate piece of work to a sub-agent",
    parameters,
    defaultActive: false,
    // The call itself changes nothing. Each of the child's own calls is judged and recorded.
    annotations: { readOnlyHint: true },
    prepareArguments: withOurNames,
    execute: async (toolCallId, task, signal, onUpdate, ctx) =>
      (await loadTeam(ctx)).delegate({ ...task, toolCallId, signal, onUpdate }, ctx),
    ...agentRenderers(logs),
  };

  function loadTeam(ctx: ExtensionContext): Promise<Team> {
    team ??= import("./team.ts").then(({ Team }) => {
      const loaded = new Team(pi, ctx, logs);
      pi.registerTool({ ...tool, description: `${DESCRIPTION} The agents:\n${loaded.roster()}` });
      return loaded;
    });
    return team;
  }

  async function prepare(_: unknown, ctx: ExtensionContext): Promise<void> {
    if (!team && isOffered(pi)) await loadTeam(ctx);
  }

  pi.registerTool(tool);
  pi.on("session_start", prepare);
  pi.on("before_agent_start", prepare);
}

/** It is on, and no extension has taken its name since. */
function isOffered(pi: ExtensionAPI): boolean {
  if (!pi.getActiveTools().includes(NAME)) return false;
  return pi.getAllTools().find(({ name }) => name === NAME)?.sourceInfo.source === "builtin";
}

/** Other agents' tools have other names for these, and a model may use them. */
function withOurNames(args: unknown): unknown {
  if (!isRecord(args)) return args;

  const { subagent_type, task, description: _title, ...rest } = args;
  const agent = rest.agent ?? subagent_type;
  return { ...rest, prompt: rest.prompt ?? task, ...(agent ? { agent } : {}) };
}
