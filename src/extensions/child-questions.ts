import pLimit, { type LimitFunction } from "p-limit";
import type { DialogOptions, Dialogs } from "../protocol/ui.ts";
import type { AgentSession } from "../session/agent-session.ts";

type Questions = Pick<Dialogs, "select" | "confirm" | "input" | "editor">;

/** One for all the children of a parent. */
const queues = new WeakMap<AgentSession, LimitFunction>();

/**
 * A sub-agent's questions. Each waits for those of the other children, since one that took the
 * place of another would get the answer that the user was about to give to the first.
 */
export class ChildQuestions {
  private readonly queue: LimitFunction;

  constructor(
    parent: AgentSession,
    private readonly child: AgentSession,
    private readonly name: string,
  ) {
    this.queue = queues.get(parent) ?? pLimit(1);
    queues.set(parent, this.queue);
  }

  /** The question is withdrawn when the child is stopped, or it would hold up all later ones. */
  inTurn<Answer>(
    options: DialogOptions | undefined,
    put: (options: DialogOptions) => Promise<Answer>,
  ): Promise<Answer> {
    const signal = AbortSignal.any([options?.signal ?? [], this.child.signal ?? []].flat());
    return this.queue(() => put({ ...options, signal }));
  }

  /** The same dialogs, in turn and under the child's name. */
  through(dialogs: Questions): Questions {
    const named = (title: string): string => `${this.name}: ${title}`;
    return {
      select: (title, choices, options) =>
        this.inTurn(options, (own) => dialogs.select(named(title), choices, own)),
      confirm: (title, message, options) =>
        this.inTurn(options, (own) => dialogs.confirm(named(title), message, own)),
      input: (title, placeholder, options) =>
        this.inTurn(options, (own) => dialogs.input(named(title), placeholder, own)),
      editor: (title, prefill, options) =>
        this.inTurn(options, (own) => dialogs.editor(named(title), prefill, own)),
    };
  }
}
