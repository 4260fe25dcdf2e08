// The dialogs of `ctx.ui`, for packages that put one inside a screen of their own.
import { Selector } from "../../components/selector.tsx";
import type { Component, TUI } from "../../extensions/ui-types.ts";
import { editorForm, lineForm, selectForm } from "../../modes/interactive/screen/forms.tsx";

type Outcomes = [onAnswer: (answer: string) => void, onCancel: () => void];

function doneWith(...[onAnswer, onCancel]: Outcomes): (answer?: string) => void {
  return (answer) => (answer === undefined ? onCancel() : onAnswer(answer));
}

const NO_TIME_LIMIT = { countdown: () => "" };

class Dialog implements Component {
  focused = true;

  constructor(private readonly form: Component) {}

  handleInput(data: string): void {
    this.form.handleInput?.(data);
  }

  invalidate(): void {}

  dispose(): void {}

  render(width: number): readonly string[] {
    return this.form.render(width);
  }
}

export class ExtensionSelectorComponent extends Dialog {
  constructor(title: string, options: string[], ...outcomes: Outcomes) {
    super(new Selector(selectForm(title, options, {}), doneWith(...outcomes)));
  }
}

export class ExtensionInputComponent extends Dialog {
  constructor(title: string, placeholder = "", ...outcomes: Outcomes) {
    const done = doneWith(...outcomes);
    super(lineForm({ ...NO_TIME_LIMIT, title, placeholder, value: "", secret: false, done }));
  }
}

export class ExtensionEditorComponent extends Dialog {
  constructor(tui: TUI, _keys: unknown, title: string, value = "", ...outcomes: Outcomes) {
    super(editorForm({ ...NO_TIME_LIMIT, title, value, done: doneWith(...outcomes) }, tui));
  }
}
