import type { Diagnostic } from "../protocol/resources.ts";
import type { HookType } from "../session/hooks.ts";
import { slipFor } from "../support/text.ts";
import type { Extension } from "./types.ts";

/** The compiler keeps this in step with the table of hooks. */
const SENT = Object.keys({
  agent_start: true,
  agent_end: true,
  agent_before_settle: true,
  agent_settled: true,
  before_agent_start: true,
  input: true,
  turn_start: true,
  turn_gate: true,
  usage_appended: true,
  sub_agent_start: true,
  sub_agent_settled: true,
  turn_end: true,
  message_start: true,
  message_update: true,
  message_end: true,
  context: true,
  context_with_system: true,
  mcp_servers_change: true,
  tool_call: true,
  tool_gate: true,
  tool_run: true,
  tool_result: true,
  user_bash: true,
  model_select: true,
  thinking_level_select: true,
  tool_execution_start: true,
  tool_execution_update: true,
  tool_execution_end: true,
  before_provider_headers: true,
  before_provider_request: true,
  after_provider_response: true,
  provider_stream_event: true,
  project_trust: true,
  resources_discover: true,
  ui_prompt_start: true,
  ui_prompt_end: true,
  session_start: true,
  session_shutdown: true,
  session_info_changed: true,
  session_tree: true,
  session_compact: true,
  session_before_switch: true,
  session_before_fork: true,
  session_before_compact: true,
  session_before_tree: true,
  session_compact_failed: true,
} satisfies Record<HookType, true>);

/** pi sends these, and pink does not. */
const MISSING = ["cache_warming_decision"];

/** Warns of handlers that will never be called. */
export function unheardEvents({ path, handlers }: Extension): Diagnostic[] {
  const diagnostics: Diagnostic[] = [];
  for (const event of handlers.keys()) {
    const advice = adviceOn(event);
    if (!advice) continue;

    const problem = `The extension ${path} waits for "${event}", which pink never sends.`;
    diagnostics.push({ type: "warning", path, message: `${problem} ${advice}` });
  }
  return diagnostics;
}

/** Other unknown names pass, as extensions also listen for older pis' events. */
function adviceOn(event: string): string | undefined {
  const meant = slipFor(event, SENT);
  if (meant) return `Did you mean ${meant}?`;
  if (MISSING.includes(event)) return "docs/compatibility.md lists what is missing.";
  return undefined;
}
