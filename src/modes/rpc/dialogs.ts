import { randomUUID } from "node:crypto";
import type { DialogOptions, Dialogs } from "../../protocol/ui.ts";
import type { RpcExtensionUIRequest, UiCall } from "./types.ts";

type Answer = Record<string, unknown>;

/** Dialogs as requests to the client. */
export class RpcDialogs {
  private readonly open = new Map<unknown, (answer: Answer) => void>();
  private isClosed = false;

  constructor(private readonly send: (request: RpcExtensionUIRequest) => void) {}

  readonly dialogs: Dialogs = {
    select: async (question, options, settings) => {
      const { preview, timeout } = settings ?? {};
      const title = preview ? `${question}\n\n${preview.text}` : question;
      const value = await this.askForText({ method: "select", title, options, timeout }, settings);
      return options.find((option) => option === value);
    },
    confirm: async (title, message, settings) => {
      const { timeout } = settings ?? {};
      const answer = await this.ask({ method: "confirm", title, message, timeout }, settings);
      return answer.confirmed === true;
    },
    input: (title, placeholder, settings) => {
      const { timeout, secret } = settings ?? {};
      return this.askForText({ method: "input", title, placeholder, timeout, secret }, settings);
    },
    editor: (title, prefill, settings) =>
      this.askForText({ method: "editor", title, prefill }, settings),

    notify: (message, notifyType) => this.tell({ method: "notify", message, notifyType }),
    setStatus: (statusKey, statusText) => this.tell({ method: "setStatus", statusKey, statusText }),
    setWidget: (widgetKey, widgetLines, settings) => {
      const widgetPlacement = settings?.placement;
      this.tell({ method: "setWidget", widgetKey, widgetLines, widgetPlacement });
    },
    setTitle: (title) => this.tell({ method: "setTitle", title }),
    setEditorText: (text) => this.tell({ method: "set_editor_text", text }),
  };

  /** Takes an `extension_ui_response`. One for a dialog that is no longer open is ignored. */
  answer(response: Answer): void {
    this.open.get(response.id)?.(response);
  }

  /** Dismisses every dialog, now and from now on. */
  close(): void {
    this.isClosed = true;
    for (const finish of [...this.open.values()]) finish({});
  }

  private tell(call: UiCall, id = randomUUID()): void {
    this.send({ type: "extension_ui_request", id, ...call });
  }

  private async askForText(call: UiCall, settings?: DialogOptions): Promise<string | undefined> {
    const { value } = await this.ask(call, settings);
    return typeof value === "string" ? value : undefined;
  }

  /** A dialog that is dismissed, in whatever way, gives an answer with nothing in it. */
  private ask(call: UiCall, { timeout, signal }: DialogOptions = {}): Promise<Answer> {
    if (this.isClosed || signal?.aborted) return Promise.resolve({});

    return new Promise((resolve) => {
      const id = randomUUID();
      const dismiss = (): void => finish({});
      const timer = timeout ? setTimeout(dismiss, timeout) : undefined;
      const finish = (answer: Answer): void => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", dismiss);
        this.open.delete(id);
        resolve(answer.cancelled ? {} : answer);
      };

      signal?.addEventListener("abort", dismiss);
      this.open.set(id, finish);
      this.tell(call, id);
    });
  }
}
