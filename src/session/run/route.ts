import { dispatchOf, isVirtual, route } from "../../models/added/route.ts";
import type { Dispatch, RouteRequest } from "../../models/added/types.ts";
import type { SessionEntry } from "../../protocol/entries.ts";
import type { AgentMessage, AssistantMessage } from "../../protocol/messages.ts";
import type { AssistantMessageEvent, Model } from "../../protocol/model.ts";
import { failureEvent } from "../../providers/foreign.ts";
import { unlessAborted } from "../../support/abort.ts";
import { isRecord } from "../../support/schema.ts";
import type { Parts } from "../parts.ts";

export const VIRTUAL_MODEL_STATE_ENTRY = "pi.virtual-model-state";

interface Destination extends Required<Dispatch> {
  /** What stands for the reply when a virtual model could not choose. */
  refusal?: AssistantMessageEvent[];
}

/** Where a run's next request goes: to the selected model, or where a virtual one sends it. */
export async function destinationOf(
  { log, models, choice }: Parts<"log" | "models" | "choice">,
  model: Model,
  signal: AbortSignal,
): Promise<Destination> {
  const selected = { model, thinkingLevel: choice.thinkingLevel };
  if (!isVirtual(model)) return selected;

  const branch = log.getBranch();
  const { messages } = log.getContext();
  const state = savedState(branch, model);
  const retried = retriedReply(branch, messages);
  const origin = retried && dispatchOf(models, retried);
  const failed = origin && { ...origin, message: retried };
  const reason = retried ? "retry" : reasonOf(messages);

  try {
    const request = {
      ...selected,
      reason,
      failed,
      state,
      messages: [...messages],
      signal,
    } as const;
    const chosen = await unlessAborted(route(models, request), signal);
    if (chosen.state !== undefined && chosen.state !== state) {
      const data = { provider: model.provider, modelId: model.id, state: chosen.state };
      log.appendCustomEntry(VIRTUAL_MODEL_STATE_ENTRY, data);
    }
    return chosen;
  } catch (error) {
    return { ...selected, refusal: [failureEvent(model, error, signal)] };
  }
}

function savedState(branch: SessionEntry[], { provider, id }: Model): unknown {
  for (const entry of branch.toReversed()) {
    if (entry.type !== "custom" || entry.customType !== VIRTUAL_MODEL_STATE_ENTRY) continue;

    const { data } = entry;
    if (isRecord(data) && data.provider === provider && data.modelId === id) return data.state;
  }
  return undefined;
}

/** The branch's last message, if it is a reply that was taken out of the context for a new try. */
function retriedReply(
  branch: SessionEntry[],
  visible: AgentMessage[],
): AssistantMessage | undefined {
  const messages = branch.flatMap((entry) => (entry.type === "message" ? [entry.message] : []));
  const last = messages.findLast(({ role }) => role !== "system");
  if (last?.role !== "assistant" || visible.includes(last)) return undefined;
  return last.stopReason === "error" || last.stopReason === "length" ? last : undefined;
}

function reasonOf(messages: AgentMessage[]): RouteRequest["reason"] {
  const latest = messages.findLast(({ role }) => role === "user" || role === "assistant");
  return latest?.role === "user" ? "user" : "continuation";
}
