import { isDeepStrictEqual } from "node:util";
import type { AvailableCommand } from "@agentclientprotocol/sdk";
import { parseSkillBlock } from "../../config/expand.ts";
import { protectedResources, skippedNote } from "../../config/trust.ts";
import { messageOf } from "../../protocol/entries.ts";
import type { AgentSessionEvent, EventOf } from "../../protocol/events.ts";
import {
  type AgentMessage,
  type AssistantContent,
  blocksOf,
  textOf,
  type UserMessage,
} from "../../protocol/messages.ts";
import type { ContentEvent } from "../../protocol/model.ts";
import type { AgentSessionRuntime } from "../../session/host.ts";
import { formatTokens } from "../../support/text.ts";
import { type Channel, fenced } from "./channel.ts";
import type { ToolCalls } from "./tool-calls.ts";

const TITLE_LENGTH = 100;

/** A session's events, and its history, as the protocol's updates. */
export class Reporter {
  private commands: AvailableCommand[] = [];
  private title: string | undefined;

  constructor(
    private readonly host: AgentSessionRuntime,
    private readonly channel: Channel,
    private readonly calls: ToolCalls,
  ) {}

  hear(event: AgentSessionEvent): void {
    const { channel, calls } = this;
    switch (event.type) {
      case "message_update":
        return this.stream(event.assistantMessageEvent);
      case "message_end":
        return this.finish(event.message);
      case "tool_execution_start":
        return calls.start(event, this.host.session);
      case "tool_execution_update":
        return calls.progress(event.toolCallId, event.partialResult);
      case "tool_execution_end":
        return calls.end(event.toolCallId, { ...event.result, isError: event.isError });
      case "auto_retry_start":
        return channel.notice("warning", describeRetry(event));
      case "compaction_end":
        return this.noteCompaction(event);
      case "turn_end":
      case "branch_changed":
      case "model_changed":
        return this.reportUsage();
      case "session_info_changed":
        return this.reportTitle();
      case "notice":
        return channel.notice(event.level, this.withWayOut(event.message));
    }
  }

  /** The whole branch, also what a compaction has taken from the model. */
  replay(): void {
    for (const entry of this.host.session.sessionManager.getBranch()) {
      const message = messageOf(entry);
      if (message) this.replayMessage(message);
    }
    this.calls.abandonOpen();
    this.reportTitle();
    this.reportUsage();
  }

  offerCommands(availableCommands: AvailableCommand[]): void {
    if (isDeepStrictEqual(availableCommands, this.commands)) return;
    this.commands = availableCommands;
    this.channel.update({ sessionUpdate: "available_commands_update", availableCommands });
  }

  private stream(event: ContentEvent): void {
    if (event.type === "text_delta") this.channel.reply(event.delta);
    if (event.type === "thinking_delta") this.think(event.delta);
  }

  private think(text: string): void {
    this.channel.update({ sessionUpdate: "agent_thought_chunk", content: { type: "text", text } });
  }

  private finish(message: AgentMessage): void {
    if (message.role === "assistant") this.channel.endReply();
    if (message.role === "user" && !this.title) this.reportTitle(textOf(message.content, " "));
    if (message.role === "custom" && message.display) this.channel.say(textOf(message.content));
  }

  private replayMessage(message: AgentMessage): void {
    const { channel } = this;
    switch (message.role) {
      case "user":
        return this.replayPrompt(message);
      case "assistant":
        for (const block of message.content) this.replayBlock(block);
        return channel.endReply();
      case "toolResult":
        return this.calls.end(message.toolCallId, message);
      case "custom":
        return this.finish(message);
      case "bashExecution":
        return channel.say(fenced(`$ ${message.command}\n${message.output}`));
      case "compactionSummary":
        return channel.say(describeCompaction(message.tokensBefore));
    }
  }

  private replayPrompt({ content: whole }: UserMessage): void {
    for (const block of blocksOf(whole)) {
      const content = block.type === "text" ? { ...block, text: asTyped(block.text) } : block;
      this.channel.update({ sessionUpdate: "user_message_chunk", content });
    }
  }

  private replayBlock(block: AssistantContent): void {
    if (block.type === "text" && block.text) this.channel.reply(block.text);
    if (block.type === "thinking" && block.thinking) this.think(block.thinking);
    if (block.type !== "toolCall") return;

    const { id: toolCallId, name: toolName, arguments: args } = block;
    this.calls.start({ toolCallId, toolName, args }, this.host.session);
  }

  /** The failure of `/compact` is that prompt's error. */
  private noteCompaction({ result, reason, errorMessage }: EventOf<"compaction_end">): void {
    if (errorMessage && reason !== "manual") this.channel.notice("warning", errorMessage);
    if (!result) return;

    this.channel.say(describeCompaction(result.tokensBefore));
    this.reportUsage(result.estimatedTokensAfter);
  }

  private reportUsage(estimate?: number): void {
    const { contextUsage, cost } = this.host.session.getSessionStats();
    const used = contextUsage?.tokens ?? estimate;
    if (!contextUsage || used === undefined) return;

    this.channel.update({
      sessionUpdate: "usage_update",
      used: Math.round(used),
      size: contextUsage.contextWindow,
      cost: { amount: cost, currency: "USD" },
    });
  }

  /** The session's name, or else its first prompt. */
  private reportTitle(latestPrompt = ""): void {
    const { session } = this.host;
    const [first] = session.getUserMessagesForForking();
    const title = titleOf(session.sessionName ?? first?.text ?? latestPrompt);
    if (title === this.title) return;

    this.title = title;
    this.channel.update({ sessionUpdate: "session_info_update", title });
  }

  private withWayOut(message: string): string {
    const isAboutTrust = message === skippedNote(protectedResources(this.host.cwd));
    return isAboutTrust ? `${message} Or send /trust.` : message;
  }
}

export function titleOf(text: string): string | undefined {
  const [line = ""] = asTyped(text).trim().split("\n", 1);
  return line.slice(0, TITLE_LENGTH).toWellFormed() || undefined;
}

/** A prompt that a skill has expanded, as the command that it was. */
function asTyped(text: string): string {
  const skill = parseSkillBlock(text);
  return skill ? `/skill:${skill.name} ${skill.userMessage ?? ""}`.trimEnd() : text;
}

function describeRetry(retry: EventOf<"auto_retry_start">): string {
  const { errorMessage, delayMs, attempt, maxAttempts } = retry;
  const seconds = Math.ceil(delayMs / 1000);
  return `Trying again in ${seconds} s (${attempt} of ${maxAttempts}).\n${errorMessage}`;
}

function describeCompaction(tokensBefore: number): string {
  return `The conversation was compacted from ${formatTokens(tokensBefore)} tokens.`;
}
