import type { CompactionReason, CompactionResult } from "../../protocol/events.ts";
import type { Model } from "../../protocol/model.ts";
import { errorText } from "../../support/errors.ts";
import type { SessionCore } from "../core.ts";
import { systemPatch } from "../system-prompt.ts";
import { contextTokens } from "../tokens.ts";
import { type CompactionPreparation, compactionSettings, prepareCompaction } from "./prepare.ts";
import { summarize } from "./summarize.ts";

export function isContextFull({ model, settingsManager, sessionManager }: SessionCore): boolean {
  if (!model) return false;
  const { reserveTokens } = compactionSettings(settingsManager.current, model);
  return contextTokens(sessionManager.getContext()).tokens > model.contextWindow - reserveTokens;
}

/** Whether automatic compaction is on and would remove anything. */
export function canCompact(
  core: SessionCore,
  reason: CompactionReason,
  omittedId?: string,
): boolean {
  return (
    core.settingsManager.current.compaction.enabled &&
    prepare(core, reason, omittedId) !== undefined
  );
}

function prepare(
  core: SessionCore,
  reason: CompactionReason,
  omittedId?: string,
): CompactionPreparation | undefined {
  const context = core.sessionManager.getContext();
  const settings = compactionSettings(core.settingsManager.current, core.model as Model);
  const usual = prepareCompaction(context, settings, omittedId);
  // After a refusal the provider's word counts for more than our estimate that everything fits.
  return (
    usual ??
    (reason === "overflow"
      ? prepareCompaction(context, { ...settings, keepRecentTokens: 0 }, omittedId)
      : undefined)
  );
}

/** Replaces the older part of the context with a summary, between `compaction_start` and `compaction_end`. */
export async function compact(
  core: SessionCore,
  reason: CompactionReason,
  signal: AbortSignal,
  customInstructions?: string,
): Promise<CompactionResult> {
  const { sessionManager: log, extensionRunner: hooks } = core;
  const cause = { reason, willRetry: reason === "overflow" };
  let isCancelled = false;
  core.emit({ type: "compaction_start", reason });
  try {
    const preparation =
      log.getLeafEntry()?.type === "compaction" ? undefined : prepare(core, reason);
    if (!preparation)
      throw new Error("There is nothing to compact: the whole context is recent enough to keep.");
    let supplied: CompactionResult | undefined;
    const before = {
      type: "session_before_compact" as const,
      ...cause,
      preparation,
      branchEntries: log.getBranch(),
      customInstructions,
      signal,
    };
    for await (const answer of hooks.results(before)) {
      isCancelled = answer.cancel === true;
      if (isCancelled) throw new Error("An extension cancelled the compaction.");
      if (typeof answer.compaction?.summary === "string") supplied = answer.compaction;
    }
    const {
      messagesToSummarize,
      turnPrefixMessages,
      previousSummary,
      fileOps: files,
    } = preparation;
    const messages = [...messagesToSummarize, ...turnPrefixMessages];
    const request = {
      purpose: { source: "compaction" as const, reason },
      messages,
      files,
      previousSummary,
      customInstructions,
    };
    const { summary, details, usage } =
      supplied ?? (await summarize(core, core.model as Model, request, signal));
    signal.throwIfAborted();

    const firstKeptEntryId = supplied?.firstKeptEntryId ?? preparation.firstKeptEntryId;
    const result = {
      summary,
      firstKeptEntryId,
      tokensBefore: supplied?.tokensBefore ?? preparation.tokensBefore,
      details,
      usage,
    };
    const systemMessage = systemPatch(
      { sections: new Map(), tools: new Map() },
      log.getContext().declared,
    );
    const fromExtension = supplied !== undefined;
    const compactionEntry = log.append({
      type: "compaction",
      ...result,
      fromHook: fromExtension,
      systemMessage,
    });
    await hooks.notify({ type: "session_compact", ...cause, compactionEntry, fromExtension });
    const done = { ...result, estimatedTokensAfter: contextTokens(log.getContext()).tokens };
    core.emit({ type: "compaction_end", ...cause, result: done, aborted: false });
    return done;
  } catch (error) {
    const aborted = isCancelled || signal.aborted;
    const outcome = { aborted, ...(!aborted && { errorMessage: errorText(error) }) };
    await hooks.notify({ type: "session_compact_failed", ...cause, ...outcome });
    core.emit({ type: "compaction_end", reason, willRetry: false, ...outcome });
    throw signal.aborted ? new Error("Compaction was aborted.") : error;
  }
}
