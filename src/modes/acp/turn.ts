import type { StopReason } from "@agentclientprotocol/sdk";
import { isBudgetStop } from "../../builtins/budgets.ts";
import type { Client } from "../../commands/connect.ts";
import type { AgentSessionEvent, EventOf } from "../../protocol/events.ts";
import type { AssistantMessage } from "../../protocol/messages.ts";
import { isRefusal } from "../../providers/adapter.ts";
import type { Channel } from "./channel.ts";

/** One prompt of the editor's, up to its stop reason. */
export class Turn {
  private readonly controller = new AbortController();
  readonly signal = this.controller.signal;
  private settled: EventOf<"agent_settled"> | undefined;
  private lastReply: AssistantMessage | undefined;
  private hasCalledTools = false;

  cancel(): void {
    this.controller.abort();
  }

  hear(event: AgentSessionEvent): void {
    if (event.type === "agent_settled") this.settled = event;
    if (event.type === "tool_execution_start") this.hasCalledTools = true;
    if (event.type === "turn_end") this.lastReply = event.message;
  }

  /** Throws for a failure, as the protocol has no stop reason for that. */
  async conclude(client: Client, channel: Channel): Promise<StopReason> {
    if (this.signal.aborted || this.settled?.aborted) return "cancelled";

    const error = this.settled?.error;
    if (!error) return "end_turn";

    const reason = this.reasonFor(error);
    if (!reason) throw new Error(error);

    channel.notice("warning", error);
    if (reason === "refusal" && !this.hasCalledTools) await takeBackPrompt(client);
    return reason;
  }

  private reasonFor(error: string): StopReason | undefined {
    if (isBudgetStop(error)) return "max_turn_requests";
    if (isRefusal(error)) return "refusal";
    return this.lastReply?.stopReason === "length" ? "max_tokens" : undefined;
  }
}

/** The protocol promises that a refused prompt is not sent again. It stays in the log's tree. */
async function takeBackPrompt(client: Client): Promise<void> {
  const { messages } = await client.operate("get_fork_messages", {});
  const entryId = messages.at(-1)?.entryId;
  if (entryId) await client.operate("navigate_tree", { entryId });
}
