import { randomUUID } from "node:crypto";
import type * as acp from "@agentclientprotocol/sdk";
import type { PermissionAnswer, PermissionRequest } from "../../protocol/requests.ts";
import { type DialogOptions, type Dialogs, NO_DIALOGS } from "../../protocol/ui.ts";
import { withDeadline } from "../../support/abort.ts";
import { isRecord } from "../../support/schema.ts";
import { type Channel, fenced } from "./channel.ts";
import type { ToolCalls } from "./tool-calls.ts";
import { textContent } from "./tool-view.ts";

const ONCE: acp.PermissionOption = { optionId: "once", name: "Allow once", kind: "allow_once" };
const YES: acp.PermissionOption = { optionId: "yes", name: "Yes", kind: "allow_once" };
const NO: acp.PermissionOption = { optionId: "no", name: "No", kind: "reject_once" };
const CANCEL: acp.PermissionOption = { optionId: "cancel", name: "Cancel", kind: "reject_once" };

/**
 * Puts questions to the editor. Every editor can show a permission request, so a choice is put as
 * one. Text is asked for in a form, where there are forms.
 */
export class Questions {
  private dismissal = new AbortController();

  constructor(
    private readonly channel: Channel,
    private readonly calls: ToolCalls,
  ) {}

  readonly dialogs: Dialogs = {
    ...NO_DIALOGS,
    select: async (title, choices, settings) => {
      const options = [...optionsFor(choices, "allow_once"), CANCEL];
      const chosen = await this.askApart(title, previewOf(settings?.preview), options, settings);
      return choices[Number(chosen)];
    },
    confirm: async (title, message, settings) =>
      (await this.askApart(title, [textContent(message)], [YES, NO], settings)) === YES.optionId,
    input: (title, description, settings) => this.askForText(title, { description }, settings),
    editor: (title, prefill, settings) => this.askForText(title, { default: prefill }, settings),
    notify: (message, level = "info", format) => {
      if (level !== "info") return this.channel.notice(level, message);

      const isLaidOut = format !== "markdown" && message.includes("\n");
      this.channel.say(isLaidOut ? fenced(message, format) : message);
    },
  };

  async permit(
    { toolCallId, title, preview, offers, reason }: PermissionRequest,
    settings?: DialogOptions,
  ): Promise<PermissionAnswer | undefined> {
    const why = reason ? [textContent(fenced(`Asked because ${reason}.`))] : [];
    const shown = [...previewOf(preview), ...why];
    const options = [ONCE, ...optionsFor(offers, "allow_always"), NO];
    const toolCall = await this.calls.proposal(toolCallId, settings?.signal);

    // The editor has not heard of a call that a sub-agent makes.
    const chosen = toolCall
      ? await this.ask(
          { ...toolCall, content: toolCall.content?.concat(why) ?? shown },
          options,
          settings,
        )
      : await this.askApart(title, shown, options, settings);

    if (chosen === undefined) return undefined;
    if (chosen === NO.optionId) return { allowed: false };
    return { allowed: true, offer: offers[Number(chosen)] };
  }

  dismissAll(): void {
    this.dismissal.abort();
    this.dismissal = new AbortController();
  }

  /** For a question that is about no call: it is shown as a call of its own. */
  private async askApart(
    title: string,
    content: acp.ToolCallContent[],
    options: acp.PermissionOption[],
    settings?: DialogOptions,
  ): Promise<string | undefined> {
    const toolCallId = `question-${randomUUID()}`;
    const toolCall = { toolCallId, title, content };
    this.channel.update({ sessionUpdate: "tool_call", ...toolCall, status: "pending" });

    const chosen = await this.ask(toolCall, options, settings);
    const isGranted = options.some(
      ({ optionId, kind }) => optionId === chosen && kind !== "reject_once",
    );
    const status = isGranted ? "completed" : "failed";
    this.channel.update({ sessionUpdate: "tool_call_update", toolCallId, status });
    return chosen;
  }

  /** The id of one of the options. Any other answer, and a failure, dismiss the question. */
  private async ask(
    toolCall: acp.ToolCallUpdate,
    options: acp.PermissionOption[],
    settings?: DialogOptions,
  ): Promise<string | undefined> {
    const request = { sessionId: this.channel.sessionId, toolCall, options };
    const answer = await this.channel
      .request("session/request_permission", request, this.signalFor(settings))
      .catch(() => undefined);

    if (answer?.outcome?.outcome !== "selected") return undefined;
    const { optionId } = answer.outcome;
    return options.some((option) => option.optionId === optionId) ? optionId : undefined;
  }

  private async askForText(
    message: string,
    field: acp.StringPropertySchema,
    settings?: DialogOptions,
  ): Promise<string | undefined> {
    const { channel } = this;
    // The protocol forbids asking for a credential in a form.
    if (!channel.editor.capabilities.elicitation?.form || settings?.secret) {
      channel.notice("warning", `"${message}" cannot be asked here. Use pink in a terminal.`);
      return undefined;
    }

    const request: acp.CreateElicitationRequest = {
      mode: "form",
      sessionId: channel.sessionId,
      message,
      requestedSchema: { type: "object", properties: { answer: { type: "string", ...field } } },
    };
    const response = await channel
      .request("elicitation/create", request, this.signalFor(settings))
      .catch(() => undefined);

    if (response?.action !== "accept" || !isRecord(response.content)) return undefined;
    return String(response.content.answer ?? "");
  }

  private signalFor({ signal, timeout }: DialogOptions = {}): AbortSignal {
    return AbortSignal.any([this.dismissal.signal, withDeadline(signal, timeout)]);
  }
}

/** Each has its place in the list as its id. */
function optionsFor(names: string[], kind: acp.PermissionOptionKind): acp.PermissionOption[] {
  return names.map((name, index) => ({ optionId: String(index), name, kind }));
}

function previewOf(preview: DialogOptions["preview"]): acp.ToolCallContent[] {
  if (!preview?.text) return [];
  return [textContent(fenced(preview.text, preview.kind === "diff" ? "diff" : ""))];
}
