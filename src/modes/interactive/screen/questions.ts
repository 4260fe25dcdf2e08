import { Selector, type SelectorOptions } from "../../../components/selector.tsx";
import type { Component } from "../../../extensions/ui-types.ts";
import type { DialogOptions } from "../../../protocol/ui.ts";
import { errorText } from "../../../support/errors.ts";
import type { Display } from "./display.ts";
import { editorForm, lineForm, selectForm } from "./forms.tsx";

/** Makes a question's component. `countdown` gives the time that is left, to follow a title. */
type Maker<Answer> = (
  done: (answer?: Answer) => void,
  countdown: () => string,
) => Component | Promise<Component>;

/** Puts a component on the screen, and returns a function that takes it away. */
type Presenter = (component: Component) => () => void;

const COUNTDOWN_STEP_MS = 250;
/** The rows of the screen that a list leaves to the footer and the gaps. */
const ROWS_AROUND_LIST = 3;

/** Everything that is asked in the editor's place. */
export class Questions {
  /** Called when a question opens. */
  onAsk = (): void => {};
  /** One for each question that has no answer yet. */
  private readonly dismissers = new Set<() => void>();

  constructor(private readonly display: Display) {}

  /** Shows a component until it is done, its time is up or its signal fires. */
  ask<Answer>(
    make: Maker<Answer>,
    { timeout, signal }: DialogOptions = {},
    show: Presenter = (component) => this.display.open(component),
  ): Promise<Answer | undefined> {
    if (signal?.aborted) return Promise.resolve(undefined);

    return new Promise((resolve, reject) => {
      let close = (): void => {};
      const dismiss = (): void => done();
      const isOpen = (): boolean => this.dismissers.has(dismiss);
      const timer = timeout ? setTimeout(dismiss, timeout) : undefined;

      const done = (answer?: Answer): void => {
        if (!isOpen()) return;
        this.dismissers.delete(dismiss);
        clearTimeout(timer);
        signal?.removeEventListener("abort", dismiss);
        resolve(answer);
        close();
      };

      const present = (component: Component): void => {
        const hide = show(component);
        close = () => {
          hide();
          component.dispose?.();
        };
        // It may have been answered while its component was being made.
        if (isOpen()) this.onAsk();
        else close();
      };

      this.dismissers.add(dismiss);
      signal?.addEventListener("abort", dismiss);

      const made = make(done, this.countdownFrom(timeout));
      if (made instanceof Promise) made.then(present).catch(reject);
      else present(made);
    });
  }

  dismissAll(): void {
    for (const dismiss of [...this.dismissers]) dismiss();
  }

  pick<Value>(
    options: SelectorOptions<Value>,
    settings?: DialogOptions,
  ): Promise<Value | undefined> {
    const { display } = this;
    const ownTitle = (): string => {
      if (typeof options.title === "string") return options.title;
      return options.title();
    };
    const height = (): number => display.terminal.rows - ROWS_AROUND_LIST;

    return this.ask<Value>((done, countdown) => {
      const title = (): string => ownTitle() + countdown();
      const selector = new Selector({ ...options, title }, done, height);
      selector.afterKey = (error) => {
        if (error) display.note(errorText(error), "error");
        else display.drawIn(0);
      };
      return selector;
    }, settings);
  }

  select(
    question: string,
    options: string[],
    settings: DialogOptions = {},
  ): Promise<string | undefined> {
    return this.pick(selectForm(question, options, settings), settings);
  }

  async confirm(title: string, message = "", settings?: DialogOptions): Promise<boolean> {
    const answer = await this.select(`${title}\n${message}`, ["Yes", "No"], settings);
    return answer === "Yes";
  }

  input(
    title: string,
    placeholder = "",
    settings: DialogOptions & { value?: string } = {},
  ): Promise<string | undefined> {
    const question = { title, placeholder, secret: settings.secret, value: settings.value ?? "" };
    const make: Maker<string> = (done, countdown) => lineForm({ ...question, done, countdown });
    return this.ask(make, settings);
  }

  editor(title: string, value = "", settings?: DialogOptions): Promise<string | undefined> {
    const make: Maker<string> = (done, countdown) =>
      editorForm({ title, value, done, countdown }, this.display.tui);
    return this.ask(make, settings);
  }

  private countdownFrom(timeout: number | undefined): () => string {
    if (!timeout) return () => "";

    const endsAt = Date.now() + timeout;
    return () => {
      this.display.drawIn(COUNTDOWN_STEP_MS);
      return ` (${Math.ceil((endsAt - Date.now()) / 1000)}s)`;
    };
  }
}
