import { runnerOf } from "../../../extensions/runner.ts";
import { ACTIONS, keybindings } from "../../../terminal/keybindings.ts";
import type { Connection } from "../connection.ts";
import type { Display } from "../screen/display.ts";
import type { CommandOffer, Commands } from "./command.ts";
import { type Pair, showPairs } from "./pairs.tsx";

interface HelpParts {
  connection: Connection;
  display: Display;
  commandOffers(): CommandOffer[];
}

const MARKS: Pair[] = [
  ["@file", "Attach a file, or with @file:10-20 some lines"],
  ["!command", "Run a command; with !! the model does not see it"],
];
const KEYS_FOR_AN_ACTION = 2;

function commandPair({ name, argumentHint = "", description = "" }: CommandOffer): Pair {
  return [`/${name} ${argumentHint}`, description];
}

function listCommands({ display, commandOffers }: HelpParts): void {
  showPairs(display, "Commands", [...commandOffers().map(commandPair), ...MARKS]);
}

function listKeys({ connection, display }: HelpParts): void {
  const pairs: Pair[] = [];
  for (const [action, [, description]] of Object.entries(ACTIONS)) {
    const keys = keybindings.getKeys(action).slice(0, KEYS_FOR_AN_ACTION).join(", ");
    if (keys && description) pairs.push([keys, description]);
  }

  for (const { shortcuts } of runnerOf(connection.session).extensions) {
    for (const [key, { description = "" }] of shortcuts) {
      if (key) pairs.push([key, description]);
    }
  }
  showPairs(display, "Keys", pairs);
}

export function helpCommands(parts: HelpParts): Commands {
  return {
    help: { description: "List the commands", givesWay: true, run: () => listCommands(parts) },
    hotkeys: { description: "List the keys", run: () => listKeys(parts) },
  };
}
