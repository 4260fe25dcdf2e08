import type { EntryDraft } from "../protocol/entries.ts";
import type { AgentMessage, CustomMessage } from "../protocol/messages.ts";
import type { Events } from "./events.ts";
import type { CustomMessageInput, Hooks } from "./hooks.ts";
import type { SessionManager } from "./log/manager.ts";
import { isContent } from "./log/read.ts";

export interface Recorded<Message extends AgentMessage> {
  message: Message;
  entryId: string;
}

export function customMessage(input: CustomMessageInput): CustomMessage {
  const { customType, content, display = false, details } = input;
  return {
    role: "custom",
    customType,
    content: content ?? "",
    display,
    details,
    timestamp: Date.now(),
  };
}

/** Writes an entry, then announces it. */
export class Recorder {
  constructor(
    private readonly log: SessionManager,
    private readonly hooks: Hooks,
    private readonly events: Events,
  ) {}

  async addMessage<Message extends AgentMessage>(message: Message): Promise<Recorded<Message>> {
    await this.events.publish({ type: "message_start", message });
    return this.finishMessage(message);
  }

  /** For a message whose start has been announced. Extensions may replace it with its like. */
  async finishMessage<Message extends AgentMessage>(original: Message): Promise<Recorded<Message>> {
    const event = { type: "message_end" as const, message: original };
    for await (const { message } of this.hooks.results(event)) {
      const isAlike = message?.role === original.role && "content" in message;
      if (isAlike && isContent(message.content)) event.message = message as Message;
    }

    const entryId = this.log.appendMessage(event.message);
    this.events.emit(event);
    return { message: event.message, entryId };
  }

  /** For a message that is no part of a run's own exchange. Extensions are not asked about it. */
  addAside(message: AgentMessage): void {
    this.log.appendMessage(message);

    if (message.role === "bashExecution") {
      this.events.emit({ type: "bash_recorded", message });
      return;
    }
    this.events.emit({ type: "message_start", message });
    this.events.emit({ type: "message_end", message });
  }

  appendEntry(draft: EntryDraft): void {
    this.events.emit({ type: "entry_appended", entry: this.log.append(draft) });
    if (draft.type === "usage") {
      void this.hooks.notify({ type: "usage_appended", usage: draft.usage });
    }
  }

  setName(name: string): void {
    this.log.appendSessionInfo(name);
    void this.events.publish({ type: "session_info_changed", name: this.log.getSessionName() });
  }

  setLabel(entryId: string, label: string | undefined): void {
    this.log.appendLabelChange(entryId, label);
    this.events.emit({ type: "label_changed", entryId, label });
  }
}
