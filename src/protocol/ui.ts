export type NoticeLevel = "info" | "warning" | "error";

export type Mode = "tui" | "rpc" | "json" | "print";

export interface DialogOptions {
  /** Milliseconds until the dialog dismisses itself. */
  timeout?: number;
  signal?: AbortSignal;
  /** `input` only: the answer is a credential, so it is not echoed. */
  secret?: boolean;
  /** `select` only: the option that a terminal starts on. */
  initial?: string;
  /** `select` only: shown under the title. Over RPC it becomes part of the title. */
  preview?: { kind: "command" | "diff" | "text"; text: string; file?: string };
}

export interface WidgetOptions {
  placement?: "aboveEditor" | "belowEditor";
}

/** What any front end can do. A dismissed dialog gives `undefined`, or `false` for `confirm`. */
export interface Dialogs {
  select(title: string, options: string[], settings?: DialogOptions): Promise<string | undefined>;
  confirm(title: string, message: string, settings?: DialogOptions): Promise<boolean>;
  input(title: string, placeholder?: string, settings?: DialogOptions): Promise<string | undefined>;
  editor(title: string, prefill?: string, settings?: DialogOptions): Promise<string | undefined>;
  /** `format` tells a terminal how to draw the text. Other front ends get it as it is. */
  notify(message: string, level?: NoticeLevel, format?: "markdown" | "diff"): void;
  setStatus(key: string, text: string | undefined): void;
  setWidget(key: string, lines: string[] | undefined, settings?: WidgetOptions): void;
  setTitle(title: string): void;
  /** Text that `givesWay` is cleared if the user's next key starts a command. */
  setEditorText(text: string, settings?: { givesWay?: boolean }): void;
}

/** For modes where nobody can answer. */
export const NO_DIALOGS: Dialogs = {
  select: async () => undefined,
  confirm: async () => false,
  input: async () => undefined,
  editor: async () => undefined,
  notify() {},
  setStatus() {},
  setWidget() {},
  setTitle() {},
  setEditorText() {},
};
