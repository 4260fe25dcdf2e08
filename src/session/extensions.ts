import { createBuiltinTools } from "../tools/builtin.ts";
import type { SessionExtensions } from "./bindings.ts";
import type { HookEvent } from "./hooks.ts";
import type { Parts } from "./parts.ts";
import type { SessionTool } from "./toolbox.ts";

type ExtensionParts = Parts<
  | "cwd"
  | "settings"
  | "models"
  | "resources"
  | "state"
  | "hooks"
  | "events"
  | "frontEnd"
  | "choice"
  | "toolbox"
  | "jobs"
  | "confinement"
>;

/** How a session comes by its own instances of the extensions. */
interface Supply {
  customTools: SessionTool[];
  startEvent: HookEvent<"session_start">;
  connect(): SessionExtensions;
  /** Reads the resources again, so that `connect` gives new instances. */
  renew(): Promise<void>;
}

/** Starts, reloads and stops this session's instances of the extensions. */
export class Extensions {
  private starting: Promise<void> | undefined;
  /** The present instances have heard `session_start`, and not yet `session_shutdown`. */
  private areRunning = false;

  constructor(
    private readonly parts: ExtensionParts,
    private readonly supply: Supply,
  ) {}

  get hasStarted(): boolean {
    return this.starting !== undefined;
  }

  /** Fills the toolbox, and connects the instances that have been loaded. */
  connect(): void {
    const { cwd, settings, models, resources, events, hooks, toolbox, jobs } = this.parts;
    const editor = () => this.parts.frontEnd.bindings.files;
    const shared = { seen: toolbox.seen, shell: jobs.toolOptions(), editor };
    toolbox.equip(createBuiltinTools(cwd, settings.current, shared), this.supply.customTools);

    events.report(settings.diagnostics);
    events.report(models.diagnostics);
    events.report(resources.getDiagnostics?.() ?? []);
    hooks.fill(this.supply.connect());
  }

  /** Only the first call does anything. */
  start(): Promise<void> {
    this.starting ??= this.announceStart(this.supply.startEvent);
    return this.starting;
  }

  reload(): Promise<void> {
    const { state, choice } = this.parts;
    return state.occupyWhenIdle("reloading", () => choice.follow(() => this.replaceInstances()));
  }

  async stop(event: HookEvent<"session_shutdown">): Promise<void> {
    if (!this.areRunning) return;
    this.areRunning = false;
    await this.parts.hooks.notify(event);
  }

  private async replaceInstances(): Promise<void> {
    const { settings, models, state, hooks, events } = this.parts;
    await this.stop({ type: "session_shutdown", reason: "reload" });
    hooks.extensions.disconnect();

    await settings.reload();
    models.reload();
    await this.supply.renew();
    this.connect();
    if (state.isClosed) return hooks.extensions.disconnect();

    events.emit({ type: "resources_changed" });
    this.starting = this.announceStart({ type: "session_start", reason: "reload" });
    await this.starting;
  }

  private async announceStart(event: HookEvent<"session_start">): Promise<void> {
    this.areRunning = true;
    // Handlers run a tick later, so that they find `starting` set.
    await Promise.resolve();
    this.parts.jobs.background.showCount();
    await this.parts.hooks.notify(event);
    this.parts.confinement.announce();
    await this.discoverResources(event.reason === "reload" ? "reload" : "startup");
  }

  private async discoverResources(reason: "startup" | "reload"): Promise<void> {
    const { cwd, hooks, resources, events } = this.parts;
    const diagnostics = () => resources.getDiagnostics?.() ?? [];

    for await (const paths of hooks.results({ type: "resources_discover", cwd, reason })) {
      const known = new Set(diagnostics().map(({ message }) => message));
      await resources.extendResources(paths);
      events.report(diagnostics().filter(({ message }) => !known.has(message)));
    }
  }
}
