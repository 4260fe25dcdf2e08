// What the four dialogs of `ctx.ui` look like. `questions.ts` opens and closes them.
import { diffRows } from "../../../components/diff.tsx";
import { Editor } from "../../../components/editor/editor.tsx";
import { Input } from "../../../components/editor/input.tsx";
import { Highlighter } from "../../../components/markdown/highlight.ts";
import { Panel } from "../../../components/panel.tsx";
import { Rows, renderRows } from "../../../components/render.tsx";
import type { SelectorOptions } from "../../../components/selector.tsx";
import type { Component, TUI } from "../../../extensions/ui-types.ts";
import type { DialogOptions } from "../../../protocol/ui.ts";
import { keybindings, keyText } from "../../../terminal/keybindings.ts";
import { displayable, oneLine, unstyled, wrap } from "../../../terminal/text.ts";

type Preview = NonNullable<DialogOptions["preview"]>;

/** A question that is answered by typing. */
interface TextQuestion {
  title: string;
  /** What the answer starts as. */
  value: string;
  /** Follows the title. */
  countdown(): string;
  done(answer?: string): void;
}

interface LineQuestion extends TextQuestion {
  placeholder: string;
  secret: boolean | undefined;
}

/** A list of this many options can be searched. */
const SEARCHED_FROM = 9;
const LONGEST_LABEL = 1000;

/** A question often quotes the model, so not even colours are obeyed in it. */
export function plain(text: string): string {
  return displayable(unstyled(String(text)));
}

export function previewRows({ kind, text, file }: Preview, width: number): string[] {
  if (kind === "diff") return diffRows(text, width, file);
  if (kind === "text") return text ? wrap(displayable(text), width) : [];

  const highlighter = new Highlighter("bash");
  return displayable(text)
    .split("\n")
    .flatMap((line) => wrap(highlighter.line(line), width));
}

/** Runs of spaces stay, as options use them to line up columns. */
function labelOf(option: string): string {
  return plain(option).slice(0, LONGEST_LABEL).replace(/\n+/g, " ").trim();
}

/** The question's first line is the title. The rest goes above the options, with any preview. */
export function selectForm(
  question: string,
  options: string[],
  settings: DialogOptions,
): SelectorOptions<string> {
  const [title = "", rest = ""] = plain(question).split(/\n(.*)/s);
  const previews: Preview[] = [{ kind: "text", text: rest.replace(/^\n+/, "").trimEnd() }];
  if (settings.preview) previews.push(settings.preview);

  const form: SelectorOptions<string> = {
    title,
    choices: () => options.map((value) => ({ value, label: labelOf(value) })),
    initial: (value) => value === settings.initial,
    search: options.length >= SEARCHED_FROM,
  };
  if (previews.some(({ text }) => text)) {
    form.subject = (width) => previews.flatMap((preview) => previewRows(preview, width));
  }
  return form;
}

export function lineForm(question: LineQuestion): Component {
  const { placeholder, secret, value, done } = question;
  const input = new Input({ placeholder: oneLine(plain(placeholder)), secret });
  input.setValue(value);
  input.onSubmit = done;
  input.onEscape = () => done();

  return {
    handleInput: (data) => input.handleInput(data),
    render: (width) => framed(question, [input.row(width)], [], width),
  };
}

export function editorForm(question: TextQuestion, tui: TUI): Component {
  const editor = new Editor(tui);
  editor.setText(question.value);
  editor.onSubmit = question.done;

  return {
    handleInput(data) {
      if (keybindings.matches(data, "tui.select.cancel")) question.done();
      else editor.handleInput(data);
    },
    render(width) {
      // The panel's title takes the place of the editor's upper border.
      const rows = editor.render(width).slice(1);
      return framed(question, rows, [`${keyText("tui.input.newLine")} new line`], width);
    },
  };
}

function framed(
  { title, countdown }: TextQuestion,
  rows: string[],
  moreHints: string[],
  width: number,
): string[] {
  const hints = [
    `${keyText("tui.input.submit")} submit`,
    `${keyText("tui.select.cancel")} cancel`,
    ...moreHints,
  ];
  const panel = (
    <Panel title={plain(title) + countdown()} hints={hints} width={width}>
      <Rows rows={rows} />
    </Panel>
  );
  return renderRows(panel, width);
}
