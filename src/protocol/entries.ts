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

/** An entry before the tree gives it a place. */
export type EntryDraft =
  | { type: "message"; message: AgentMessage }
  | { type: "model_change"; provider: string; modelId: string }
  | { type: "thinking_level_change"; thinkingLevel: string }
  | { type: "usage"; kind: string; provider: string; model: string; usage: Usage; note?: string }
  | ({
      type: "compaction";
      firstKeptEntryId: string;
      tokensBefore: number;
      systemMessage?: SystemMessage;
    } & Summary)
  | ({ type: "branch_summary"; fromId: string } & Summary)
  | {
      type: "context_edit";
      targetId: string;
      replacement: { content: string | UserContent[] } | null;
    }
  | { type: "custom"; customType: string; data?: unknown }
  | {
      type: "custom_message";
      customType: string;
      content: string | UserContent[];
      display: boolean;
      details?: unknown;
    }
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
    case "branch_summary":
      return { role: "branchSummary", summary: entry.summary, fromId: entry.fromId, timestamp };
    case "compaction":
      return {
        role: "compactionSummary",
        summary: entry.summary,
        tokensBefore: entry.tokensBefore,
        timestamp,
      };
    default:
      return undefined;
  }
}
