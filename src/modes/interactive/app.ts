import { existsSync } from "node:fs";
import path from "node:path";
import { type DataOf, type InputOf, type OperationName, operate } from "../../commands/table.ts";
import { muted } from "../../components/theme.ts";
import { replay } from "../../components/transcript/reducer.ts";
import type { ResolvedSettings } from "../../config/settings.ts";
import { runnerOf } from "../../extensions/runner.ts";
import type { Component, ExtensionUIContext } from "../../extensions/ui-types.ts";
import type { AgentSessionEvent } from "../../protocol/events.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import type { AgentSessionRuntime } from "../../session/host.ts";
import type { SessionPlace } from "../../session/log/open.ts";
import { errorText } from "../../support/errors.ts";
import { keybindings } from "../../terminal/keybindings.ts";
import { oneLine } from "../../terminal/text.ts";
import { onTermination } from "../signals.ts";
import { createExtensionUi } from "./extensions/extension-ui.ts";
import { extensionPainter } from "./extensions/renderers.tsx";
import type { InteractiveModeOptions } from "./index.ts";
import { Composer } from "./input/composer.ts";
import { appKeys } from "./input/keys.ts";
import { openingSteps, resumeHint } from "./opening.ts";
import { dividerRows, welcomeRows } from "./screen/banner.ts";
import { watchBranch } from "./screen/branch.ts";
import { Display } from "./screen/display.ts";
import { Dock } from "./screen/dock.tsx";
import { catchPrints, hostedRows } from "./screen/hosting.ts";
import { Questions } from "./screen/questions.ts";
import { Themes } from "./screen/themes.ts";
import { Working } from "./screen/working.tsx";

const LONG_RUN_MS = 15_000;
/** How many screens of a conversation are printed when it is opened, and after a move within it. */
const SCREENS = { opened: 2, moved: 0.3 };

/** The terminal front end: connects a host's sessions to the display, and the display's keys to operations. */
export class App {
  readonly display: Display;
  readonly questions: Questions;
  readonly working: Working;
  readonly dock: Dock;
  readonly themes: Themes;
  readonly composer: Composer;
  readonly dialogs: ExtensionUIContext;
  /** An extension's, in place of the welcome. */
  header: Component | undefined;
  quit: (exitCode: number) => void = () => {};
  private host!: AgentSessionRuntime;
  private hasBegun = false;
  private flashing: NodeJS.Timeout | undefined;
  private stopWatching = (): void => {};
  private readonly resetExtensionUi: () => void;
  private readonly releasePrints: () => void;
  private runStartedAt: number | undefined;

  constructor(
    private readonly options: InteractiveModeOptions,
    { tuiMode }: Pick<ResolvedSettings, "tuiMode">,
  ) {
    this.display = new Display((options.tuiMode ?? tuiMode) === "fullscreen");
    this.questions = new Questions(this.display);
    this.working = new Working(this.display);
    this.dock = new Dock(this.working);
    this.themes = new Themes(this.display);
    this.composer = new Composer(this, appKeys(this));
    ({ ui: this.dialogs, reset: this.resetExtensionUi } = createExtensionUi(this));
    this.releasePrints = catchPrints(() => this.display.terminal.isActive, this.dialogs.notify);
    this.questions.onAsk = () => this.callUser("pink has a question");
    this.display.start();
  }

  get session(): AgentSession {
    return this.host.session;
  }

  get settings(): ResolvedSettings {
    return this.session.settingsManager.current;
  }

  get isShellRunning(): boolean {
    return this.display.transcript.open.at(-1)?.kind === "shell";
  }

  /** Resolves to the exit code once the user quits. */
  async run(host: AgentSessionRuntime, prompts: InteractiveModeOptions): Promise<number> {
    const { display, dock, composer } = this;
    const ended = new Promise<number>((resolve) => {
      this.quit = resolve;
    });
    const stopListening = onTermination(this.quit);
    process.stdin.once("end", () => this.quit(0));
    this.host = host;
    if ((this.options.useTheme ?? this.settings.theme).includes("/"))
      await this.themes.senseBackground();
    const started = host.attach((session) => this.bind(session));
    display.attach({
      rows: (width, panel) => dock.rows(this.session, composer.editor, panel, width),
      handleInput: (data) => composer.handleInput(data),
    });
    void this.attempt(() => started.then(() => openingSteps(this, prompts)));
    const exitCode = await ended;
    this.questions.dismissAll();
    this.working.task?.controller.abort();
    await host.dispose();
    this.resetExtensionUi();
    const { sessionFile } = this.session;
    display.stop(!display.isFullscreen || this.settings.fullscreenExitOutput === "transcript");
    if (sessionFile && existsSync(sessionFile))
      display.terminal.write(`\n${muted(resumeHint(this.session))}\n`);
    stopListening();
    return exitCode;
  }

  /** Gives the terminal back. It may be called more than once. */
  close(): void {
    this.display.stop(true);
    this.stopWatching();
    this.releasePrints();
  }

  async pickSession(place: SessionPlace): Promise<string | undefined> {
    return (await import("./pickers/resume.ts")).pickSession(this.questions, place);
  }

  operate<Name extends OperationName>(
    name: Name,
    input: InputOf<Name>,
    signal?: AbortSignal,
  ): Promise<DataOf<Name>> {
    return operate(this.host, name, input, { source: "interactive", signal });
  }

  /** Does what the user asked for. A failure becomes a line in the transcript. */
  async attempt(work: () => unknown): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.display.note(errorText(error), "error");
    }
    this.display.drawSoon();
  }

  /** Work that has the working line while it lasts, and that Esc stops. */
  async task<Result>(
    label: string,
    work: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    const controller = new AbortController();
    this.working.task = { label, controller };
    this.display.drawSoon();
    return work(controller.signal).finally(() => {
      this.working.task = undefined;
    });
  }

  /** A passing remark under the footer, which leaves nothing in the transcript. */
  flash(text: string, forMs = 3000): void {
    clearTimeout(this.flashing);
    this.dialogs.setStatus("flash", muted(oneLine(text)));
    this.flashing = setTimeout(() => this.dialogs.setStatus("flash", undefined), forMs).unref();
  }

  async changeSetting(key: string, value: unknown): Promise<void> {
    const saving = this.session.settingsManager.set(key, value);
    if (key === "theme") this.options.useTheme = undefined;
    this.applySettings();
    await saving;
  }

  private async bind(session: AgentSession): Promise<void> {
    const { dock, display, hasBegun } = this;
    this.hasBegun = true;
    const title =
      session.sessionManager.getContext().messages.length > 0
        ? (session.sessionName ?? "Another session")
        : "New session";
    const welcome = (width: number) =>
      this.header
        ? hostedRows(this.header, width)
        : welcomeRows(session, Boolean(this.options.verbose), width);
    this.showBranch(hasBegun ? (width) => dividerRows(title, width) : welcome, SCREENS.opened);
    this.configure();
    this.stopWatching();
    this.stopWatching = watchBranch(session.cwd, (branch) => {
      dock.branch = branch;
      display.drawSoon();
    });
    session.subscribe((event) => this.hear(event));
    const shutdownHandler = (): void => void session.waitForIdle().then(() => this.quit(0));
    await session.bindExtensions({ mode: "tui", uiContext: this.dialogs, shutdownHandler });
  }

  private showBranch(heading: (width: number) => readonly string[], screens: number): void {
    this.display.replace(
      [{ kind: "banner", rows: heading }, ...replay(this.session.sessionManager.getBranch())],
      screens,
    );
  }

  /** Takes up a session's resources, when it is new or was reloaded. */
  private configure(): void {
    const { session, display } = this;
    this.resetExtensionUi();
    for (const { message, type } of keybindings.load(
      path.join(session.agentDir, "keybindings.json"),
    ))
      display.note(message, type);
    this.themes.load(session.resourceLoader.getThemes().themes.map((source) => source.path));
    Object.assign(display.transcript.painter, {
      cwd: session.cwd,
      custom: extensionPainter(runnerOf(session).extensions, display),
    });
    this.applySettings();
    this.composer.reset();
    this.showTitle();
  }

  private applySettings(): void {
    const { display, settings } = this;
    const problem = this.themes.use(this.options.useTheme ?? settings.theme);
    if (problem) display.note(problem, "warning");
    display.transcript.painter.hidesThinking = settings.hideThinkingBlock;
    display.transcript.painter.forget();
    this.composer.editor.setAutocompleteMaxVisible?.(settings.autocompleteMaxVisible);
  }

  private showTitle(): void {
    this.dialogs.setTitle(
      ["pink", this.session.sessionName, path.basename(this.session.cwd)]
        .filter(Boolean)
        .join(" · "),
    );
  }

  private hear(event: AgentSessionEvent): void {
    this.display.transcript.take(event);
    this.working.hear(event);
    if (event.type === "branch_changed")
      this.showBranch(
        (width) => dividerRows("The conversation goes on from here", width),
        SCREENS.moved,
      );
    if (event.type === "resources_changed") this.configure();
    if (event.type === "session_info_changed") this.showTitle();
    if (event.type === "agent_settled" && !event.aborted)
      this.callUser(event.error ? "pink stopped on an error" : "pink has finished");
    if (event.type === "agent_start") this.runStartedAt ??= Date.now();
    if (event.type === "agent_settled") this.runStartedAt = undefined;
    this.display.drawSoon();
  }

  /** After a long run the user may be looking elsewhere. */
  private callUser(message: string): void {
    if (
      Date.now() - (this.runStartedAt ?? Date.now()) >= LONG_RUN_MS &&
      this.settings.notifyWhenDone
    )
      this.display.terminal.write(`\x1b]9;${message}\x07\x07`);
  }
}
