import type * as acp from "@agentclientprotocol/sdk";
import type { NoticeLevel } from "../../protocol/ui.ts";
import { unlessAborted } from "../../support/abort.ts";

/** The other end of the connection. */
export interface Editor {
  client: acp.AgentContext;
  capabilities: acp.ClientCapabilities;
  /** A promise for as long as it is behind with reading. */
  backpressure(): Promise<void> | undefined;
}

type Method = acp.ClientRequestMethod;
type Params<Name extends Method> = acp.ClientRequestParamsByMethod[Name];

/**
 * One session's line to the editor. An editor drops what it hears of a session that it does not
 * know yet, so everything waits until the line is opened.
 */
export class Channel {
  /** Resolves when a request has to wait for the line. */
  readonly isWanted: Promise<void>;
  private held: (() => void)[] | undefined = [];
  private noteWanted = (): void => {};
  /** What the editor shows last. It joins the chunks of text that follow each other. */
  private lastShown: "reply" | "note" | "other" = "other";

  constructor(
    readonly sessionId: string,
    readonly editor: Editor,
  ) {
    this.isWanted = new Promise((resolve) => {
      this.noteWanted = resolve;
    });
  }

  /** What `first` sends goes ahead of all that has waited. */
  open(first?: () => void): void {
    const held = this.held ?? [];
    this.held = undefined;
    first?.();
    for (const send of held) send();
  }

  update(update: acp.SessionUpdate): void {
    this.whenOpen(() => {
      if (startsBlock(update)) this.lastShown = "other";
      this.send(update);
    });
  }

  /** A piece of the model's answer. */
  reply(text: string): void {
    this.whenOpen(() => this.sendText(text, "reply"));
  }

  /** The next words of the model are a new paragraph. */
  endReply(): void {
    if (this.lastShown === "reply") this.lastShown = "note";
  }

  /** The editor has shown something of its own, such as a prompt. */
  noteBreak(): void {
    this.lastShown = "other";
  }

  /** Words of pink's own, as a paragraph of the conversation. */
  say(markdown: string): void {
    this.whenOpen(() => this.sendText(markdown, "note"));
  }

  notice(severity: NoticeLevel, message: string): void {
    if (!message.trim()) return;
    if (!this.editor.capabilities.session?.notices) return this.say(message);

    const [title = "", ...rest] = message.trim().split("\n");
    const description = rest.join("\n") || undefined;
    this.update({ sessionUpdate: "notice", severity, title, description });
  }

  /** Rejects as soon as `signal` fires, whether or not the editor heeds the cancellation. */
  async request<Name extends Method>(
    method: Name,
    params: Params<Name>,
    signal: AbortSignal = new AbortController().signal,
  ): Promise<acp.ClientRequestResponsesByMethod[Name]> {
    this.noteWanted();
    await unlessAborted(new Promise<void>((resolve) => this.whenOpen(resolve)), signal);
    signal.throwIfAborted();

    const answer = this.editor.client.request(method, params, { cancellationSignal: signal });
    return unlessAborted(answer, signal);
  }

  private whenOpen(send: () => void): void {
    if (this.held) this.held.push(send);
    else send();
  }

  private sendText(words: string, kind: "reply" | "note"): void {
    const goesOn = kind === "reply" && this.lastShown === "reply";
    const text = goesOn || this.lastShown === "other" ? words : `\n\n${words}`;
    this.lastShown = kind;
    this.send({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
  }

  /** A failure means that the editor has gone, and that ends the process anyway. */
  private send(update: acp.SessionUpdate): void {
    const { sessionId } = this;
    this.editor.client.notify("session/update", { sessionId, update }).catch(() => {});
  }
}

function startsBlock({ sessionUpdate }: acp.SessionUpdate): boolean {
  return ["user_message_chunk", "agent_thought_chunk", "tool_call"].includes(sessionUpdate);
}

/** Text that an editor shows as it is, though it reads everything as Markdown. */
export function fenced(text: string, language = ""): string {
  const runs = text.match(/`{3,}/g) ?? [];
  const longest = runs.reduce((length, run) => Math.max(length, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}
