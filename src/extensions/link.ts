import type { Theme } from "../components/theme.ts";
import type { ProviderConfig } from "../models/config.ts";
import type { AgentSession } from "../session/agent-session.ts";
import { errorText } from "../support/errors.ts";
import type { Extension } from "./types.ts";

export type FlagValues = Map<string, boolean | string>;

export interface EventBus {
  emit(channel: string, data?: unknown): void;
  /** Returns a function that stops listening. */
  on(channel: string, listener: (data: unknown) => unknown): () => void;
}

export function createEventBus(): EventBus {
  const listeners = new Map<string, ((data: unknown) => unknown)[]>();
  return {
    emit(channel, data) {
      for (const listener of listeners.get(channel) ?? []) listener(data);
    },
    on(channel, listener) {
      listeners.set(channel, [...(listeners.get(channel) ?? []), listener]);
      return () =>
        listeners.set(channel, listeners.get(channel)?.filter((other) => other !== listener) ?? []);
    },
  };
}

/** What a set of loaded extensions shares. They load before their session exists, and may outlive it. */
export class ExtensionLink {
  session: AgentSession | undefined;
  isStale = false;
  /** For `ctx.ui.theme` outside the terminal. Set when the first extension that is not our own loads. */
  theme: Theme | undefined;
  readonly providers = new Map<string, ProviderConfig>();

  constructor(
    readonly flagValues: FlagValues = new Map(),
    readonly events: EventBus = createEventBus(),
  ) {}

  requireSession(): AgentSession {
    if (this.isStale)
      throw new Error(
        "This extension's session has ended. Use the ctx of the new one, as in withSession.",
      );
    if (!this.session)
      throw new Error(
        "There is no session while an extension loads. Act in a session_start handler.",
      );
    return this.session;
  }

  report({ path }: Pick<Extension, "path">, event: string, failure: unknown): void {
    const error = describeFailure(failure);
    const { session } = this;
    if (session?.bindings.onError) session.bindings.onError({ extensionPath: path, event, error });
    else session?.notice("error", `The extension ${path} failed in ${event}: ${error}`);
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

export function lacking(name: string): Error {
  return new Error(`pink does not have ${name}. docs/compatibility.md lists what is missing.`);
}

/** Calling a name that pi's packages export and ours do not would otherwise read like a fault in the extension. */
export function describeFailure(error: unknown): string {
  const missing = /^\(0 ?, _pi\w*\.(\w+)\) is not a function/.exec(errorText(error))?.[1];
  return errorText(missing ? lacking(missing) : error).split("\nRequire stack")[0] ?? "";
}
