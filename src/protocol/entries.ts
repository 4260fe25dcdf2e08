import type { AgentMessage, SystemMessage, Usage, UserContent } from "./messages.ts";

export const SESSION_VERSION = 3;

export interface SessionHeader {
  type: "session";
  version?: number;
  id: string;
  timestamp: string;
  cwd: string;
  parentSession?: string;
}

interface Summary {
  summary: string;
  details?: unknown;
  usage?: Usage;
  /** Written by an extension. */
  fromHook?: boolean;
}

type UsageDraft = {
  type: "usage";
  kind: string;
  provider: string;
  model: string;
  usage: Usage;
  note?: string;
};

type CompactionDraft = Summary & {
  type: "compaction";
  firstKeptEntryId: string;
  tokensBefore: number;
  systemMessage?: SystemMessage;
};

type BranchSummaryDraft = Summary & {
  type: "branch_summary";
  fromId: string;
};

type ContextEditDraft = {
  type: "context_edit";
  targetId: string;
  replacement: { content: string | UserContent[] } | null;
};

type CustomMessageDraft = {
  type: "custom_message";
  customType: string;
  content: string | UserContent[];
  display: boolean;
  details?: unknown;
};

/** An entry before the tree gives it a place. */
export type EntryDraft =
  | { type: "message"; message: AgentMessage }
  | { type: "model_change"; provider: string; modelId: string }
  | { type: "thinking_level_change"; thinkingLevel: string }
  | UsageDraft
  | CompactionDraft
  | BranchSummaryDraft
  | ContextEditDraft
  | { type: "custom"; customType: string; data?: unknown }
  | CustomMessageDraft
  | { type: "label"; targetId: string; label?: string }
  | { type: "session_info"; name?: string };

/** A file may also hold types and fields that are not listed here; they are kept as they are. */
export type SessionEntry = EntryDraft & { id: string; parentId: string | null; timestamp: string };

export type EntryOf<Type extends SessionEntry["type"]> = Extract<SessionEntry, { type: Type }>;

export interface SessionTreeNode {
  entry: SessionEntry;
  children: SessionTreeNode[];
  label?: string;
  labelTimestamp?: string;
}

/** The message that an entry stands for, in the transcript and in the model's context. */
export function messageOf(entry: SessionEntry): AgentMessage | undefined {
  if (entry.type === "message") return entry.message;

  const timestamp = Date.parse(entry.timestamp);
  switch (entry.type) {
    case "custom_message": {
      const { customType, content, display, details } = entry;
      return { role: "custom", customType, content, display, details, timestamp };
    }
    case "branch_summary": {
      const { summary, fromId } = entry;
      return { role: "branchSummary", summary, fromId, timestamp };
    }
    case "compaction": {
      const { summary, tokensBefore } = entry;
      return { role: "compactionSummary", summary, tokensBefore, timestamp };
    }
    default:
      return undefined;
  }
}
