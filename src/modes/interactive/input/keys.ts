import { runnerOf } from "../../../extensions/runner.ts";
import { type Action, keybindings, keyText } from "../../../terminal/keybindings.ts";
import { matchesKey } from "../../../terminal/keys.ts";
import { oneLine } from "../../../terminal/text.ts";
import type { App } from "../app.ts";
import { COMMANDS } from "../commands/table.ts";
import { editElsewhere, suspend } from "../screen/hand-over.ts";

const TWICE_WITHIN_MS = { "app.interrupt": 500, "app.clear": 1500 };

/** Stops the innermost thing that is going on. False when nothing is. */
function interrupt(app: App): boolean {
  const { session, working } = app;
  if (working.task) working.task.controller.abort();
  else if (app.isShellRunning) session.abortBash();
  else if (session.isIdle) return false;
  else {
    app.composer.takeQueueBack();
    void session.abort();
  }
  return true;
}

async function cycleModel(app: App, direction: "forward" | "backward"): Promise<void> {
  if (!(await app.operate("cycle_model", { direction })))
    app.flash("There is no other model. /login adds a provider.");
}

async function searchHistory({ composer, questions }: App): Promise<void> {
  const choices = () =>
    [...new Set(composer.prompts.toReversed())].map((value) => ({ value, label: oneLine(value) }));
  const text = await questions.pick({
    title: "Earlier prompts",
    choices,
    search: true,
    query: oneLine(composer.draft),
    empty: "No prompts yet.",
  });
  if (text !== undefined) composer.editor.setText(text);
}

/** The keys that act on the application rather than on the draft. The result says whether a key was one of them. */
export function appKeys(app: App): (data: string) => boolean {
  let last: { action: string; at: number } | undefined;

  return (data) => {
    const { composer, display, session, settings } = app;
    const previous = last;
    last = undefined;
    const isSecond = (action: keyof typeof TWICE_WITHIN_MS): boolean => {
      const isInTime =
        previous?.action === action && Date.now() - previous.at < TWICE_WITHIN_MS[action];
      last = isInTime ? undefined : { action, at: Date.now() };
      return isInTime;
    };
    const command = (name: string) => () => COMMANDS[name]?.run(app, "");
    const isEmpty = composer.editor.getText() === "";
    const actions: Partial<Record<Action, () => unknown>> = {
      "app.interrupt": () =>
        interrupt(app) ||
        (isEmpty && isSecond("app.interrupt") && command(settings.doubleEscapeAction)()),
      "app.clear"() {
        if (!isEmpty) composer.editor.setText("");
        else if (interrupt(app)) return;
        else if (isSecond("app.clear")) app.quit(0);
        else app.flash(`${keyText("app.clear")} again to quit`, TWICE_WITHIN_MS["app.clear"]);
      },
      "app.exit": isEmpty ? () => app.quit(0) : undefined,
      "app.suspend": () => suspend(display),
      "app.message.followUp"() {
        const text = composer.draft.trim();
        composer.editor.setText("");
        return composer.submit(text, "followUp");
      },
      "app.message.dequeue": () => composer.takeQueueBack(),
      "app.tools.expand": () => display.openViewer(),
      "tui.altScreen.search": () => display.openViewer().startSearch(),
      "app.history.search": () => searchHistory(app),
      "app.model.cycleForward": () => cycleModel(app, "forward"),
      "app.model.cycleBackward": () => cycleModel(app, "backward"),
      "app.thinking.cycle": async () =>
        (await app.operate("cycle_thinking_level", {})) || app.flash("This model does not think."),
      "app.thinking.toggle"() {
        app.flash(`Thinking is ${settings.hideThinkingBlock ? "shown" : "hidden"} from here on.`);
        return app.changeSetting("hideThinkingBlock", !settings.hideThinkingBlock);
      },
      "app.editor.external": async () =>
        composer.editor.setText(
          await editElsewhere(display, composer.draft, settings.externalEditor),
        ),
      "app.clipboard.pasteImage": async () =>
        composer.paste(await (await import("../../../terminal/clipboard.ts")).readClipboard()),
      "app.message.copy": command("copy"),
      "app.model.select": command("model"),
      "app.session.new": command("new"),
      "app.session.tree": command("tree"),
      "app.session.fork": command("fork"),
      "app.session.resume": command("resume"),
    };
    const action = keybindings.lookUp(data, actions) ?? shortcutOf(runnerOf(session), data);
    if (action) void app.attempt(action);
    return action !== undefined;
  };
}

function shortcutOf(
  { extensions, link, context }: ReturnType<typeof runnerOf>,
  data: string,
): (() => unknown) | undefined {
  for (const extension of extensions) {
    for (const [key, { handler }] of extension.shortcuts)
      if (matchesKey(data, key)) return () => link.guard(extension, key, () => handler(context));
  }
  return undefined;
}
