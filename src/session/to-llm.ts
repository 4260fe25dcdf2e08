import type {
  AgentMessage,
  BashExecutionMessage,
  Message,
  UserMessage,
} from "../protocol/messages.ts";
import { blocksOf } from "../protocol/messages.ts";

/** Turns our own kinds of message into user messages, and leaves out those that are not for the model. */
export function convertToLlm(messages: readonly AgentMessage[]): Message[] {
  return messages.flatMap((message): Message | [] => {
    if (message.role === "user" || message.role === "assistant" || message.role === "toolResult")
      return message;
    const content = contentOf(message);
    if (content === undefined) return [];
    return { role: "user", content: blocksOf(content), timestamp: message.timestamp };
  });
}

function contentOf(message: AgentMessage): UserMessage["content"] | undefined {
  switch (message.role) {
    case "custom":
      return message.content;
    case "bashExecution":
      return message.excludeFromContext ? undefined : describeCommand(message);
    case "compactionSummary":
      return `The earlier part of this conversation was replaced by these notes:\n\n<summary>\n${message.summary}\n</summary>`;
    case "branchSummary":
      return `The user went back from another line of work, which these notes describe:\n\n<summary>\n${message.summary}\n</summary>`;
    default:
      return undefined;
  }
}

function describeCommand({
  command,
  output,
  exitCode,
  cancelled,
  truncated,
  fullOutputPath,
}: BashExecutionMessage): string {
  return [
    `Ran \`${command}\``,
    output ? `\`\`\`\n${output.trimEnd()}\n\`\`\`` : "It printed nothing.",
    cancelled ? "The user stopped it." : exitCode ? `Exit status: ${exitCode}` : "",
    truncated
      ? `Only the end is shown${fullOutputPath ? `; everything is in ${fullOutputPath}` : ""}.`
      : "",
  ]
    .filter(Boolean)
    .join("\n");
}

/** Swaps each image for a note, for the `images.blockImages` setting. */
export function withoutImages(message: Message): Message {
  if (message.role === "assistant" || typeof message.content === "string") return message;
  if (!message.content.some((block) => block.type === "image")) return message;
  const note = {
    type: "text" as const,
    text: "[An image was left out: the user's settings block images.]",
  };
  return {
    ...message,
    content: message.content.map((block) => (block.type === "image" ? note : block)),
  };
}
