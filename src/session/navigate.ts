import { messageOf, type SessionEntry } from "../protocol/entries.ts";
import { textOf } from "../protocol/messages.ts";
import type { Model } from "../protocol/model.ts";
import { fileOperations } from "./compaction/prepare.ts";
import { type Summary, summarize } from "./compaction/summarize.ts";
import type { SessionCore } from "./core.ts";
import type { TreeOptions, TreePreparation } from "./hooks.ts";

export interface NavigateOptions extends TreeOptions {
  /** Carries a summary of the branch being left into the new one. */
  summarize?: boolean;
}

export interface NavigateResult {
  cancelled: boolean;
  aborted?: boolean;
  /** The text of a chosen prompt, to edit and send again. */
  editorText?: string;
  summaryEntry?: SessionEntry;
}

/** Moves the leaf to another entry. Choosing a prompt moves to just before it. */
export async function navigateTree(
  core: SessionCore,
  targetId: string,
  options: NavigateOptions,
  signal: AbortSignal,
): Promise<NavigateResult> {
  const { sessionManager: log, extensionRunner: hooks } = core;
  const target = log.requireEntry(targetId);
  const chosen = messageOf(target);
  const editorText =
    chosen?.role === "user" || chosen?.role === "custom" ? textOf(chosen.content) : undefined;
  const newLeafId = editorText === undefined ? targetId : target.parentId;
  const oldLeafId = log.getLeafId();
  if (newLeafId === oldLeafId) return { cancelled: false, editorText };

  const shared = new Set(log.getBranch(targetId));
  const branch = log.getBranch();
  const fork = branch.findLastIndex((entry) => shared.has(entry));
  const { summarize: userWantsSummary = false, ...wording } = options;
  const entriesToSummarize = branch.slice(fork + 1);
  const preparation: TreePreparation = {
    ...wording,
    targetId,
    newLeafId,
    oldLeafId,
    commonAncestorId: branch[fork]?.id ?? null,
    entriesToSummarize,
    userWantsSummary,
  };
  let supplied: Summary | undefined;
  for await (const { cancel, summary, ...changes } of hooks.results({
    type: "session_before_tree",
    preparation,
    signal,
  })) {
    if (cancel) return { cancelled: true };
    if (userWantsSummary && typeof summary?.summary === "string") supplied = summary;
    Object.assign(preparation, changes);
  }

  const notes = supplied ?? (await summarizeBranch(core, preparation, signal));
  if (signal.aborted) return { cancelled: true, aborted: true };
  const fromExtension = supplied !== undefined;
  if (notes)
    log.branchWithSummary(newLeafId, notes.summary, notes.details, fromExtension, notes.usage);
  else log.branch(newLeafId);
  const summaryEntry = notes && log.getLeafEntry();
  if (preparation.label) log.appendLabelChange(summaryEntry?.id ?? targetId, preparation.label);
  core.emit({ type: "branch_changed" });
  await hooks.notify({
    type: "session_tree",
    newLeafId: log.getLeafId(),
    oldLeafId,
    summaryEntry,
    fromExtension,
  });
  return { cancelled: false, editorText, summaryEntry };
}

async function summarizeBranch(
  core: SessionCore,
  preparation: TreePreparation,
  signal: AbortSignal,
): Promise<Summary | undefined> {
  const {
    entriesToSummarize: entries,
    userWantsSummary,
    customInstructions,
    replaceInstructions,
  } = preparation;
  const messages = entries.flatMap((entry) => messageOf(entry) ?? []);
  if (!userWantsSummary || messages.length === 0) return undefined;
  const request = {
    purpose: { source: "branchSummary" as const },
    messages,
    files: fileOperations(entries),
    customInstructions,
    replaceInstructions,
  };
  return summarize(core, core.model as Model, request, signal).catch((error: unknown) => {
    if (signal.aborted) return undefined;
    throw error;
  });
}
