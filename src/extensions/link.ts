import type { Theme } from "../components/theme.ts";
import type { ToolNamespace } from "../protocol/tool.ts";
import type { AgentSession } from "../session/agent-session.ts";
import type { FlagValues } from "../session/bindings.ts";
import type { RegisteredMcpServer } from "../session/hooks.ts";
import { Scope } from "../support/scope.ts";
import { createEventBus, type EventBus } from "./bus.ts";
import { describeFailure } from "./failures.ts";
import { RegisteredServers } from "./mcp-servers.ts";
import { OfferedProviders } from "./providers.ts";
import type { Extension } from "./types.ts";

/** `ready` resolves once the namespace's tools are registered, or rejects with why they are not. */
export interface PendingNamespace {
  namespace: ToolNamespace;
  ready: Promise<unknown>;
}

export interface LinkOptions {
  /** As typed. Nothing here writes to them. */
  flagValues?: FlagValues;
  /** What `setFlag` has changed so far. */
  changedFlags?: FlagValues;
  eventBus?: EventBus;
}

/**
 * What one set of instances shares. They load before their session exists, serve that one alone,
 * and end with it or with its next reload.
 */
export class ExtensionLink {
  readonly scope = new Scope();
  readonly providers = new OfferedProviders();
  readonly mcpServers = new RegisteredServers((servers) => {
    if (!this.isStale) this.onServersChange?.(servers);
  });
  onServersChange: ((servers: RegisteredMcpServer[]) => void) | undefined;
  readonly pendingNamespaces = new Map<string, PendingNamespace>();
  readonly flagValues: FlagValues;
  readonly events: EventBus;
  /** For `ctx.ui.theme` outside the terminal. Set when an extension that is not ours loads. */
  theme: Theme | undefined;
  private connected: AgentSession | undefined;
  private changedFlags: FlagValues;

  constructor(options: LinkOptions = {}) {
    this.flagValues = options.flagValues ?? new Map();
    this.changedFlags = new Map(options.changedFlags);
    this.events = options.eventBus ?? createEventBus();
  }

  get session(): AgentSession | undefined {
    return this.connected;
  }

  get isStale(): boolean {
    return this.scope.isClosed;
  }

  connect(session: AgentSession): void {
    this.connected = session;
    for (const [name, value] of this.changedFlags) session.changedFlags.set(name, value);
    this.changedFlags = session.changedFlags;
  }

  flag(name: string): boolean | string | undefined {
    return this.changedFlags.get(name) ?? this.flagValues.get(name);
  }

  setFlag(name: string, value: boolean | string): void {
    this.changedFlags.set(name, value);
  }

  requireSession(): AgentSession {
    if (this.isStale) {
      // Packages recognise this failure by the words in brackets.
      throw new Error(
        "This extension's session has ended (stale after session replacement or reload). " +
          "Use the ctx of the new one, as in withSession.",
      );
    }
    if (!this.connected) {
      throw new Error(
        "There is no session while an extension loads. Act in a session_start handler.",
      );
    }
    return this.connected;
  }

  report({ path }: Pick<Extension, "path">, event: string, failure: unknown): void {
    const error = describeFailure(failure);
    const bindings = this.connected?.frontEnd.bindings;

    if (bindings?.onError) bindings.onError({ extensionPath: path, event, error });
    else this.connected?.notice("error", `The extension ${path} failed in ${event}: ${error}`);
  }

  /** Runs an extension's code, reporting a failure instead of passing it on. */
  async guard(
    extension: Pick<Extension, "path">,
    event: string,
    work: () => unknown,
  ): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.report(extension, event, error);
    }
  }
}
