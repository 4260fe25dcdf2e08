import fs from "node:fs";
import type * as acp from "@agentclientprotocol/sdk";
import type { ToolEffects, ToolResult } from "../../protocol/tool.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import { isRecord } from "../../support/schema.ts";
import type { Channel } from "./channel.ts";
import { type Buffers, savedText } from "./files.ts";
import {
  type Call,
  contentOf,
  describeCall,
  diffOf,
  diffsFromArguments,
  understand,
} from "./tool-view.ts";

interface OpenCall {
  call: Call;
  effects: ToolEffects;
  /** What the editor was told first. */
  heading: acp.ToolCall;
  isRunning?: boolean;
  diffs?: acp.ToolCallContent[];
}

/** Keeps the editor's view of each tool call in step with the call. */
export class ToolCalls {
  private readonly open = new Map<string, OpenCall>();
  /** Some services number each reply's calls from 0, and an editor would take those for one. */
  private readonly timesUsed = new Map<string, number>();

  constructor(
    private readonly channel: Channel,
    private readonly buffers: Buffers,
  ) {}

  start(sent: Call, session: AgentSession): void {
    const { toolCallId: id } = sent;
    this.abandon(id);
    const times = (this.timesUsed.get(id) ?? 0) + 1;
    this.timesUsed.set(id, times);

    const { call, effects } = understand(sent, session);
    const toolCallId = times === 1 ? id : `${id}#${times}`;
    const heading = { toolCallId, ...describeCall(call, effects, session.cwd) };
    this.open.set(id, { call, effects, heading });
    this.channel.update({ sessionUpdate: "tool_call", ...heading, status: "pending" });
  }

  /** The call as a question about it shows it, with the diff that it would make. */
  async proposal(id: string, signal?: AbortSignal): Promise<acp.ToolCall | undefined> {
    const open = this.admitting(id);
    if (!open) return undefined;

    const { heading, effects } = open;
    const [file] = effects.writes ?? [];
    if (!file || !effects.contentAfter) return heading;

    const before = (await this.buffers.unsaved(file, signal))?.toString() ?? savedText(file);
    if (before === undefined && fs.existsSync(file)) return heading;
    try {
      const after = effects.contentAfter(Buffer.from(before ?? ""));
      return { ...heading, content: [diffOf(file, before, String(after))] };
    } catch {
      // The call will fail, and say why.
      return heading;
    }
  }

  /** The call is about to run. Returns what to do once it has, to learn what it changed. */
  run(id: string, writes: string[]): () => void {
    const open = this.admitting(id);
    if (!open) return () => {};
    open.isRunning = true;
    this.update(open, { status: "in_progress" });

    const before = writes
      .map((file) => ({ file, oldText: savedText(file) }))
      .filter(({ file, oldText }) => oldText !== undefined || !fs.existsSync(file));
    return () => {
      open.diffs = before.flatMap(({ file, oldText }) => {
        const newText = savedText(file);
        return newText === undefined || newText === oldText ? [] : [diffOf(file, oldText, newText)];
      });
    };
  }

  progress(id: string, partial: ToolResult): void {
    const open = this.open.get(id);
    const content = contentOf(partial);
    if (open && content.length > 0) this.update(open, { status: "in_progress", content });
  }

  end(id: string, result: ToolResult): void {
    const open = this.open.get(id);
    if (!open) return;
    this.open.delete(id);

    const output = [...(open.heading.content ?? []), ...contentOf(result)];
    if (result.isError) return this.update(open, { status: "failed", content: output });

    const diffs = open.diffs?.length ? open.diffs : diffsFromArguments(open.call, open.effects);
    const content = diffs.length > 0 ? diffs : output;
    this.update(open, { status: "completed", content, locations: changedPlace(open, result) });
  }

  /** A history may hold calls that never got a result. */
  abandonOpen(): void {
    for (const id of this.open.keys()) this.abandon(id);
  }

  /** A sub-agent's call may have the id of the running call that it works for. */
  private admitting(id: string): OpenCall | undefined {
    const open = this.open.get(id);
    return open?.isRunning ? undefined : open;
  }

  private abandon(id: string): void {
    this.end(id, { content: [], isError: true });
  }

  private update({ heading }: OpenCall, fields: Omit<acp.ToolCallUpdate, "toolCallId">): void {
    const { toolCallId } = heading;
    this.channel.update({ sessionUpdate: "tool_call_update", toolCallId, ...fields });
  }
}

function changedPlace(
  { effects }: OpenCall,
  { details }: ToolResult,
): acp.ToolCallLocation[] | undefined {
  const [path] = effects.writes ?? [];
  const line = isRecord(details) ? details.firstChangedLine : undefined;
  return path && typeof line === "number" ? [{ path, line }] : undefined;
}
