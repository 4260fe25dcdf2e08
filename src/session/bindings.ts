import type { SlashCommandInfo } from "../protocol/resources.ts";
import type { ToolContext } from "../protocol/tool.ts";
import type { Dialogs, Mode } from "../protocol/ui.ts";
import type { Hooks } from "./hooks.ts";
import type { SessionManager } from "./log/manager.ts";

export interface ExtensionError {
  extensionPath: string;
  event: string;
  error: string;
}

/** What a front end lends to extensions. */
export interface ExtensionBindings {
  mode?: Mode;
  /** Leave it out when nobody can answer. */
  uiContext?: Dialogs;
  /** Without it, failures become notices. */
  onError?(error: ExtensionError): void;
  /** An extension asks the program to quit. */
  shutdownHandler?(): void;
}

/** Replacing the session, which only its host can do. */
export interface SessionControls {
  readonly session: object;
  newSession(options?: {
    parentSession?: string;
    setup?(log: SessionManager): Promise<void>;
  }): Promise<{ cancelled: boolean }>;
  switchSession(file: string, options?: { cwdOverride?: string }): Promise<{ cancelled: boolean }>;
  fork(
    entryId: string,
    options?: { position?: "before" | "at" },
  ): Promise<{ cancelled: boolean; selectedText?: string }>;
}

/** A session's loaded extensions, as far as the session needs to know them. */
export interface SessionExtensions extends Hooks {
  toolContext(): ToolContext;
  commands(): SlashCommandInfo[];
  /** Never rejects: a failing command is reported. */
  runCommand(name: string, args: string): Promise<void>;
  /** From now on the extensions' `pi` and `ctx` objects refuse to act. */
  disconnect(): void;
}
