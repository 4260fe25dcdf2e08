import type { Diagnostic } from "../protocol/resources.ts";
import type { HookType } from "../session/hooks.ts";
import { slipFor } from "../support/text.ts";
import type { Extension } from "./types.ts";

/** The compiler keeps this in step with the table of hooks. */
const SENT = Object.keys({
  ...{
    agent_start: 0,
    agent_end: 0,
    agent_before_settle: 0,
    agent_settled: 0,
    before_agent_start: 0,
    input: 0,
  },
  ...{
    turn_start: 0,
    turn_gate: 0,
    turn_end: 0,
    message_start: 0,
    message_update: 0,
    message_end: 0,
  },
  ...{ context: 0, tool_call: 0, tool_gate: 0, tool_result: 0, user_bash: 0, model_select: 0 },
  ...{
    thinking_level_select: 0,
    tool_execution_start: 0,
    tool_execution_update: 0,
    tool_execution_end: 0,
  },
  ...{ before_provider_headers: 0, before_provider_request: 0, after_provider_response: 0 },
  ...{ provider_stream_event: 0, project_trust: 0, resources_discover: 0, ui_prompt_start: 0 },
  ...{
    ui_prompt_end: 0,
    session_start: 0,
    session_shutdown: 0,
    session_info_changed: 0,
    session_tree: 0,
  },
  ...{
    session_compact: 0,
    session_before_switch: 0,
    session_before_fork: 0,
    session_before_compact: 0,
  },
  ...{ session_before_tree: 0, session_compact_failed: 0 },
} satisfies Record<HookType, 0>);

/** pi sends these, and pink does not. */
const MISSING = ["context_with_system", "cache_warming_decision", "mcp_servers_change"];

/** Handlers that will never be called. Other unknown names pass, as extensions also listen for older pis' events. */
export function unheardEvents({ path, handlers }: Extension): Diagnostic[] {
  return [...handlers.keys()].flatMap((type) => {
    const meant = slipFor(type, SENT);
    if (!meant && !MISSING.includes(type)) return [];
    const advice = meant
      ? `Did you mean ${meant}?`
      : "docs/compatibility.md lists what is missing.";
    return {
      type: "warning",
      path,
      message: `The extension ${path} waits for "${type}", which pink never sends. ${advice}`,
    };
  });
}
