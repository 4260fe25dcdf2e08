import type { AgentSessionEvent } from "../protocol/events.ts";
import type { Answerers } from "../protocol/requests.ts";
import type { EditorFiles } from "../protocol/tool.ts";
import type { Dialogs, Mode } from "../protocol/ui.ts";
import type { AgentSession } from "./agent-session.ts";
import type { ExtensionError } from "./bindings.ts";
import type { AgentSessionRuntime } from "./host.ts";

/** The half of a front end that listens and answers. */
export interface Follower {
  mode: Mode;
  /** Left out when nobody can answer. */
  dialogs?: Dialogs;
  /** For the kinds of request that it puts in its own way, and not as a dialog. */
  answerers?: Partial<Answerers>;
  /** Given by a front end that holds files open. */
  files?: EditorFiles;
  /** A session has become the current one. Its extensions have not started yet. */
  takeUp?(session: AgentSession): void;
  /** The current session's extensions have started. */
  onStarted?(): void;
  hear(event: AgentSessionEvent): void;
  /** A promise for as long as the run should wait for a reader that has fallen behind. */
  backpressure?(): Promise<void> | undefined;
  /** Without it, extensions' failures become notices. */
  onError?(error: ExtensionError): void;
  /** An extension has asked for the end. */
  quit?(): void;
}

/** Gives a follower the current session and each later one. Resolves once the first has started. */
export function follow(host: AgentSessionRuntime, follower: Follower): Promise<void> {
  const { mode, dialogs, answerers, files } = follower;

  return host.attach(async (session) => {
    follower.takeUp?.(session);
    session.frontEnd.backpressure = () => follower.backpressure?.();
    session.subscribe((event) => follower.hear(event));

    await session.bindExtensions({
      mode,
      answerers,
      files,
      uiContext: dialogs,
      onError: follower.onError?.bind(follower),
      shutdownHandler: follower.quit?.bind(follower),
    });
    follower.onStarted?.();
  });
}
