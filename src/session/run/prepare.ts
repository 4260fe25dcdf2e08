import { type CustomMessage, imagesOf, textOf } from "../../protocol/messages.ts";
import type { HookEvent } from "../hooks.ts";
import type { QueuedMessage } from "../inbox.ts";
import type { Parts } from "../parts.ts";
import { customMessage } from "../recorder.ts";

type Opening = Pick<
  HookEvent<"before_agent_start">,
  "messageType" | "prompt" | "images" | "message"
>;

function describe(first: QueuedMessage): Opening {
  if (first.role === "custom") return { messageType: "custom", message: first };
  return { messageType: "user", prompt: textOf(first.content), images: imagesOf(first.content) };
}

/**
 * Lets extensions shape a run's system prompt and tools. Returns the messages that they add, and
 * throws if one refuses the run.
 */
export async function letExtensionsPrepare(
  { hooks, prompt, toolbox }: Parts<"hooks" | "prompt" | "toolbox">,
  first: QueuedMessage | undefined,
): Promise<CustomMessage[]> {
  if (!first || !hooks.has("before_agent_start")) return [];

  const options = prompt.draftForRun();
  const toolsBefore = options.selectedTools.join();
  const event = {
    type: "before_agent_start" as const,
    ...describe(first),
    systemPromptOptions: options,
    get systemPrompt() {
      return prompt.render();
    },
  };

  const added: CustomMessage[] = [];
  for await (const { message, systemPrompt, stop } of hooks.results(event)) {
    if (stop) throw new Error(stop);
    if (message) added.push(customMessage(message));
    if (typeof systemPrompt === "string") options.forceSystemPrompt = systemPrompt;
  }

  if (options.selectedTools.join() !== toolsBefore) toolbox.setActive(options.selectedTools);
  return added;
}
