import { diffRows } from "../../../components/diff.tsx";
import { Editor } from "../../../components/editor/editor.tsx";
import { Input } from "../../../components/editor/input.tsx";
import { Highlighter } from "../../../components/markdown/highlight.ts";
import { Panel } from "../../../components/panel.tsx";
import { Rows, renderRows } from "../../../components/render.tsx";
import { Selector, type SelectorOptions } from "../../../components/selector.tsx";
import type { Component } from "../../../extensions/ui-types.ts";
import type { DialogOptions } from "../../../protocol/ui.ts";
import { errorText } from "../../../support/errors.ts";
import { keybindings, keyText } from "../../../terminal/keybindings.ts";
import { displayable, oneLine, unstyled, wrap } from "../../../terminal/text.ts";
import type { Display } from "./display.ts";

const SEARCHED_FROM = 9;
/** A question often quotes the model, so not even colours are obeyed in it. */
const plain = (text: string): string => displayable(unstyled(String(text)));

function previewRows(
  { kind, text }: NonNullable<DialogOptions["preview"]>,
  width: number,
): string[] {
  if (kind === "diff") return diffRows(text, width);
  if (kind === "text") return text ? wrap(displayable(text), width) : [];
  const highlighter = new Highlighter("bash");
  return displayable(text)
    .split("\n")
    .flatMap((line) => wrap(highlighter.line(line), width));
}

/** Everything that is asked in the editor's place. */
export class Questions {
  /** Called when a question opens. */
  onAsk = (): void => {};
  private readonly dismissers = new Set<() => void>();

  constructor(private readonly display: Display) {}

  /** Shows a component until it is done, its time is up or its signal fires. */
  ask<Answer>(
    make: (
      done: (answer?: Answer) => void,
      countdown: () => string,
    ) => Component | Promise<Component>,
    { timeout, signal }: DialogOptions = {},
    show = (component: Component): (() => void) => this.display.open(component),
  ): Promise<Answer | undefined> {
    const endsAt = Date.now() + (timeout ?? 0);
    const countdown = (): string => {
      if (timeout) this.display.drawIn(250);
      return timeout ? ` (${Math.ceil((endsAt - Date.now()) / 1000)}s)` : "";
    };
    return new Promise((resolve, reject) => {
      if (signal?.aborted) return resolve(undefined);
      let close = (): void => {};
      const dismiss = (): void => done();
      const timer = timeout ? setTimeout(dismiss, timeout) : undefined;
      const done = (answer?: Answer): void => {
        if (!this.dismissers.delete(dismiss)) return;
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
        if (this.dismissers.has(dismiss)) this.onAsk();
        else close();
      };
      this.dismissers.add(dismiss);
      signal?.addEventListener("abort", dismiss);
      const made = make(done, countdown);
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
    return this.ask<Value>((done, countdown) => {
      const title = (): string =>
        (typeof options.title === "string" ? options.title : options.title()) + countdown();
      const selector = new Selector({ ...options, title }, done, () => display.terminal.rows - 3);
      selector.afterKey = (error) =>
        error ? display.note(errorText(error), "error") : display.drawIn(0);
      return selector;
    }, settings);
  }

  readonly select = (
    question: string,
    options: string[],
    settings: DialogOptions = {},
  ): Promise<string | undefined> => {
    const [title = "", more = ""] = plain(question).split(/\n(.*)/s);
    const parts = [
      { kind: "text" as const, text: more.replace(/^\n+/, "").trimEnd() },
      ...(settings.preview ? [settings.preview] : []),
    ];
    const subject = parts.some(({ text }) => text)
      ? (width: number) => parts.flatMap((part) => previewRows(part, width))
      : undefined;
    const choices = () => options.map((value) => ({ value, label: oneLine(plain(value)) }));
    const initial = (value: string): boolean => value === settings.initial;
    return this.pick(
      { title, subject, choices, initial, search: options.length >= SEARCHED_FROM },
      settings,
    );
  };

  readonly confirm = async (
    title: string,
    message = "",
    settings?: DialogOptions,
  ): Promise<boolean> =>
    (await this.select(`${title}\n${message}`, ["Yes", "No"], settings)) === "Yes";

  readonly input = (
    title: string,
    placeholder = "",
    settings: DialogOptions & { value?: string } = {},
  ): Promise<string | undefined> =>
    this.ask<string>((done, countdown) => {
      const input = new Input({
        placeholder: oneLine(plain(placeholder)),
        secret: settings.secret,
      });
      input.setValue(settings.value ?? "");
      input.onSubmit = done;
      input.onEscape = () => done();
      return {
        handleInput: (data) => input.handleInput(data),
        render: (width) => framed(plain(title) + countdown(), [input.row(width)], [], width),
      };
    }, settings);

  readonly editor = (
    title: string,
    prefill = "",
    settings?: DialogOptions,
  ): Promise<string | undefined> =>
    this.ask<string>((done, countdown) => {
      const editor = new Editor(this.display.tui);
      editor.setText(prefill);
      editor.onSubmit = done;
      return {
        handleInput: (data) =>
          keybindings.matches(data, "tui.select.cancel") ? done() : editor.handleInput(data),
        render: (width) =>
          framed(
            plain(title) + countdown(),
            editor.render(width).slice(1),
            [`${keyText("tui.input.newLine")} new line`],
            width,
          ),
      };
    }, settings);
}

function framed(title: string, rows: string[], hints: string[], width: number): string[] {
  return renderRows(
    <Panel
      title={title}
      hints={[
        `${keyText("tui.input.submit")} submit`,
        `${keyText("tui.select.cancel")} cancel`,
        ...hints,
      ]}
      width={width}
    >
      <Rows rows={rows} />
    </Panel>,
    width,
  );
}
