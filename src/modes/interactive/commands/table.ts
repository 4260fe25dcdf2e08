import { fuzzyFilter } from "../../../components/selector.tsx";
import { runnerOf } from "../../../extensions/runner.ts";
import { ACTIONS, keybindings } from "../../../terminal/keybindings.ts";
import type { App } from "../app.ts";
import type { CommandOffer } from "../input/completion.ts";
import { accountCommands } from "./accounts.ts";
import type { Commands } from "./command.ts";
import { modelCommands } from "./models.ts";
import { showPairs } from "./pairs.tsx";
import { sessionCommands } from "./sessions.ts";
import { settingsCommands } from "./settings.ts";

export const COMMANDS: Commands = {
  help: {
    description: "List the commands",
    run(app) {
      const commands = commandOffers(app).map(({ name, argumentHint = "", description = "" }) => [
        `/${name} ${argumentHint}`,
        description,
      ]);
      const marks = [
        ["@file", "Name a file"],
        ["!command", "Run a command; with !! the model does not see it"],
      ];
      showPairs(app, "Commands", [...commands, ...marks]);
    },
  },
  hotkeys: {
    description: "List the keys",
    run(app) {
      const own = Object.entries(ACTIONS).flatMap(([action, [, does]]) =>
        does ? [[keybindings.getKeys(action).slice(0, 2).join(", "), does]] : [],
      );
      const added = runnerOf(app.session).extensions.flatMap(({ shortcuts }) =>
        [...shortcuts].map(([key, { description = "" }]) => [key, description]),
      );
      showPairs(
        app,
        "Keys",
        [...own, ...added].filter(([keys]) => keys),
      );
    },
  },
  ...modelCommands,
  ...sessionCommands,
  ...accountCommands,
  ...settingsCommands,
  quit: { description: "Quit", run: (app) => app.quit(0) },
};

/** Ours, then those of extensions, templates and skills. */
export function commandOffers(app: App): CommandOffer[] {
  const { session, settings } = app;
  const own = Object.entries(COMMANDS).map(
    ([name, { description, argumentHint, offers }]): CommandOffer => {
      const complete = (typed: string) =>
        fuzzyFilter(offers?.(app) ?? [], typed, ({ value }) => value).map((item) => ({
          ...item,
          label: item.value,
        }));
      return { name, description, argumentHint, complete };
    },
  );
  const table = runnerOf(session).commandTable();
  const others = session
    .getCommands()
    .filter(
      ({ name, source }) =>
        !Object.hasOwn(COMMANDS, name) && (source !== "skill" || settings.enableSkillCommands),
    );
  return [
    ...own,
    ...others.map((command) => ({
      ...command,
      complete: table.get(command.name)?.getArgumentCompletions,
    })),
  ];
}
