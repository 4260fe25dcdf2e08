import type { Operation } from "../commands/operation.ts";
import type { SlashCommandInfo } from "../protocol/resources.ts";
import type { AgentSession } from "../session/agent-session.ts";
import type { SessionExtensions } from "../session/bindings.ts";
import type { HookEvent, HookResult, HookType } from "../session/hooks.ts";
import { offerTool } from "./api.ts";
import {
  commandActions,
  createContext,
  type ExtensionCommandContext,
  type ExtensionContext,
} from "./context.ts";
import { describeFailure, type ExtensionLink } from "./link.ts";
import type { CommandDefinition, Extension } from "./types.ts";

/** When a handler of one of these fails, what it guards does not happen. */
const GATES = new Set<HookType>(["tool_call", "tool_gate", "user_bash"]);

/** Connects loaded extensions to one session, and calls their handlers. */
export class ExtensionRunner implements SessionExtensions {
  readonly context: ExtensionContext;

  constructor(
    private readonly session: AgentSession,
    readonly extensions: readonly Extension[],
    readonly link: ExtensionLink,
  ) {
    link.session = session;
    link.isStale = false;
    this.context = createContext(session, link);
    const owners = new Map<string, Extension>();
    for (const extension of extensions) {
      for (const tool of extension.tools.values()) {
        const rival = owners.get(tool.name);
        if (rival)
          session.notice(
            "warning",
            `The tool ${tool.name} of ${extension.path} is unused: ${rival.path} has one too.`,
          );
        else offerTool(session, extension, tool);
        owners.set(tool.name, rival ?? extension);
      }
    }
  }

  has(type: HookType): boolean {
    return this.extensions.some(({ handlers }) => handlers.get(type)?.length);
  }

  async *results<Event extends HookEvent>(event: Event): AsyncIterable<HookResult<Event["type"]>> {
    for (const extension of this.extensions) {
      for (const handler of extension.handlers.get(event.type) ?? []) {
        let result: unknown;
        try {
          result = await handler(event, this.context);
        } catch (error) {
          this.link.report(extension, event.type, error);
          if (GATES.has(event.type))
            throw new Error(`The check in ${extension.path} failed: ${describeFailure(error)}`);
        }
        if (result && typeof result === "object") yield result as HookResult<Event["type"]>;
      }
    }
  }

  async notify(event: HookEvent): Promise<void> {
    if (this.has(event.type)) for await (const _ of this.results(event));
  }

  toolContext(): ExtensionContext {
    return this.context;
  }

  commandContext(): ExtensionCommandContext {
    const actions = commandActions(this.link, (next) => runnerOf(next).commandContext());
    return Object.assign(createContext(this.session, this.link), actions);
  }

  /** A name that two extensions use stays with the first; the second becomes `name:2`. */
  commandTable(): Map<string, CommandDefinition & { extension: Extension }> {
    const table = new Map<string, CommandDefinition & { extension: Extension }>();
    for (const extension of this.extensions) {
      for (const [wanted, command] of extension.commands) {
        let name = wanted;
        for (let count = 2; table.has(name); count++) name = `${wanted}:${count}`;
        table.set(name, { ...command, extension });
      }
    }
    return table;
  }

  commands(): SlashCommandInfo[] {
    return [...this.commandTable()].map(([name, { description, argumentHint, extension }]) => {
      return {
        name,
        description,
        argumentHint,
        source: "extension",
        sourceInfo: extension.sourceInfo,
      };
    });
  }

  async runCommand(name: string, args: string): Promise<void> {
    const command = this.commandTable().get(name);
    if (command)
      await this.link.guard(command.extension, `/${name}`, () =>
        command.handler(args, this.commandContext()),
      );
  }

  findOperation(name: string): Operation | undefined {
    const found = this.extensions
      .find(({ operations }) => operations.has(name))
      ?.operations.get(name);
    return found && { ...found, run: (input) => found.run(input, this.commandContext()) };
  }

  disconnect(): void {
    if (this.link.session === this.session) this.link.isStale = true;
  }
}

export function runnerOf(session: AgentSession): ExtensionRunner {
  return session.extensionRunner as ExtensionRunner;
}
