import type { ExtensionAPI } from "../extensions/api.ts";
import type { ExtensionContext } from "../extensions/context.ts";
import type { AssistantMessage, Usage } from "../protocol/messages.ts";
import { formatTokens } from "../support/text.ts";

/** Caches work in blocks, so a smaller shortfall is normal. */
const LEAST_MISS = { tokens: 4096, share: 0.2 };
const USUAL_CACHE_MINUTES = 5;

/** Tells of costs that are easy to overlook, as far as the `notices` setting asks for that. */
export function notices(pi: ExtensionAPI): void {
  pi.on("session_start", () => {
    const { cacheMisses, compactionCosts } = pi.getSettings().notices;
    if (cacheMisses) watchCache(pi);
    if (compactionCosts) watchSummaries(pi);
  });
}

function watchSummaries(pi: ExtensionAPI): void {
  function tell(what: string, usage: Usage | undefined, { ui }: ExtensionContext): void {
    if (!usage) return;
    const price = usage.cost.total > 0 ? ` ($${usage.cost.total.toFixed(4)})` : "";
    ui.notify(`${what} took ${formatTokens(usage.totalTokens)} tokens${price}.`);
  }

  pi.on("session_compact", (event, ctx) => tell("Compacting", event.compactionEntry.usage, ctx));
  pi.on("session_tree", ({ summaryEntry }, ctx) => {
    if (summaryEntry?.type === "branch_summary") tell("The summary", summaryEntry.usage, ctx);
  });
}

function watchCache(pi: ExtensionAPI): void {
  pi.on("message_end", ({ message }, ctx) => {
    if (message.role !== "assistant") return;
    const previous = previousReply(ctx);
    if (!previous || previous.usage.cacheRead + previous.usage.cacheWrite === 0) return;

    const reusable = Math.min(promptTokens(previous), promptTokens(message));
    const missed = reusable - message.usage.cacheRead;
    if (missed < Math.max(LEAST_MISS.tokens, reusable * LEAST_MISS.share)) return;

    const fact = `The prompt cache missed ${formatTokens(missed)} tokens`;
    ctx.ui.notify(`${fact}${likelyCause(previous, message)}.`, "warning");
  });
}

/** None from before a compaction, which is expected to cost the cache. */
function previousReply({ sessionManager }: ExtensionContext): AssistantMessage | undefined {
  for (const entry of sessionManager.getBranch().toReversed()) {
    if (entry.type === "compaction") return undefined;
    if (entry.type !== "message" || entry.message.role !== "assistant") continue;
    if (promptTokens(entry.message) > 0) return entry.message;
  }
  return undefined;
}

function promptTokens({ usage }: AssistantMessage): number {
  return usage.input + usage.cacheRead + usage.cacheWrite;
}

function likelyCause(previous: AssistantMessage, reply: AssistantMessage): string {
  const isSameModel = previous.provider === reply.provider && previous.model === reply.model;
  if (!isSameModel) return " after the change of model";

  const minutes = Math.floor((reply.timestamp - previous.timestamp) / 60_000);
  return minutes >= USUAL_CACHE_MINUTES ? ` after ${minutes} minutes without a request` : "";
}
