import type { ResolvedSettings } from "../../config/settings.ts";
import { runnerOf } from "../../extensions/runner.ts";
import type { ExtensionUIContext } from "../../extensions/ui-types.ts";
import type { AgentSessionEvent } from "../../protocol/events.ts";
import { onTermination } from "../../runtime/signals.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import type { AgentSessionRuntime } from "../../session/host.ts";
import type { SessionPlace } from "../../session/log/open.ts";
import { leaveScreen } from "./closing.ts";
import { accountCommands, setUp } from "./commands/accounts.ts";
import { contextCommands } from "./commands/context.tsx";
import { copyCommands } from "./commands/copy.ts";
import { helpCommands } from "./commands/help.ts";
import { llamaCommands } from "./commands/llama.ts";
import { modelCommands } from "./commands/models.ts";
import { sessionCommands } from "./commands/sessions.ts";
import { settingsCommands } from "./commands/settings.ts";
import { CommandTable } from "./commands/table.ts";
import { toolCommands } from "./commands/tools.ts";
import { Connection } from "./connection.ts";
import { createExtensionUi, type ExtensionUi } from "./extensions/extension-ui.ts";
import { extensionPainter } from "./extensions/renderers.tsx";
import { markdownRewriter } from "./extensions/transformers.ts";
import { Composer } from "./input/composer.ts";
import { Interrupts } from "./input/interrupts.ts";
import { AppKeys } from "./input/keys.ts";
import { Sender } from "./input/sender.ts";
import { openingSteps } from "./opening.ts";
import type { InteractiveModeOptions } from "./options.ts";
import type { Switchboard } from "./pickers/resources.ts";
import { Preferences } from "./preferences.ts";
import { Alerts } from "./screen/alerts.ts";
import { watchBranch } from "./screen/branch.ts";
import { Conversation } from "./screen/conversation.ts";
import { Display } from "./screen/display.ts";
import { Dock } from "./screen/dock.tsx";
import { Feedback } from "./screen/feedback.ts";
import { catchPrints } from "./screen/hosting.ts";
import { permissionAnswerer } from "./screen/permission.tsx";
import { Questions } from "./screen/questions.ts";
import { Themes } from "./screen/themes.ts";
import { Working } from "./screen/working.tsx";

/**
 * The terminal front end. It makes the parts, gives each the others that it uses, and tells them
 * what the session does. No part knows this class.
 */
export class App {
  private readonly connection = new Connection();

  // What is shown.
  private readonly display: Display;
  private readonly conversation: Conversation;
  private readonly questions: Questions;
  private readonly working: Working;
  private readonly dock: Dock;
  private readonly themes: Themes;
  private readonly feedback: Feedback;
  private readonly alerts: Alerts;

  // What the user and the extensions act through.
  private readonly composer: Composer;
  private readonly preferences: Preferences;
  private readonly extensionUi: ExtensionUi;
  private readonly commands: CommandTable;
  private readonly sender: Sender;
  private readonly keys: AppKeys;

  private readonly backgroundSensed: Promise<void>;
  private readonly releasePrints: () => void;
  private stopWatchingBranch = (): void => {};
  private end: (exitCode: number) => void = () => {};

  constructor(options: InteractiveModeOptions, settings: Pick<ResolvedSettings, "tuiMode">) {
    const { connection } = this;
    const display = new Display((options.tuiMode ?? settings.tuiMode) === "fullscreen");
    this.display = display;
    this.conversation = new Conversation(display, Boolean(options.verbose));
    this.questions = new Questions(display);
    this.working = new Working(display);
    this.dock = new Dock(this.working);
    this.themes = new Themes(display);
    this.feedback = new Feedback(display, this.working, this.dock);
    this.alerts = new Alerts(display, () => connection.settings);
    this.questions.onAsk = () => this.alerts.callUser("pink has a question");
    display.pointer.onCopy = (text) => void this.feedback.attempt(() => display.copy(text));

    this.composer = this.makeComposer();
    const { composer, feedback, themes } = this;
    this.preferences = new Preferences({ connection, display, themes, composer }, options.useTheme);
    this.extensionUi = this.makeExtensionUi();
    const commands = this.makeCommands();
    this.commands = commands;
    this.sender = new Sender({ connection, display, feedback, composer, commands });
    this.keys = this.makeKeys();

    this.releasePrints = catchPrints(() => display.terminal.isActive, this.dialogs.notify);
    display.start();
    this.backgroundSensed = themes.senseBackground();
  }

  /** These work before there is a session, as does `pickSession`. */
  get dialogs(): ExtensionUIContext {
    return this.extensionUi.ui;
  }

  async pickSession(place: SessionPlace): Promise<string | undefined> {
    const { pickSession } = await import("./pickers/resume.ts");
    return pickSession(this.questions, place);
  }

  async editSwitches(board: Switchboard): Promise<void> {
    const { editSwitches } = await import("./pickers/resources.ts");
    await editSwitches(this.questions, board);
  }

  /** Resolves to the exit code once the user quits. */
  async run(host: AgentSessionRuntime, prompts: InteractiveModeOptions): Promise<number> {
    const ended = new Promise<number>((resolve) => {
      this.end = resolve;
    });
    const stopListening = onTermination(this.end);
    process.stdin.once("end", this.quit);

    this.connection.open(host);
    const isThemePair = this.preferences.theme.includes("/");
    // A terminal answers in order, so by then kitty has told its version too.
    if (isThemePair || process.env.TERM === "xterm-kitty") await this.backgroundSensed;
    this.start(prompts);

    const exitCode = await ended;
    await this.shutDown();
    stopListening();
    return exitCode;
  }

  /** Gives the terminal back. It may be called more than once. */
  async close(): Promise<void> {
    // After an early error the terminal's answers are still due, and the shell would get them.
    await this.backgroundSensed;
    this.display.stop(true);
    this.stopWatchingBranch();
    this.releasePrints();
  }

  private readonly quit = (): void => this.end(0);

  private makeComposer(): Composer {
    return new Composer(this.connection, this.display.tui, {
      onSubmit: (text) => void this.sender.submit(text, "steer"),
      onAppKey: (data) => this.keys.handle(data),
      commandOffers: () => this.commands.offers(),
    });
  }

  private makeExtensionUi(): ExtensionUi {
    const { connection, display, conversation, questions, working, dock, themes, composer } = this;
    return createExtensionUi({
      connection,
      display,
      conversation,
      questions,
      working,
      dock,
      themes,
      composer,
    });
  }

  /** In the order that /help lists them. */
  private makeCommands(): CommandTable {
    const { connection, display, questions, feedback, themes, composer, preferences } = this;
    const { dialogs } = this;
    return new CommandTable(connection, {
      ...helpCommands({ connection, display, commandOffers: () => this.commands.offers() }),
      ...modelCommands({ connection, display, questions, preferences }),
      ...sessionCommands({ connection, display, questions, feedback, composer }),
      ...copyCommands({ connection, display, questions, feedback }),
      ...contextCommands({ connection, display }),
      ...accountCommands({ connection, display, questions, feedback }),
      ...llamaCommands({ connection, display, questions, feedback }),
      ...settingsCommands({ connection, display, questions, dialogs, themes, preferences }),
      ...toolCommands({ connection, display, questions, preferences }),
      quit: { description: "Quit", run: this.quit },
      exit: { description: "The same as /quit", givesWay: true, run: this.quit },
    });
  }

  private makeKeys(): AppKeys {
    const { connection, display, questions, feedback, composer, preferences } = this;
    const { commands, sender, quit } = this;
    return new AppKeys({
      connection,
      display,
      questions,
      feedback,
      composer,
      preferences,
      commands,
      sender,
      interrupts: new Interrupts({ connection, display, feedback, composer, commands, quit }),
    });
  }

  private start(prompts: InteractiveModeOptions): void {
    const { connection, display, questions, dock, feedback, composer, sender } = this;
    const stopRun = (): void => {
      composer.takeQueueBack();
      void connection.operate("abort", {});
    };
    const ready = connection.follow({
      answerers: { permission: permissionAnswerer({ display, questions, stopRun }) },
      dialogs: this.dialogs,
      takeUp: (session) => this.takeUp(session),
      hear: (event) => this.hear(event),
      quit: () => void connection.session.waitForIdle().then(this.quit),
    });

    display.attach({
      editor: () => this.composer.editor,
      rows: (width, panel) => dock.rows(connection.session, composer.editor, panel, width),
      handleInput: (data) => composer.handleInput(data),
    });

    const guide = (): Promise<void> => setUp({ connection, display, questions, feedback });
    void feedback.attempt(async () => {
      await ready;
      await openingSteps({ connection, sender, setUp: guide }, prompts);
    });
  }

  private async shutDown(): Promise<void> {
    this.questions.dismissAll();
    this.feedback.stopTask();
    await this.connection.close();
    this.extensionUi.reset();
    leaveScreen(this.display, this.connection.session);
  }

  private takeUp(session: AgentSession): void {
    this.conversation.showOpened(session);
    this.takeUpResources(session);

    this.stopWatchingBranch();
    this.stopWatchingBranch = watchBranch(session.cwd, (branch) => {
      this.dock.branch = branch;
      this.display.drawSoon();
    });
  }

  /** For a session that is new or was reloaded. */
  private takeUpResources(session: AgentSession): void {
    const { painter } = this.display.transcript;
    this.extensionUi.reset();
    painter.cwd = session.cwd;
    painter.custom = extensionPainter(runnerOf(session).extensions, this.display);
    painter.rewrite = markdownRewriter(runnerOf(session).extensions);
    this.preferences.load();
    this.composer.reset();
    this.conversation.showTitle(session);
  }

  private hear(event: AgentSessionEvent): void {
    const { session } = this.connection;
    this.display.transcript.take(event);
    this.working.hear(event);
    this.alerts.hear(event);

    if (event.type === "branch_changed") this.conversation.showMoved(session);
    if (event.type === "resources_changed") this.takeUpResources(session);
    if (event.type === "session_info_changed") this.conversation.showTitle(session);
    this.display.drawSoon();
  }
}
