import { type DataOf, type InputOf, type OperationName, operate } from "../../commands/table.ts";
import type { ResolvedSettings } from "../../config/settings.ts";
import type { ExtensionUIContext } from "../../extensions/ui-types.ts";
import type { AgentSessionEvent } from "../../protocol/events.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import type { AgentSessionRuntime } from "../../session/host.ts";

/** The terminal, as its sessions see it. */
interface Client {
  dialogs: ExtensionUIContext;
  /** A session has become the current one. Its extensions have not started yet. */
  takeUp(session: AgentSession): void;
  hear(event: AgentSessionEvent): void;
  /** An extension has asked for the end, and the session is idle. */
  quit(): void;
}

/**
 * The terminal's one tie to a host. The interface is up before there is a host, so that it can ask
 * which session to open; nothing here may be used until `open`.
 */
export class Connection {
  private host!: AgentSessionRuntime;

  /** The current one: new, resume and fork replace it. */
  get session(): AgentSession {
    return this.host.session;
  }

  get settings(): ResolvedSettings {
    return this.session.settingsManager.current;
  }

  open(host: AgentSessionRuntime): void {
    this.host = host;
  }

  /** Gives the client the current session and each later one. Resolves once the first is ready. */
  follow(client: Client): Promise<void> {
    return this.host.attach(async (session) => {
      client.takeUp(session);
      session.subscribe((event) => client.hear(event));
      await session.bindExtensions({
        mode: "tui",
        uiContext: client.dialogs,
        shutdownHandler: () => void session.waitForIdle().then(() => client.quit()),
      });
    });
  }

  operate<Name extends OperationName>(
    name: Name,
    input: InputOf<Name>,
    signal?: AbortSignal,
  ): Promise<DataOf<Name>> {
    return operate(this.host, name, input, { source: "interactive", signal });
  }

  /** Ends the current session. */
  close(): Promise<void> {
    return this.host.dispose();
  }
}
