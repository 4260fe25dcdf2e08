import { fuzzyFilter } from "../../../components/selector.tsx";
import { runnerOf } from "../../../extensions/runner.ts";
import type { AutocompleteItem } from "../../../protocol/completion.ts";
import type { Connection } from "../connection.ts";
import type { Command, CommandOffer, Commands } from "./command.ts";

function completeArgument(command: Command, typed: string): AutocompleteItem[] {
  const fitting = fuzzyFilter(command.offers?.() ?? [], typed, ({ value }) => value);
  return fitting.map((offer) => ({ ...offer, label: offer.value }));
}

/** The terminal's own slash commands. The session runs all the others. */
export class CommandTable {
  private readonly own: Map<string, Command>;

  constructor(
    private readonly connection: Connection,
    commands: Commands,
  ) {
    this.own = new Map(Object.entries(commands));
  }

  has(name: string): boolean {
    const command = this.own.get(name);
    if (!command?.givesWay) return command !== undefined;
    return !this.connection.session.getCommands().some((one) => one.name === name);
  }

  run(name: string, argument = ""): unknown {
    return this.own.get(name)?.run(argument);
  }

  /** Ours, then those of extensions, templates and skills. */
  offers(): CommandOffer[] {
    return [...this.ownOffers(), ...this.sessionOffers()];
  }

  private ownOffers(): CommandOffer[] {
    const inForce = [...this.own].filter(([name]) => this.has(name));
    return inForce.map(([name, command]) => ({
      name,
      description: command.description,
      argumentHint: command.argumentHint,
      complete: (typed) => completeArgument(command, typed),
    }));
  }

  private sessionOffers(): CommandOffer[] {
    const { session, settings } = this.connection;
    const ofExtensions = runnerOf(session).commandTable();
    return session
      .getCommands()
      .filter(({ name }) => !this.has(name))
      .filter(({ source }) => source !== "skill" || settings.enableSkillCommands)
      .map((command) => ({
        ...command,
        complete: ofExtensions.get(command.name)?.getArgumentCompletions,
      }));
  }
}
