import { type Client, connect, type Transport } from "../../commands/connect.ts";
import type { DataOf, InputOf, OperationName } from "../../commands/table.ts";
import type { ResolvedSettings } from "../../config/settings.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import type { AgentSessionRuntime } from "../../session/host.ts";

/**
 * The terminal's one tie to a host. The interface is up before there is a host, so that it can ask
 * which session to open; nothing here may be used until `open`, nor operated until `follow`.
 */
export class Connection {
  private host!: AgentSessionRuntime;
  private client!: Client;

  /** The current one: new, resume and fork replace it. It is for reading; `operate` changes it. */
  get session(): AgentSession {
    return this.host.session;
  }

  get settings(): ResolvedSettings {
    return this.session.settingsManager.current;
  }

  open(host: AgentSessionRuntime): void {
    this.host = host;
  }

  /** Gives the terminal the current session and each later one. Resolves once one is ready. */
  follow(terminal: Omit<Transport, "mode" | "source">): Promise<void> {
    this.client = connect(this.host, { ...terminal, mode: "tui", source: "interactive" });
    return this.client.ready;
  }

  operate<Name extends OperationName>(
    name: Name,
    input: InputOf<Name>,
    signal?: AbortSignal,
  ): Promise<DataOf<Name>> {
    return this.client.operate(name, input, { signal });
  }

  /** Ends the current session. */
  close(): Promise<void> {
    return this.host.dispose();
  }
}
