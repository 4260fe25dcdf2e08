import { randomUUID } from "node:crypto";
import type { DialogOptions, Dialogs } from "../../protocol/ui.ts";
import type { RpcExtensionUIRequest, UiCall } from "./types.ts";

type Answer = Record<string, unknown>;

interface RpcDialogs {
  dialogs: Dialogs;
  /** Takes an `extension_ui_response`. One for a dialog that is no longer open is ignored. */
  answer(response: Answer): void;
  /** Dismisses every dialog, now and from now on. */
  close(): void;
}

/** Dialogs as requests to the client. */
export function rpcDialogs(send: (request: RpcExtensionUIRequest) => void): RpcDialogs {
  const open = new Map<unknown, (answer: Answer) => void>();
  let isClosed = false;
  const tell = (call: UiCall, id = randomUUID()): void =>
    send({ type: "extension_ui_request", id, ...call });

  function ask(call: UiCall, { timeout, signal }: DialogOptions = {}): Promise<Answer> {
    if (isClosed || signal?.aborted) return Promise.resolve({});
    return new Promise((resolve) => {
      const id = randomUUID();
      const dismiss = (): void => finish({});
      const timer = timeout ? setTimeout(dismiss, timeout) : undefined;
      const finish = (answer: Answer): void => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", dismiss);
        open.delete(id);
        resolve(answer.cancelled ? {} : answer);
      };
      signal?.addEventListener("abort", dismiss);
      open.set(id, finish);
      tell(call, id);
    });
  }

  const text = ({ value }: Answer): string | undefined =>
    typeof value === "string" ? value : undefined;
  return {
    dialogs: {
      async select(question, options, settings) {
        const title = settings?.preview ? `${question}\n\n${settings.preview.text}` : question;
        const value = text(
          await ask({ method: "select", title, options, timeout: settings?.timeout }, settings),
        );
        return options.find((option) => option === value);
      },
      confirm: async (title, message, settings) =>
        (await ask({ method: "confirm", title, message, timeout: settings?.timeout }, settings))
          .confirmed === true,
      input: async (title, placeholder, settings) =>
        text(
          await ask(
            {
              method: "input",
              title,
              placeholder,
              timeout: settings?.timeout,
              secret: settings?.secret,
            },
            settings,
          ),
        ),
      editor: async (title, prefill, settings) =>
        text(await ask({ method: "editor", title, prefill }, settings)),
      notify: (message, notifyType) => tell({ method: "notify", message, notifyType }),
      setStatus: (statusKey, statusText) => tell({ method: "setStatus", statusKey, statusText }),
      setWidget: (widgetKey, widgetLines, settings) =>
        tell({ method: "setWidget", widgetKey, widgetLines, widgetPlacement: settings?.placement }),
      setTitle: (title) => tell({ method: "setTitle", title }),
      setEditorText: (text) => tell({ method: "set_editor_text", text }),
    },
    answer: (response) => open.get(response.id)?.(response),
    close() {
      isClosed = true;
      for (const finish of [...open.values()]) finish({});
    },
  };
}
