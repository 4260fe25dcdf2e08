import {
  type AgentMessage,
  type BashExecutionMessage,
  blocksOf,
  type Message,
  type TextContent,
  type UserMessage,
} from "../protocol/messages.ts";

const COMPACTION_LEAD = "The earlier part of this conversation was replaced by these notes:";
const BRANCH_LEAD = "The user went back from another line of work, which these notes describe:";
const BLOCKED_IMAGE = "[An image was left out: the user's settings block images.]";

/**
 * Turns our own kinds of message into user messages, and leaves out those that are not for the
 * model.
 */
export function convertToLlm(messages: readonly AgentMessage[]): Message[] {
  return messages.map(toLlmMessage).filter((message) => message !== undefined);
}

function toLlmMessage(message: AgentMessage): Message | undefined {
  if (message.role === "user" || message.role === "assistant" || message.role === "toolResult") {
    return message;
  }

  const content = contentOf(message);
  if (content === undefined) return undefined;
  return { role: "user", content: blocksOf(content), timestamp: message.timestamp };
}

function contentOf(message: AgentMessage): UserMessage["content"] | undefined {
  switch (message.role) {
    case "custom":
      return message.content;
    case "bashExecution":
      return message.excludeFromContext ? undefined : describeCommand(message);
    case "compactionSummary":
      return describeSummary(COMPACTION_LEAD, message.summary);
    case "branchSummary":
      return describeSummary(BRANCH_LEAD, message.summary);
    default:
      return undefined;
  }
}

function describeSummary(lead: string, summary: string): string {
  return `${lead}\n\n<summary>\n${summary}\n</summary>`;
}

function describeCommand(message: BashExecutionMessage): string {
  const { command, output, exitCode, cancelled, truncated, fullOutputPath } = message;
  const lines = [`Ran \`${command}\``];

  if (output) lines.push("```", output.trimEnd(), "```");
  else lines.push("It printed nothing.");

  if (cancelled) lines.push("The user stopped it.");
  else if (exitCode) lines.push(`Exit status: ${exitCode}`);

  if (truncated && fullOutputPath) {
    lines.push(`Only the end is shown; everything is in ${fullOutputPath}.`);
  } else if (truncated) {
    lines.push("Only the end is shown.");
  }
  return lines.join("\n");
}

/** Swaps each image for a note, for the `images.blockImages` setting. */
export function withoutImages(message: Message): Message {
  if (message.role === "assistant" || typeof message.content === "string") return message;
  if (!message.content.some((block) => block.type === "image")) return message;

  const note: TextContent = { type: "text", text: BLOCKED_IMAGE };
  const content = message.content.map((block) => (block.type === "image" ? note : block));
  return { ...message, content };
}
