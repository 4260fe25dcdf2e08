import type { SystemMessage } from "../../protocol/messages.ts";
import type { ModelContext } from "../../protocol/model.ts";
import { toModelContext } from "../../protocol/transcript.ts";
import type { Parts } from "../parts.ts";
import { buildSections } from "../system-prompt.ts";

const HEAD_IS_GONE =
  "A context_with_system handler left out the first system message, so its change is ignored.";

/** Lets extensions change a whole request, with its prompt and tools as the first message. */
export async function reviseWithSystem(
  { hooks, prompt, events }: Parts<"hooks" | "prompt" | "events">,
  context: ModelContext,
): Promise<ModelContext> {
  if (!hooks.has("context_with_system")) return context;

  const options = prompt.options();
  const head: SystemMessage = {
    role: "system",
    content: "",
    sections: Object.fromEntries(buildSections(options)),
    // A schema may hold functions, which cannot be cloned.
    toolsAdded: JSON.parse(JSON.stringify(context.tools ?? [])),
    timestamp: 0,
  };

  const messages = [head, ...structuredClone(context.messages)];
  const event = { type: "context_with_system" as const, messages };
  for await (const result of hooks.results(event)) {
    if (!Array.isArray(result.messages)) continue;
    if (result.messages[0]?.role === "system") event.messages = result.messages;
    else events.notice("warning", HEAD_IS_GONE);
  }

  const revised = toModelContext({ messages: event.messages });
  return {
    ...context,
    ...revised,
    systemPrompt: options.forceSystemPrompt ?? revised.systemPrompt,
  };
}
