import type { SettingsManager } from "../config/settings.ts";
import { errorText } from "../support/errors.ts";
import { Scope } from "../support/scope.ts";
import type { Sandbox, SandboxOptions } from "../tools/sandbox/sandbox.ts";
import type { Events } from "./events.ts";
import type { FrontEnd } from "./front-end.ts";
import type { HookSlot } from "./hook-slot.ts";
import type { SessionTool, Toolbox } from "./toolbox.ts";

export const SANDBOX_FLAG = "sandbox";

const KEEP_INSIDE = "No";
const RUN_OUTSIDE = "Run it once outside the sandbox";
/** A run that was left alone goes on without an answer. */
const QUESTION_MS = 30_000;

interface ConfinementParts {
  cwd: string;
  agentDir: string;
  scope: Scope;
  settings: SettingsManager;
  hooks: HookSlot;
  events: Events;
  frontEnd: FrontEnd;
  toolbox: Toolbox;
}

interface Opened {
  /** The options that it was opened with, as text. */
  key: string;
  sandbox: Promise<Sandbox>;
  close(): void;
}

/** Keeps the model in a sandbox, when the session's settings or flags ask for one. */
export class Confinement {
  private opened: Opened | undefined;
  private isShown = false;

  constructor(
    private readonly parts: ConfinementParts,
    private readonly parentsSandbox?: () => Promise<Sandbox | undefined>,
  ) {}

  get isOn(): boolean {
    const flag = this.parts.hooks.extensions.unclaimedFlag?.(SANDBOX_FLAG);
    if (flag === undefined) return this.parts.settings.current.sandbox.enabled;
    return String(flag) !== "false";
  }

  /** `undefined` when it is off. Rejects when it is on and cannot start. */
  async sandbox(): Promise<Sandbox | undefined> {
    if (this.parentsSandbox) return this.parentsSandbox();

    const options = this.isOn ? this.options() : undefined;
    if (this.opened?.key !== JSON.stringify(options)) this.opened?.close();
    if (!options) return undefined;

    this.opened ??= this.open(options);
    const { sandbox: opening, close } = this.opened;
    const sandbox = await opening;
    if (!sandbox.hasEnded) return sandbox;

    close();
    throw new Error("The sandbox was ended from outside. The next call gets a new one.");
  }

  /** An extension's own shell tool runs its commands wherever it likes. */
  covers(tool: SessionTool): boolean {
    return this.isOn && tool.name === "bash" && this.parts.toolbox.isCore(tool);
  }

  /**
   * Throws if the sandbox forbids the reads or writes that a call declares. Otherwise gives a test
   * for the files that its results must leave out.
   */
  async check(tool: SessionTool, input: object): Promise<(file: string) => boolean> {
    const { toolbox, cwd } = this.parts;
    const sandbox = await this.sandbox();
    return sandbox?.check(toolbox.effectsOf(tool, input, cwd) ?? {}) ?? (() => false);
  }

  /** Only a person at the terminal is asked: a client that was left alone must not be held up. */
  async mayRunOutside(command: string, signal: AbortSignal | undefined): Promise<boolean> {
    const { frontEnd } = this.parts;
    if (frontEnd.bindings.mode !== "tui") return false;

    const title = "The sandbox seems to have stopped this command. Run it again outside?";
    const chosen = await frontEnd.questions.select(title, [KEEP_INSIDE, RUN_OUTSIDE], {
      preview: { kind: "command", text: command },
      timeout: QUESTION_MS,
      signal,
    });
    return chosen === RUN_OUTSIDE;
  }

  /** Tells the front end whether the sandbox is on, and of a shell tool that it does not cover. */
  announce(): void {
    const { frontEnd, toolbox, events } = this.parts;
    const { isOn } = this;
    if (isOn || this.isShown)
      frontEnd.dialogs.setStatus("sandbox", isOn ? this.status() : undefined);
    this.isShown = isOn;

    const bash = toolbox.find("bash");
    if (isOn && bash && !this.covers(bash)) {
      events.notice("warning", "An extension replaces bash, so commands run outside the sandbox.");
    }
  }

  private status(): string {
    const { network } = this.parts.settings.current.sandbox;
    if (network === true) return "sandbox: open network";
    return network === false || network.length === 0 ? "sandbox" : "sandbox: listed hosts";
  }

  private options(): SandboxOptions {
    const { cwd, agentDir, settings } = this.parts;
    const { shellPath, sandbox } = settings.current;
    return { cwd, agentDir, shellPath, writable: sandbox.writable, network: sandbox.network };
  }

  private open(options: SandboxOptions): Opened {
    const owner = new Scope();
    const close = this.parts.scope.add(() => {
      this.opened = undefined;
      owner.close();
    });

    const sandbox = import("../tools/sandbox/sandbox.ts")
      .then(({ Sandbox }) => Sandbox.open(options, owner))
      .catch((error: unknown) => {
        close();
        throw new Error(`The sandbox cannot start: ${errorText(error)}`);
      });
    return { key: JSON.stringify(options), sandbox, close };
  }
}
