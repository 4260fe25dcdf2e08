import { messageOf, type SessionEntry } from "../protocol/entries.ts";
import { textOf } from "../protocol/messages.ts";
import { fileOperations } from "./compaction/prepare.ts";
import { type Summary, type SummaryParts, summarize } from "./compaction/summarize.ts";
import type { TreeOptions, TreePreparation } from "./hooks.ts";
import type { SessionManager } from "./log/manager.ts";
import type { Parts } from "./parts.ts";

type NavigationParts = SummaryParts & Parts<"hooks" | "recorder" | "toolbox">;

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
  parts: NavigationParts,
  targetId: string,
  options: NavigateOptions,
  signal: AbortSignal,
): Promise<NavigateResult> {
  const { log, hooks } = parts;
  const target = log.requireEntry(targetId);
  const editorText = promptIn(target);
  const newLeafId = editorText === undefined ? targetId : target.parentId;
  const oldLeafId = log.getLeafId();
  if (newLeafId === oldLeafId) return { cancelled: false, editorText };

  const { summarize: userWantsSummary = false, ...wording } = options;
  const preparation: TreePreparation = {
    ...wording,
    ...partingOfWays(log, targetId),
    targetId,
    newLeafId,
    oldLeafId,
    userWantsSummary,
  };

  let supplied: Summary | undefined;
  const proposal = { type: "session_before_tree" as const, preparation, signal };
  for await (const { cancel, summary, ...changes } of hooks.results(proposal)) {
    if (cancel) return { cancelled: true };
    if (userWantsSummary && typeof summary?.summary === "string") supplied = summary;
    Object.assign(preparation, changes);
  }

  const notes = supplied ?? (await summarizeBranch(parts, preparation, signal));
  if (signal.aborted) return { cancelled: true, aborted: true };

  const fromExtension = supplied !== undefined;
  if (notes) {
    log.branchWithSummary(newLeafId, notes.summary, notes.details, fromExtension, notes.usage);
  } else {
    log.branch(newLeafId);
  }
  const summaryEntry = notes && log.getLeafEntry();
  if (preparation.label) parts.recorder.setLabel(summaryEntry?.id ?? targetId, preparation.label);

  parts.toolbox.seen.forget();
  parts.events.emit({ type: "branch_changed" });
  await hooks.notify({
    type: "session_tree",
    newLeafId: log.getLeafId(),
    oldLeafId,
    summaryEntry,
    fromExtension,
  });
  return { cancelled: false, editorText, summaryEntry };
}

function promptIn(entry: SessionEntry): string | undefined {
  const message = messageOf(entry);
  if (message?.role === "user" || message?.role === "custom") return textOf(message.content);
  return undefined;
}

/** Where the active branch leaves the way to the target, and what it holds after that. */
function partingOfWays(
  log: SessionManager,
  targetId: string,
): Pick<TreePreparation, "commonAncestorId" | "entriesToSummarize"> {
  const shared = new Set(log.getBranch(targetId));
  const branch = log.getBranch();
  const fork = branch.findLastIndex((entry) => shared.has(entry));
  return { commonAncestorId: branch[fork]?.id ?? null, entriesToSummarize: branch.slice(fork + 1) };
}

async function summarizeBranch(
  parts: SummaryParts,
  preparation: TreePreparation,
  signal: AbortSignal,
): Promise<Summary | undefined> {
  const { entriesToSummarize: entries, customInstructions, replaceInstructions } = preparation;
  const messages = entries.flatMap((entry) => messageOf(entry) ?? []);
  if (!preparation.userWantsSummary || messages.length === 0) return undefined;

  const request = {
    purpose: { source: "branchSummary" as const },
    messages,
    files: fileOperations(entries),
    customInstructions,
    replaceInstructions,
  };
  try {
    return await summarize(parts, request, signal);
  } catch (error) {
    if (signal.aborted) return undefined;
    throw error;
  }
}
