import type { Static, TObject } from "typebox";
import type { AgentSession } from "../session/agent-session.ts";
import { type Follower, follow } from "../session/follow.ts";
import type { InputSource } from "../session/hooks.ts";
import type { AgentSessionRuntime } from "../session/host.ts";
import { describeProblem, findProblems } from "../support/schema.ts";
import type { Caller } from "./operation.ts";
import { type DataOf, findOperation, type InputOf, type OperationName } from "./table.ts";

/** A front end, as its host sees it. */
export interface Transport extends Follower {
  /** Where extensions are told that its prompts come from. */
  source?: InputSource;
}

/** A front end's one way to change things. */
export class Client {
  /** Resolves once the first session's extensions have started. */
  readonly ready: Promise<void>;

  constructor(
    private readonly host: AgentSessionRuntime,
    private readonly transport: Transport,
  ) {
    this.ready = follow(host, transport);
  }

  /** The current one: new, resume and fork replace it. */
  get session(): AgentSession {
    return this.host.session;
  }

  operate<Name extends OperationName>(
    name: Name,
    input: InputOf<Name>,
    caller?: Caller,
  ): Promise<DataOf<Name>> {
    return this.perform(name, input, caller) as Promise<DataOf<Name>>;
  }

  /**
   * Runs one of our operations, or an extension's. One that is refused changes nothing, and one
   * that need not wait has begun by the time this returns.
   */
  async perform(name: string, input: object, caller: Caller = {}): Promise<unknown> {
    const { host } = this;
    if (host.isReplacing) await host.settledSession();

    let wanted = findOperation(name);
    const needsExtensions = !wanted || wanted.when === "idle";
    if (needsExtensions && this.session.phase === "reloading") await this.session.waitForReload();

    const { session } = this;
    wanted ??= session.extensionRunner.findOperation(name);
    if (!wanted) throw new Error(`Unknown command: ${name}`);

    const problems = findProblems(wanted.input, input).map(describeProblem);
    if (problems.length > 0) throw new Error(`Invalid ${name} command. ${problems.join("; ")}`);
    if (wanted.when === "idle" && !session.isIdle) {
      throw new Error("The agent is working. Wait until it has finished, or abort first.");
    }

    const { source } = this.transport;
    const { dialogs } = session.frontEnd;
    return wanted.run(input as Static<TObject>, { ...caller, source, host, session, dialogs });
  }

  /** Ends the current session. */
  close(): Promise<void> {
    return this.host.dispose();
  }
}

/** Ties a front end to a host's current session, and to each later one. */
export function connect(host: AgentSessionRuntime, transport: Transport): Client {
  return new Client(host, transport);
}
