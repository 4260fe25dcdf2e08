import * as Type from "typebox/type";
import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ExtensionContext } from "../../extensions/context.ts";
import { errorText } from "../../support/errors.ts";
import { inert, plural } from "../../support/text.ts";
import type { Restoration, Travel } from "./travel.ts";

const Consent = Type.Object({ force: Type.Optional(Type.Boolean()) });
const TREE_CHOICES = ["Conversation and files", "Conversation only", "Files only"];

function summary({ restored, conflicts }: Restoration): string {
  const some = (names: string[]): string =>
    `${inert(names.slice(0, 8).join(", "))}${names.length > 8 ? ", …" : ""}`;
  const done =
    restored.length > 0
      ? `Changed ${plural(restored.length, "file")} back: ${some(restored)}.`
      : "No files were changed.";
  return conflicts.length > 0 ? `${done} Left alone, as changed since: ${some(conflicts)}.` : done;
}

export function undo(pi: ExtensionAPI): void {
  let loading: Promise<Travel> | undefined;
  let marking: Promise<void> = Promise.resolve();
  let isOff = false;
  let isOpen = false;
  let afterMove: (() => Promise<Restoration>) | undefined;

  function travel(ctx: ExtensionContext): Promise<Travel> {
    loading ??= import("./travel.ts").then(({ Travel }) => new Travel(pi, ctx));
    return loading;
  }

  /** Never rejects: trouble with snapshots must not stop the agent. */
  function mark(ctx: ExtensionContext, isStart: boolean): Promise<void> {
    if (!isStart && !isOpen) return marking;
    isOpen = isStart;
    marking = marking
      .then(async () => {
        const own = await travel(ctx);
        if (!isOff) await own.checkpoints.mark(isStart ? own.lastPrompt() : undefined);
      })
      .catch((error: unknown) => {
        isOff = true;
        ctx.ui.notify(
          `Undo will not restore files in this session: ${inert(errorText(error))}.`,
          "warning",
        );
      });
    return marking;
  }

  /** The session counts as idle before a run's closing snapshot has been taken, so that is waited for. */
  async function upToDate(ctx: ExtensionContext): Promise<Travel> {
    if (ctx.isIdle()) await mark(ctx, false);
    return travel(ctx);
  }

  pi.on("tool_gate", async ({ isReadOnly }, ctx) => {
    if (!isReadOnly && pi.getSettings().undo.enabled) await mark(ctx, true);
  });
  pi.on("agent_settled", (_, ctx) => mark(ctx, false));

  pi.on("session_before_tree", async ({ preparation }, ctx) => {
    afterMove = undefined;
    const own = ctx.hasUI ? await travel(ctx) : undefined;
    const moves = own && !own.isMoving ? await own.planTo(preparation.newLeafId) : [];
    if (!own || moves.length === 0) return undefined;
    const preview = { kind: "text" as const, text: moves.map(({ name }) => name).join("\n") };
    const choice = await ctx.ui.select(
      `${plural(moves.length, "file")} differed at that point. What should go back?`,
      TREE_CHOICES,
      { preview },
    );
    if (choice === TREE_CHOICES[1]) return undefined;
    const restore = choice ? await own.prepare(moves, "ask") : undefined;
    if (choice === TREE_CHOICES[0]) afterMove = restore;
    else if (restore) ctx.ui.notify(summary(await restore()));
    return { cancel: !afterMove };
  });
  pi.on("session_tree", async (_, { ui }) => {
    if (afterMove) ui.notify(summary(await afterMove()));
    afterMove = undefined;
  });

  const descriptions = {
    undo: "Take back the last prompt, and the changes to files",
    redo: "Bring back what /undo took",
  };
  for (const name of ["undo", "redo"] as const) {
    pi.registerOperation(name, {
      input: Consent,
      when: "idle",
      run: async ({ force }, ctx) => (await upToDate(ctx))[name](ctx, force ? "overwrite" : "keep"),
    });
    pi.registerCommand(name, {
      description: descriptions[name],
      async handler(_, ctx) {
        if (!ctx.isIdle())
          return ctx.ui.notify(`The agent is working. Stop it first, then /${name}.`, "warning");
        const result = await (await upToDate(ctx))
          [name](ctx, "ask")
          .catch((error) => ctx.ui.notify(inert(errorText(error)), "warning"));
        if (!result || result.cancelled) return;
        ctx.ui.setEditorText(result.text ?? "");
        ctx.ui.notify(
          `${name === "undo" ? "Undone" : "Redone"}. ${summary(result)}`,
          result.conflicts.length > 0 ? "warning" : "info",
        );
      },
    });
  }

  pi.registerOperation("get_diff", {
    input: Type.Object({}),
    run: async (_, ctx) => (await upToDate(ctx)).diff(),
  });
  pi.registerCommand("diff", {
    description: "Show what the agent has changed",
    async handler(_, ctx) {
      const { files } = await (await upToDate(ctx)).diff();
      if (files.length === 0) ctx.ui.notify("The agent has changed no files.");
      for (const { path, status, diff } of files)
        ctx.ui.notify(inert(`${path} (${status})\n${diff}`), "info", "diff");
    },
  });
}
