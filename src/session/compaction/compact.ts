import type { CompactionReason, CompactionResult } from "../../protocol/events.ts";
import type { Model } from "../../protocol/model.ts";
import { errorText } from "../../support/errors.ts";
import type { HookEvent, Hooks } from "../hooks.ts";
import type { Parts } from "../parts.ts";
import { systemPatch } from "../system-prompt.ts";
import { contextTokens } from "../tokens.ts";
import { type CompactionPreparation, compactionSettings, prepareCompaction } from "./prepare.ts";
import { REQUESTS_SECTION, requestsSection } from "./requests.ts";
import { type SummaryParts, summarize } from "./summarize.ts";

export type CompactionParts = SummaryParts & Parts<"hooks">;
type MeasuringParts = Parts<"log" | "settings" | "choice">;
type Proposal = HookEvent<"session_before_compact">;

class Cancelled extends Error {}

export function isContextFull({ log, settings, choice: { model } }: MeasuringParts): boolean {
  if (!model) return false;

  const { reserveTokens } = compactionSettings(settings.current, model);
  return contextTokens(log.getContext()).tokens > model.contextWindow - reserveTokens;
}

/** Whether automatic compaction is on and would remove anything. */
export function canCompact(
  parts: MeasuringParts,
  reason: CompactionReason,
  omittedId?: string,
): boolean {
  if (!parts.settings.current.compaction.enabled) return false;
  return prepare(parts, reason, omittedId) !== undefined;
}

function prepare(
  { log, settings, choice }: MeasuringParts,
  reason: CompactionReason,
  omittedId?: string,
): CompactionPreparation | undefined {
  const context = log.getContext();
  const limits = compactionSettings(settings.current, choice.model as Model);
  const usual = prepareCompaction(context, limits, omittedId);
  if (usual || reason !== "overflow") return usual;

  // After a refusal the provider's word counts for more than our estimate that everything fits.
  return prepareCompaction(context, { ...limits, keepRecentTokens: 0 }, omittedId);
}

/** Replaces the older part of the context with a summary. */
export async function compact(
  parts: CompactionParts,
  reason: CompactionReason,
  signal: AbortSignal,
  customInstructions?: string,
): Promise<CompactionResult> {
  const { log, hooks, events } = parts;
  const cause = { reason, willRetry: reason === "overflow" };
  let fromExtension = false;

  events.emit({ type: "compaction_start", reason });
  try {
    const proposal: Proposal = {
      type: "session_before_compact",
      ...cause,
      preparation: requirePreparation(parts, reason),
      branchEntries: log.getBranch(),
      customInstructions,
      signal,
    };
    const supplied = await askExtensions(hooks, proposal);
    fromExtension = supplied !== undefined;
    const result = supplied ?? (await summarizeOurselves(parts, proposal));
    signal.throwIfAborted();

    const compactionEntry = log.append({
      type: "compaction",
      ...result,
      fromHook: fromExtension,
      systemMessage: systemPatch(
        { sections: new Map(), tools: new Map() },
        log.getContext().declared,
      ),
    });
    await hooks.notify({ type: "session_compact", ...cause, compactionEntry, fromExtension });

    const done = { ...result, estimatedTokensAfter: contextTokens(log.getContext()).tokens };
    events.emit({ type: "compaction_end", ...cause, result: done, aborted: false });
    return done;
  } catch (error) {
    const aborted = error instanceof Cancelled || signal.aborted;
    const outcome = aborted ? { aborted } : { aborted, errorMessage: errorText(error) };
    await hooks.notify({ type: "session_compact_failed", ...cause, ...outcome, fromExtension });
    events.emit({ type: "compaction_end", reason, willRetry: false, ...outcome });

    if (signal.aborted) throw new Error("Compaction was aborted.");
    throw error;
  }
}

function requirePreparation(
  parts: MeasuringParts,
  reason: CompactionReason,
): CompactionPreparation {
  const wasJustCompacted = parts.log.getLeafEntry()?.type === "compaction";
  const preparation = !wasJustCompacted && prepare(parts, reason);
  if (preparation) return preparation;
  throw new Error("There is nothing to compact: the whole context is recent enough to keep.");
}

/** An extension may cancel the compaction, or supply its result. */
async function askExtensions(
  hooks: Hooks,
  proposal: Proposal,
): Promise<CompactionResult | undefined> {
  let supplied: CompactionResult | undefined;
  for await (const { cancel, compaction } of hooks.results(proposal)) {
    if (cancel === true) throw new Cancelled("An extension cancelled the compaction.");
    if (typeof compaction?.summary === "string") supplied = compaction;
  }
  if (!supplied) return undefined;

  return {
    summary: supplied.summary,
    firstKeptEntryId: supplied.firstKeptEntryId ?? proposal.preparation.firstKeptEntryId,
    tokensBefore: supplied.tokensBefore ?? proposal.preparation.tokensBefore,
    details: supplied.details,
    usage: supplied.usage,
  };
}

async function summarizeOurselves(
  parts: SummaryParts,
  { preparation, branchEntries, reason, customInstructions, signal }: Proposal,
): Promise<CompactionResult> {
  const { firstKeptEntryId, tokensBefore, previousSummary } = preparation;
  const request = {
    purpose: { source: "compaction" as const, reason },
    messages: [...preparation.messagesToSummarize, ...preparation.turnPrefixMessages],
    files: preparation.fileOps,
    previousSummary: previousSummary?.replace(REQUESTS_SECTION, ""),
    customInstructions,
  };

  const { summary, details, usage } = await summarize(parts, request, signal);
  const requests = requestsSection(branchEntries, firstKeptEntryId, parts.choice.model as Model);
  return { summary: summary + requests, firstKeptEntryId, tokensBefore, details, usage };
}
