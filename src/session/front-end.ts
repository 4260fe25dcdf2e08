import {
  type Answerers,
  type AnswerTo,
  answerersOf,
  type RequestKind,
  type RequestOf,
} from "../protocol/requests.ts";
import { type DialogOptions, type Dialogs, NO_DIALOGS } from "../protocol/ui.ts";
import type { ExtensionBindings } from "./bindings.ts";
import type { Hooks } from "./hooks.ts";

interface Prompt {
  kind: string;
  title?: string;
}

/** The session's side of its client: who can be asked, and whether the reader keeps up. */
export class FrontEnd {
  bindings: ExtensionBindings = {};
  /** A promise for as long as the run should wait for a reader that has fallen behind. */
  backpressure: () => Promise<void> | undefined = () => undefined;
  private openPrompts = 0;
  private outerPrompt: Prompt = { kind: "" };

  constructor(private readonly hooks: Hooks) {}

  /** The client answers in its own way if it has one for this kind, or else with a dialog. */
  ask<Kind extends RequestKind>(
    request: RequestOf<Kind> & { kind: Kind },
    options?: DialogOptions,
  ): Promise<AnswerTo<Kind>> {
    const { uiContext, answerers } = this.bindings;
    const all: Answerers = { ...answerersOf(uiContext ?? NO_DIALOGS), ...answerers };
    const answer = (): Promise<AnswerTo<Kind>> => all[request.kind](request, options);
    if (!uiContext) return answer();

    // pi's extensions know a permission question as the list that it is shown as.
    const kind = request.kind === "permission" ? "select" : request.kind;
    return this.whileAsking({ kind, title: request.title }, answer);
  }

  /** The four plain dialogs, each as a request. */
  readonly questions: Pick<Dialogs, "select" | "confirm" | "input" | "editor"> = {
    select: (title, options, settings) => this.ask({ kind: "select", title, options }, settings),
    confirm: async (title, message, settings) =>
      (await this.ask({ kind: "confirm", title, message }, settings)) ?? false,
    input: (title, placeholder, settings) =>
      this.ask({ kind: "input", title, placeholder }, settings),
    editor: (title, prefill, settings) => this.ask({ kind: "editor", title, prefill }, settings),
  };

  /** The client's dialogs, with every question going through `ask`. */
  get dialogs(): Dialogs {
    const lent = this.bindings.uiContext ?? NO_DIALOGS;
    return {
      ...this.questions,
      notify: (...call) => lent.notify(...call),
      setStatus: (...call) => lent.setStatus(...call),
      setWidget: (...call) => lent.setWidget(...call),
      setTitle: (...call) => lent.setTitle(...call),
      setEditorText: (...call) => lent.setEditorText(...call),
    };
  }

  /** Tells extensions that the user is being waited for. Questions that overlap count as one. */
  async whileAsking<Answer>(prompt: Prompt, ask: () => Promise<Answer>): Promise<Answer> {
    this.openPrompts++;
    if (this.openPrompts === 1) {
      this.outerPrompt = prompt;
      void this.hooks.notify({ type: "ui_prompt_start", reason: "ui_prompt", ...prompt });
    }

    try {
      return await ask();
    } finally {
      this.openPrompts--;
      if (this.openPrompts === 0) {
        void this.hooks.notify({ type: "ui_prompt_end", reason: "ui_prompt", ...this.outerPrompt });
      }
    }
  }
}
