// The question whether a tool call may run.
import { List } from "../../../components/list.tsx";
import { hintRowsOf, Panel, titleRows } from "../../../components/panel.tsx";
import { Gutter, Rows, renderRows } from "../../../components/render.tsx";
import { Subject } from "../../../components/subject.ts";
import { muted } from "../../../components/theme.ts";
import {
  type Answerers,
  NO,
  NO_WITH_REASON,
  ONCE,
  type PermissionRequest,
  permissionAnswerOf,
} from "../../../protocol/requests.ts";
import { keybindings, keyText } from "../../../terminal/keybindings.ts";
import { parseKey } from "../../../terminal/keys.ts";
import { oneLine, wrap } from "../../../terminal/text.ts";
import type { Display, PanelComponent } from "./display.ts";
import { lineForm, plain, previewRows } from "./forms.tsx";
import type { Questions } from "./questions.ts";

interface PermissionParts {
  display: Display;
  questions: Questions;
  stopRun(): void;
}

type Done = (answer?: string) => void;

interface FormActions {
  choose: Done;
  height(): number;
}

const BLANK_LINE = { value: "", placeholder: "", secret: false, countdown: () => "" };
const OFFER_KEYS = "abcdef";
/** The footer, its line of statuses, and the gaps. */
const ROWS_AROUND = 4;
const HINT_ROWS = 2;
const MARK_WIDTH = 2;
const UNDER_KEY = "   ";
const PAGE_KEYS = new Map([
  ["space", 1],
  ["right", 1],
  ["left", -1],
]);

export function permissionAnswerer(parts: PermissionParts): Answerers["permission"] {
  const { display, questions } = parts;
  const height = (): number => display.terminal.rows - ROWS_AROUND;

  return async (request, settings) => {
    const ask = (make: (done: Done) => PanelComponent): Promise<string | undefined> =>
      questions.ask<string>((done) => withRunKeys(make(done), done, parts), settings);

    const chosen = await ask((choose) => new PermissionForm(request, { choose, height }));
    return permissionAnswerOf(chosen, request, (title) =>
      ask((done) => lineForm({ ...BLANK_LINE, title, done })),
    );
  };
}

/**
 * Ctrl+C would otherwise only close the form, and the model would try something else. Ctrl+O shows
 * what led to the question.
 */
function withRunKeys(form: PanelComponent, done: Done, parts: PermissionParts): PanelComponent {
  const stop = (): void => {
    parts.stopRun();
    done();
  };

  return {
    render: (width) => form.render(width),
    overflow: () => form.overflow?.(),
    handleInput(data) {
      if (keybindings.matches(data, "app.clear")) stop();
      else if (keybindings.matches(data, "app.tools.expand")) parts.display.openViewer();
      else form.handleInput?.(data);
    },
  };
}

class PermissionForm implements PanelComponent {
  private readonly options: { key: string; text: string }[];
  private readonly subject = new Subject((width) => this.subjectRows(width));
  private index = 0;

  constructor(
    private readonly request: PermissionRequest,
    private readonly actions: FormActions,
  ) {
    this.options = [
      { key: "y", text: ONCE },
      ...request.offers.map((text, at) => ({ key: OFFER_KEYS[at] ?? " ", text })),
      { key: "n", text: NO },
      { key: "w", text: NO_WITH_REASON },
    ];
  }

  overflow(): Subject | undefined {
    return this.subject.overflows ? this.subject : undefined;
  }

  handleInput(data: string): void {
    const { options, actions } = this;
    const name = parseKey(data) ?? "";
    const keyed = options.find(({ key }) => key === name.replace("shift+", ""));
    const step = keybindings.lookUp(data, { "tui.select.up": -1, "tui.select.down": 1 });
    const pages =
      keybindings.lookUp(data, { "tui.select.pageUp": -1, "tui.select.pageDown": 1 }) ??
      PAGE_KEYS.get(name);
    const isConfirmed = keybindings.matches(data, "tui.select.confirm");

    if (keybindings.matches(data, "tui.select.cancel")) actions.choose();
    else if (isConfirmed) actions.choose(options[this.index]?.text);
    else if (step) this.index = (this.index + step + options.length) % options.length;
    else if (pages) this.subject.turnPage(pages);
    else if (keyed) actions.choose(keyed.text);
  }

  render(width: number): string[] {
    const title = plain(this.request.title);
    const items = this.options.map(({ key, text }) => {
      const rows = wrap(oneLine(plain(text)), width - MARK_WIDTH - UNDER_KEY.length);
      return { label: `${muted(key)}  ${rows.join(`\n${UNDER_KEY}`)}` };
    });
    const list = renderRows(
      <List items={items} selected={this.index} width={width} wraps />,
      width,
    );

    const frameHeight =
      titleRows(title, "", width).length + hintRowsOf(hintsFor(true), width, HINT_ROWS).length;
    const subject = this.subject.render(
      width - 2,
      this.actions.height() - frameHeight - list.length,
    );

    const panel = (
      <Panel
        title={title}
        hints={hintsFor(this.subject.overflows)}
        hintRows={HINT_ROWS}
        width={width}
      >
        <Gutter>
          <Rows rows={subject} />
        </Gutter>
        <Rows rows={list} />
      </Panel>
    );
    return renderRows(panel, width);
  }

  private subjectRows(width: number): string[] {
    const { preview, reason } = this.request;
    const why = reason ? wrap(muted(`Asked because ${plain(reason)}.`), width) : [];
    return [...why, ...(preview ? previewRows(preview, width) : [])];
  }
}

function hintsFor(isLong: boolean): string[] {
  const hints = [
    `${keyText("tui.select.confirm")} choose`,
    `${keyText("tui.select.cancel")} no`,
    `${keyText("app.clear")} stop the run`,
  ];
  const transcript = `${keyText("app.tools.expand")} transcript`;
  return isLong ? ["space read on", "left back", ...hints, transcript] : hints;
}
