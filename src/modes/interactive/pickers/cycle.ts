import type { Choice, Selector } from "../../../components/selector.tsx";
import { type Model, modelKey, type ThinkingLevel } from "../../../protocol/model.ts";
import type { AgentSession } from "../../../session/agent-session.ts";
import type { Connection } from "../connection.ts";
import type { Questions } from "../screen/questions.ts";
import { modelChoice, NO_MODELS } from "./models.ts";

type Handler = (model: Model | undefined, selector: Selector<Model>) => unknown;

/** The models that a key goes through, in their order. None stands for all. */
class Cycle {
  private members: Model[] = [];
  private readonly levels = new Map<string, ThinkingLevel | undefined>();

  constructor(
    private readonly available: Model[],
    scoped: AgentSession["scopedModels"],
  ) {
    for (const { model, thinkingLevel } of scoped) {
      const key = modelKey(model);
      const member = available.find((one) => modelKey(one) === key);
      if (member) this.members.push(member);
      this.levels.set(key, thinkingLevel);
    }
  }

  get size(): number {
    return this.members.length;
  }

  /** As the settings hold it. */
  patterns(): string[] {
    return this.members.map((model) => {
      const key = modelKey(model);
      const level = this.levels.get(key);
      return level ? `${key}:${level}` : key;
    });
  }

  /** The members, and then the other models. */
  choices(): Choice<Model>[] {
    const all = new Set([...this.members, ...this.available]);
    return [...all].map((model) => modelChoice(model, this.members.includes(model)));
  }

  takeAll(): void {
    this.members = this.available;
  }

  clear(): void {
    this.members = [];
  }

  /** Takes them out if they are all in, and otherwise adds those that are not. */
  toggle(models: Model[]): void {
    const areAllIn = models.every((model) => this.members.includes(model));
    if (areAllIn) this.members = this.members.filter((member) => !models.includes(member));
    else this.members = [...new Set([...this.members, ...models])];
  }

  toggleProvider({ provider }: Model): void {
    this.toggle(this.available.filter((model) => model.provider === provider));
  }

  move(model: Model, step: number): void {
    const from = this.members.indexOf(model);
    if (from < 0) return;

    const others = this.members.toSpliced(from, 1);
    this.members = others.toSpliced(Math.max(0, from + step), 0, model);
  }
}

/** Changes apply to this session at once, and to later ones once they are given to `save`. */
export async function editCycle(
  questions: Questions,
  connection: Connection,
  save: (patterns: string[]) => Promise<void>,
): Promise<void> {
  const { session } = connection;
  const cycle = new Cycle(session.modelRuntime.getAvailable(), session.scopedModels);

  function changing(change: (model: Model) => void): Handler {
    return (model, selector) => {
      if (model) change(model);
      selector.refresh();
      return connection.operate("set_scoped_models", { patterns: cycle.patterns() });
    };
  }

  const closeAndSave: Handler = (_, selector) => {
    selector.close(undefined);
    return save(cycle.patterns());
  };

  await questions.pick<Model>({
    title: () => `Models to cycle through: ${cycle.size || "all"}`,
    choices: () => cycle.choices(),
    search: true,
    empty: NO_MODELS,
    keys: {
      "tui.select.confirm": ["toggle", changing((model) => cycle.toggle([model]))],
      "app.models.save": ["save", closeAndSave],
      "app.models.enableAll": ["all", changing(() => cycle.takeAll())],
      "app.models.clearAll": ["none", changing(() => cycle.clear())],
      "app.models.toggleProvider": ["provider", changing((model) => cycle.toggleProvider(model))],
      "app.models.reorderUp": ["earlier", changing((model) => cycle.move(model, -1))],
      "app.models.reorderDown": ["", changing((model) => cycle.move(model, 1))],
    },
  });
}
