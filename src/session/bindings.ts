import type { TObject } from "typebox";
import type { Answerers } from "../protocol/requests.ts";
import type { SlashCommandInfo } from "../protocol/resources.ts";
import type { EditorFiles, ToolContext } from "../protocol/tool.ts";
import type { Dialogs, Mode } from "../protocol/ui.ts";
import type { Hooks } from "./hooks.ts";
import type { SessionManager } from "./log/manager.ts";

export type FlagValues = Map<string, boolean | string>;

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
  /** For the kinds of request that the front end puts in its own way, and not as a dialog. */
  answerers?: Partial<Answerers>;
  /** The built-in file tools go through these. */
  files?: EditorFiles;
  /** Without it, failures become notices. */
  onError?(error: ExtensionError): void;
  /** An extension asks the program to quit. */
  shutdownHandler?(): void;
  /** Accepted from hosts of pi's SDK, and unused: commands reach the session's host directly. */
  commandContextActions?: object;
}

/** A command's `ctx` for a session that has just replaced another. `extensions/` fills it in. */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be added to.
export interface ReplacedContext {}

export interface Continued {
  /** Runs once the new session has been bound. */
  withSession?(ctx: ReplacedContext): unknown;
}

/** Replacing the session, which only its host can do. */
export interface SessionControls {
  readonly session: object;
  newSession(
    options?: Continued & { parentSession?: string; setup?(log: SessionManager): Promise<void> },
  ): Promise<{ cancelled: boolean }>;
  switchSession(
    file: string,
    options?: Continued & { cwdOverride?: string },
  ): Promise<{ cancelled: boolean }>;
  fork(
    entryId: string,
    options?: Continued & { position?: "before" | "at" },
  ): Promise<{ cancelled: boolean; selectedText?: string }>;
}

/** An extension's command, as hosts of pi's SDK list it. */
export interface ResolvedCommand extends SlashCommandInfo {
  invocationName: string;
}

/** Something that an extension lets clients ask for, as an RPC command. */
export interface ExtensionOperation {
  input: TObject;
  when?: "idle";
  run(input: Record<string, unknown>): unknown;
}

/** A session's loaded extensions, as far as the session needs to know them. */
export interface SessionExtensions extends Hooks {
  toolContext(): ToolContext;
  replacedContext(): ReplacedContext;
  commands(): SlashCommandInfo[];
  getRegisteredCommands(): ResolvedCommand[];
  getCommand(name: string): ResolvedCommand | undefined;
  /** Never rejects: a failing command is reported. */
  runCommand(name: string, args: string): Promise<void>;
  findOperation(name: string): ExtensionOperation | undefined;
  /** A flag's value, unless an extension has registered that flag and so taken it over. */
  unclaimedFlag?(name: string): boolean | string | undefined;
  /** From now on the extensions' `pi` and `ctx` objects refuse to act. */
  disconnect(): void;
}
