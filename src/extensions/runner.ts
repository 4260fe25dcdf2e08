import type { SlashCommandInfo } from "../protocol/resources.ts";
import type { AgentSession } from "../session/agent-session.ts";
import type {
  ExtensionOperation,
  ResolvedCommand,
  SessionExtensions,
} from "../session/bindings.ts";
import type { HookEvent, HookResult, HookType } from "../session/hooks.ts";
import { offerTool } from "./api.ts";
import {
  commandActions,
  createContext,
  type ExtensionCommandContext,
  type ExtensionContext,
  type ReplacedSessionContext,
} from "./context.ts";
import { describeFailure } from "./failures.ts";
import type { ExtensionLink } from "./link.ts";
import { addPreview } from "./preview.ts";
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
    link.connect(session);
    this.context = createContext(session, link);
    this.offerTools();
    link.onServersChange = (servers) => void this.notify({ type: "mcp_servers_change", servers });
  }

  has(type: HookType): boolean {
    if (this.session.agent.handles(type)) return true;
    return this.extensions.some(({ handlers }) => handlers.get(type)?.length);
  }

  /** pi's names for `has` and `notify`. Packages end their child sessions with them. */
  readonly hasHandlers = this.has;
  readonly emit = this.notify;

  async *results<Event extends HookEvent>(
    event: Event,
    context = this.context,
  ): AsyncIterable<HookResult<Event["type"]>> {
    const known: HookEvent = event;
    if (known.type === "turn_end" || known.type === "agent_before_settle") {
      addPreview(known, this.session);
    }

    const { agent } = this.session;
    const first = agent.handles(event.type) && (await agent.handle(event));
    if (first) yield first as HookResult<Event["type"]>;

    for (const extension of this.extensions) {
      for (const handler of extension.handlers.get(event.type) ?? []) {
        let result: unknown;
        try {
          result = await handler(event, context);
        } catch (error) {
          this.link.report(extension, event.type, error);
          if (GATES.has(event.type)) {
            throw new Error(`The check in ${extension.path} failed: ${describeFailure(error)}`);
          }
        }
        if (result && typeof result === "object") yield result as HookResult<Event["type"]>;
      }
    }
  }

  async notify(event: HookEvent): Promise<void> {
    if (!this.has(event.type)) return;
    for await (const _ignored of this.results(event));
  }

  toolContext(): ExtensionContext {
    return this.context;
  }

  commandContext(): ExtensionCommandContext {
    const actions = commandActions(this.link);
    return Object.assign(createContext(this.session, this.link), actions);
  }

  replacedContext(): ReplacedSessionContext {
    const { session } = this;
    return Object.assign(this.commandContext(), {
      sendMessage: session.sendCustomMessage.bind(session),
      sendUserMessage: session.sendUserMessage.bind(session),
    });
  }

  /** A name that two extensions use stays with the first; the second becomes `name:2`. */
  commandTable(): Map<string, CommandDefinition & { extension: Extension }> {
    const table = new Map<string, CommandDefinition & { extension: Extension }>();
    const isTaken = (wanted: string): boolean =>
      table.has(wanted) ||
      this.session.resourceLoader.getPrompts().prompts.some(({ name }) => name === wanted);

    for (const extension of this.extensions) {
      for (const [wanted, command] of extension.commands) {
        if (command.givesWay && isTaken(wanted)) continue;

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

  getRegisteredCommands(): ResolvedCommand[] {
    return this.commands().map((command) => ({ ...command, invocationName: command.name }));
  }

  getCommand(name: string): ResolvedCommand | undefined {
    return this.getRegisteredCommands().find((command) => command.name === name);
  }

  async runCommand(name: string, args: string): Promise<void> {
    const command = this.commandTable().get(name);
    if (!command) return;

    const run = (): unknown => command.handler(args, this.commandContext());
    await this.link.guard(command.extension, `/${name}`, run);
  }

  findOperation(name: string): ExtensionOperation | undefined {
    const owner = this.extensions.find(({ operations }) => operations.has(name));
    const found = owner?.operations.get(name);
    return found && { ...found, run: (input) => found.run(input, this.commandContext()) };
  }

  unclaimedFlag(name: string): boolean | string | undefined {
    const isClaimed = this.extensions.some(({ flags }) => flags.has(name));
    return isClaimed ? undefined : this.link.flag(name);
  }

  disconnect(): void {
    this.link.scope.close();
  }

  /** A name that two extensions use stays with the first. */
  private offerTools(): void {
    const owners = new Map<string, Extension>();
    for (const extension of this.extensions) {
      for (const [name, tool] of extension.tools) {
        const rival = owners.get(name);
        if (rival) {
          const problem = `The tool ${name} of ${extension.path} is unused`;
          this.session.notice("warning", `${problem}: ${rival.path} has one too.`);
          continue;
        }
        owners.set(name, extension);
        offerTool(this.session, extension, tool);
      }
    }
  }
}

export function runnerOf(session: AgentSession): ExtensionRunner {
  return session.extensionRunner as ExtensionRunner;
}
