import type { Diagnostic } from "../protocol/resources.ts";
import { slipFor } from "../support/text.ts";
import type { Extension } from "./types.ts";

const SENT = `agent_start agent_end agent_before_settle agent_settled before_agent_start input turn_start
  turn_gate turn_end message_start message_update message_end context tool_call tool_gate tool_result
  user_bash model_select thinking_level_select tool_execution_start tool_execution_update
  tool_execution_end before_provider_headers before_provider_request after_provider_response
  provider_stream_event project_trust resources_discover ui_prompt_start ui_prompt_end session_start
  session_shutdown session_info_changed session_tree session_compact session_before_switch
  session_before_fork session_before_compact session_before_tree session_compact_failed`.split(/\s+/);

/** pi sends these, and pink does not. */
const MISSING = ["context_with_system", "cache_warming_decision", "mcp_servers_change"];

/** Handlers that will never be called. Other unknown names pass, as extensions also listen for older pis' events. */
export function unheardEvents({ path, handlers }: Extension): Diagnostic[] {
  return [...handlers.keys()].flatMap((type) => {
    const meant = slipFor(type, SENT);
    if (!meant && !MISSING.includes(type)) return [];
    const advice = meant ? `Did you mean ${meant}?` : "docs/compatibility.md lists what is missing.";
    return {
      type: "warning",
      path,
      message: `The extension ${path} waits for "${type}", which pink never sends. ${advice}`,
    };
  });
}
