import type { Choice, Selector } from "../../../components/selector.tsx";
import { muted, theme } from "../../../components/theme.ts";
import { nounOf, type Switch } from "../../../config/switches/list.ts";
import { oneLine } from "../../../terminal/text.ts";
import type { Questions } from "../screen/questions.ts";

/** The switches of one scope at a time. */
export interface Switchboard {
  title(): string;
  list(): Switch[];
  set(one: Switch, isOn: boolean): Promise<void>;
  changeScope(): void;
}

const VISIBLE = 20;

function choiceOf(one: Switch): Choice<Switch> {
  const name = oneLine(one.name);
  const label = one.isOn ? `${theme.fg("success", "[x]")} ${name}` : muted(`[ ] ${name}`);
  const detail = `${nounOf(one.kind).padEnd("extension".length)}  ${oneLine(one.owner)}`;
  return { value: one, label, detail, keywords: `${name} ${detail}` };
}

function isSame(one: Switch, other: Switch | undefined): boolean {
  return one.owner === other?.owner && one.kind === other.kind && one.spelling === other.spelling;
}

/** Each change is saved at once. */
export async function editSwitches(questions: Questions, board: Switchboard): Promise<void> {
  // Keys can come faster than a file is saved, and each must see what the one before has done.
  let saving: Promise<unknown> = Promise.resolve();

  function toggle(chosen: Switch | undefined, selector: Selector<Switch>): Promise<void> {
    const saved = saving.then(async () => {
      const current = board.list().find((one) => isSame(one, chosen));
      if (current) await board.set(current, !current.isOn);

      const selected = selector.value;
      selector.refresh((one) => isSame(one, selected));
    });
    saving = saved.catch(() => {});
    return saved;
  }

  async function changeScope(chosen: Switch | undefined, selector: Selector<Switch>) {
    await saving;
    board.changeScope();
    selector.refresh((one) => isSame(one, chosen));
  }

  await questions.pick<Switch>({
    title: () => board.title(),
    choices: () => board.list().map(choiceOf),
    search: true,
    visible: VISIBLE,
    keys: {
      "tui.select.confirm": ["on or off", toggle],
      space: ["", toggle],
      tab: ["everywhere or this project", changeScope],
      "tui.select.cancel": ["done", (_, selector) => selector.close(undefined)],
    },
  });
  await saving;
}
