import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ExtensionContext } from "../../extensions/context.ts";
import type { HookEvent } from "../../session/hooks.ts";
import { inert, plural } from "../../support/text.ts";
import { registerCommands, registerOperations } from "./commands.ts";
import { busyPromptKeys, lastPromptKey } from "./prompts.ts";
import { some } from "./report.ts";
import type { Services } from "./services.ts";
import type { Work } from "./watch/recorder.ts";
import type { Workspace } from "./workspace.ts";

/** Nothing is loaded until a tool could change a file, or the user asks. */
export function undo(pi: ExtensionAPI): void {
  let workspace: Promise<Workspace> | undefined;
  let services: Promise<Services> | undefined;
  /** The prompts of the present run that have used such a tool. */
  const promptsOfRun = new Set<string>();

  function loadWorkspace(ctx: ExtensionContext): Promise<Workspace> {
    workspace ??= openWorkspace(pi, ctx);
    return workspace;
  }

  function loadServices(ctx: ExtensionContext): Promise<Services> {
    services ??= Promise.all([import("./services.ts"), loadWorkspace(ctx)]).then(
      ([{ Services }, opened]) => new Services(pi, ctx, opened),
    );
    return services;
  }

  pi.on("tool_run", async (event, ctx) => {
    if (event.isReadOnly || !pi.getSettings().undo.enabled) return undefined;
    const key = lastPromptKey(ctx.sessionManager);
    if (!key) return undefined;

    promptsOfRun.add(key);
    const { recorder } = await loadWorkspace(ctx);
    return { after: await recorder.begin(key, workOf(event, ctx), event.signal) };
  });

  pi.on("agent_settled", (_, ctx) => {
    const keys = [...promptsOfRun];
    promptsOfRun.clear();
    if (keys.length === 0 || ctx.mode !== "tui") return;

    // Not awaited: after an abort, the last command's changes may still be being looked for.
    void loadServices(ctx)
      .then(({ review }) => review.namesChangedBy(keys))
      .then(
        (names) => tellOfChanges(names, ctx),
        () => {},
      );
  });

  pi.on("session_before_tree", async ({ preparation }, ctx) => {
    if (!services && !ctx.hasUI) return undefined;
    return (await loadServices(ctx)).travel.beforeMove(preparation);
  });
  pi.on("session_tree", async () => (await services)?.travel.finishMove());

  pi.on("session_shutdown", async () => {
    const opened = await workspace;
    await opened?.recorder.catchUp();
  });

  registerOperations(pi, loadServices);
  registerCommands(pi, loadServices);
}

function workOf({ effects, cwd: ownCwd }: HookEvent<"tool_run">, ctx: ExtensionContext): Work {
  const cwd = effects?.runsIn ?? ownCwd ?? ctx.cwd;
  if (effects?.runs !== undefined) return { command: effects.runs, cwd, ignored: ownCwd };
  return { writes: effects?.writes?.length ? effects.writes : undefined, cwd };
}

function tellOfChanges(names: string[], { ui }: ExtensionContext): void {
  if (names.length === 0) return;
  ui.notify(`Changed ${plural(names.length, "file")}: ${some(names)} · /diff · /undo`);
}

async function openWorkspace(pi: ExtensionAPI, ctx: ExtensionContext): Promise<Workspace> {
  const { Workspace } = await import("./workspace.ts");
  const { cwd, agentDir, sessionManager: log } = ctx;

  function ours(): string[] {
    const sessionDir = log.getCustomSessionDir();
    const paths = [log.getSessionFile(), sessionDir === cwd ? undefined : sessionDir];
    return paths.filter((one) => one !== undefined);
  }

  return new Workspace({
    cwd,
    agentDir,
    ours,
    session: log.getSessionId(),
    limits: pi.getSettings().undo,
    busyPrompts: () => busyPromptKeys(log.getBranch()),
    hadJobSince: ctx.hadJobSince,
    warn: (message) => ctx.ui.notify(inert(message), "warning"),
  });
}
