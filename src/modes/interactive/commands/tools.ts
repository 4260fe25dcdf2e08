import type { Choice, Selector } from "../../../components/selector.tsx";
import { oneLine } from "../../../terminal/text.ts";
import type { Connection } from "../connection.ts";
import { ticked } from "../pickers/models.ts";
import type { Preferences } from "../preferences.ts";
import type { Display } from "../screen/display.ts";
import type { Questions } from "../screen/questions.ts";
import type { Commands } from "./command.ts";

interface ToolParts {
  connection: Connection;
  display: Display;
  questions: Questions;
  preferences: Preferences;
}

function choicesOf({ session }: Connection): Choice<string>[] {
  const active = session.getActiveToolNames();
  const tools = session.getAllTools().filter(({ exposure }) => exposure !== "hidden");

  return tools.map(({ name, promptSnippet, description }) => ({
    value: name,
    label: ticked(active.includes(name), name),
    detail: oneLine(promptSnippet ?? description),
    keywords: name,
  }));
}

async function pickTools({ connection, display, questions, preferences }: ToolParts) {
  async function toggle(name: string | undefined, selector: Selector<string>): Promise<void> {
    if (name === undefined) return;

    const active = connection.session.getActiveToolNames();
    const names = active.includes(name) ? active.filter((one) => one !== name) : [...active, name];
    await connection.operate("set_active_tools", { names });
    selector.refresh();
  }

  /** An extension's tool starts as that extension says, so only pink's own are saved. */
  async function save(_: unknown, selector: Selector<string>): Promise<void> {
    const { session } = connection;
    const own = session.getAllTools().filter(({ sourceInfo }) => sourceInfo.source === "builtin");
    const isOwn = (name: string): boolean =>
      !name.startsWith("mcp__") && own.some((tool) => tool.name === name);
    const names = session.getActiveToolNames().filter(isOwn);

    selector.close(undefined);
    await preferences.change("defaultTools", names);
    display.note(`New sessions start with: ${names.join(", ") || "none of pink's tools"}`);
  }

  await questions.pick<string>({
    title: "Tools that the model is offered",
    choices: () => choicesOf(connection),
    search: true,
    keys: {
      "tui.select.confirm": ["toggle", toggle],
      "app.models.save": ["save as default", save],
    },
  });
}

export function toolCommands(parts: ToolParts): Commands {
  return {
    tools: {
      description: "Switch tools on and off, sub-agents among them",
      givesWay: true,
      run: () => pickTools(parts),
    },
  };
}
