import type { EntryDraft, EntryOf, SessionEntry, SessionTreeNode } from "../../protocol/entries.ts";
import type { AgentMessage, CustomMessage, Usage } from "../../protocol/messages.ts";
import { buildContext, contextEntries, extendContext, type SessionContext } from "./context.ts";
import { newEntryId } from "./ids.ts";
import { type ProjectedEntry, projectedEntries } from "./projection.ts";

/** The append-only tree of a session's entries, and the leaf that marks the active branch. */
export class SessionTree {
  protected readonly entries: SessionEntry[] = [];
  private readonly byId = new Map<string, SessionEntry>();
  private readonly labels = new Map<string, EntryOf<"label">>();
  private readonly latestByCustomType = new Map<string, EntryOf<"custom" | "custom_message">>();
  private name: string | undefined;
  private leafId: string | null = null;
  private context: SessionContext | undefined;

  constructor(entries: readonly SessionEntry[]) {
    for (const entry of entries) this.insert(entry);
  }

  /** Adds an entry after the leaf, and makes it the leaf. */
  append<Draft extends EntryDraft>(draft: Draft): Draft & SessionEntry {
    const { type, ...fields } = draft;
    const place = {
      id: newEntryId(this.byId),
      parentId: this.leafId,
      timestamp: new Date().toISOString(),
    };

    // The place comes first in the line, where it survives a torn write, and wins over the draft's.
    const placed: unknown = Object.assign({ type, ...place, ...fields }, place);
    const entry = placed as Draft & SessionEntry;
    this.commit(entry);
    return entry;
  }

  /** Drops every entry, and takes these. */
  protected restart(entries: readonly SessionEntry[]): void {
    this.entries.length = 0;
    this.byId.clear();
    this.labels.clear();
    this.name = undefined;
    this.branch(null);
    for (const entry of entries) this.insert(entry);
  }

  protected commit(entry: SessionEntry): void {
    this.insert(entry);
  }

  private insert(entry: SessionEntry): void {
    this.entries.push(entry);
    this.byId.set(entry.id, entry);
    this.leafId = entry.id;

    if (entry.type === "custom" || entry.type === "custom_message") {
      this.latestByCustomType.set(entry.customType, entry);
    }
    if (entry.type === "session_info") this.name = entry.name?.trim() || undefined;
    if (entry.type === "label") {
      if (entry.label) this.labels.set(entry.targetId, entry);
      else this.labels.delete(entry.targetId);
    }

    if (!this.context) return;
    const isCurrent = extendContext(this.context, entry);
    if (!isCurrent) this.context = undefined;
  }

  appendMessage(message: AgentMessage): string {
    if (message.role !== "custom") return this.append({ type: "message", message }).id;

    const { customType, content, display, details } = message;
    return this.appendCustomMessageEntry(customType, content, display, details);
  }

  appendCustomMessageEntry(
    customType: string,
    content: CustomMessage["content"],
    display: boolean,
    details?: unknown,
  ): string {
    return this.append({ type: "custom_message", customType, content, display, details }).id;
  }

  appendCustomEntry(customType: string, data?: unknown): string {
    return this.append({ type: "custom", customType, data }).id;
  }

  appendModelChange(provider: string, modelId: string): string {
    return this.append({ type: "model_change", provider, modelId }).id;
  }

  appendThinkingLevelChange(thinkingLevel: string): string {
    return this.append({ type: "thinking_level_change", thinkingLevel }).id;
  }

  appendUsage(
    kind: string,
    provider: string,
    model: string,
    usage: Usage,
    note?: string,
  ): SessionEntry {
    return this.append({ type: "usage", kind, provider, model, usage, note });
  }

  appendSessionInfo(name: string): string {
    const oneLine = name.replace(/\s+/g, " ").trim();
    return this.append({ type: "session_info", name: oneLine }).id;
  }

  appendLabelChange(targetId: string, label: string | undefined): string {
    this.requireEntry(targetId);
    return this.append({ type: "label", targetId, label }).id;
  }

  appendContextEdit(targetId: string, replacement: EntryOf<"context_edit">["replacement"]): string {
    this.requireEntry(targetId);
    return this.append({ type: "context_edit", targetId, replacement }).id;
  }

  appendCompaction(
    summary: string,
    firstKeptEntryId: string,
    tokensBefore: number,
    details?: unknown,
    fromHook?: boolean,
    usage?: Usage,
  ): string {
    return this.append({
      type: "compaction",
      summary,
      firstKeptEntryId,
      tokensBefore,
      details,
      fromHook,
      usage,
    }).id;
  }

  /** Moves the leaf; `null` makes the next entry a new root. */
  branch(id: string | null): void {
    if (id !== null) this.requireEntry(id);
    this.leafId = id;
    this.context = undefined;
  }

  resetLeaf(): void {
    this.branch(null);
  }

  branchWithSummary(
    id: string | null,
    summary: string,
    details?: unknown,
    fromHook?: boolean,
    usage?: Usage,
  ): string {
    const fromId = this.leafId ?? "root";
    this.branch(id);
    return this.append({ type: "branch_summary", fromId, summary, details, fromHook, usage }).id;
  }

  getSessionName(): string | undefined {
    return this.name;
  }

  getLeafId(): string | null {
    return this.leafId;
  }

  getLeafEntry(): SessionEntry | undefined {
    return this.getEntry(this.leafId);
  }

  getEntry(id: string | null): SessionEntry | undefined {
    return id === null ? undefined : this.byId.get(id);
  }

  requireEntry(id: string): SessionEntry {
    const entry = this.byId.get(id);
    if (!entry) throw new Error(`This session has no entry with the id "${id}".`);
    return entry;
  }

  getLabel(id: string): string | undefined {
    return this.labels.get(id)?.label;
  }

  /** Every entry, or every one from a position on, in the order they were added. */
  getEntries(from = 0): SessionEntry[] {
    return this.entries.slice(from);
  }

  /** An extension's latest entry of a type, on whichever branch, without a search. */
  getLatestCustom(customType: string): EntryOf<"custom" | "custom_message"> | undefined {
    return this.latestByCustomType.get(customType);
  }

  getEntryCount(): number {
    return this.entries.length;
  }

  getChildren(parentId: string): SessionEntry[] {
    return this.entries.filter((entry) => entry.parentId === parentId);
  }

  /** The path from a root to an entry, the leaf by default. */
  getBranch(id: string | null = this.leafId): SessionEntry[] {
    const branch: SessionEntry[] = [];
    let entry = this.getEntry(id);
    while (entry) {
      branch.push(entry);
      entry = this.getEntry(entry.parentId);
    }
    return branch.reverse();
  }

  getTree(): SessionTreeNode[] {
    const roots: SessionTreeNode[] = [];
    const nodes = new Map<string | null, SessionTreeNode>();

    for (const entry of this.entries) {
      const node: SessionTreeNode = { entry, children: [] };
      const labelling = this.labels.get(entry.id);
      if (labelling) {
        node.label = labelling.label;
        node.labelTimestamp = labelling.timestamp;
      }

      const siblings = nodes.get(entry.parentId)?.children ?? roots;
      siblings.push(node);
      nodes.set(entry.id, node);
    }
    return roots;
  }

  buildContextEntries(): SessionEntry[] {
    return contextEntries(this.getBranch());
  }

  /** The live context, which grows in place as entries are added. `buildSessionContext` copies. */
  getContext(): Readonly<SessionContext> {
    this.context ??= buildContext(this.getBranch());
    return this.context;
  }

  buildSessionProjection(): ReturnType<SessionTree["buildSessionContext"]> & {
    entries: ProjectedEntry[];
  } {
    const entries = projectedEntries(this.getBranch(), this.getContext());
    return { ...this.buildSessionContext(), entries };
  }

  buildSessionContext(): Pick<SessionContext, "messages" | "model"> & { thinkingLevel: string } {
    const { messages, model, thinkingLevel = "off" } = this.getContext();
    return { messages: [...messages], model, thinkingLevel };
  }
}
