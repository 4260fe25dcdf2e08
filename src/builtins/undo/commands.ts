import * as Type from "typebox/type";
import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ExtensionCommandContext, ExtensionContext } from "../../extensions/context.ts";
import { errorText } from "../../support/errors.ts";
import { inert } from "../../support/text.ts";
import { describeRestoration, isComplete } from "./report.ts";
import type { Services } from "./services.ts";

type Load = (ctx: ExtensionContext) => Promise<Services>;

const Force = Type.Optional(Type.Boolean());
const Text = Type.String({ minLength: 1 });
const Span = Type.Optional(Type.Enum(["prompt", "branch"]));

const JOURNEYS = [
  {
    name: "undo",
    done: "Undone.",
    description: "Take back the last prompt, and the changes to files",
  },
  { name: "redo", done: "Redone.", description: "Bring back what /undo took" },
] as const;

export function registerOperations(pi: ExtensionAPI, load: Load): void {
  const onConflict = (force: boolean | undefined) => (force ? "overwrite" : "keep");

  for (const { name } of JOURNEYS) {
    pi.registerOperation(name, {
      input: Type.Object({ force: Force }),
      when: "idle",
      run: async ({ force }, ctx) => (await load(ctx)).travel[name](ctx, onConflict(force)),
    });
  }
  pi.registerOperation("get_diff", {
    input: Type.Object({ span: Span, path: Type.Optional(Text) }),
    run: async ({ span = "branch", path }, ctx) => (await load(ctx)).review.changes(span, path),
  });
  pi.registerOperation("revert_file", {
    input: Type.Object({ path: Text, span: Span, force: Force }),
    when: "idle",
    run: async ({ path, span = "branch", force }, ctx) =>
      (await load(ctx)).review.revert(span, path, onConflict(force)),
  });
  pi.registerOperation("get_kept", {
    input: Type.Object({}),
    run: async (_, ctx) => ({ batches: (await load(ctx)).recovery.list() }),
  });
  pi.registerOperation("recover", {
    input: Type.Object({ batch: Type.Optional(Text), path: Type.Optional(Text) }),
    when: "idle",
    run: async ({ batch, path }, ctx) => (await load(ctx)).recovery.recover({ id: batch, path }),
  });
}

export function registerCommands(pi: ExtensionAPI, load: Load): void {
  for (const { name, done, description } of JOURNEYS) {
    pi.registerCommand(name, {
      description,
      handler: whenIdle(name, async (_, ctx) => {
        const result = await (await load(ctx)).travel[name](ctx, "ask");
        if (result.cancelled) return;

        ctx.ui.setEditorText(result.text ?? "", { givesWay: true });
        ctx.ui.notify(
          `${done} ${describeRestoration(result)}`,
          isComplete(result) ? "info" : "warning",
        );
      }),
    });
  }

  pi.registerCommand("diff", {
    description: "Review what the agent has changed",
    argumentHint: "[path]",
    handler: warnOfFailure(async (typed, ctx) => {
      const { browseChanges } = await import("./dialogs.ts");
      await browseChanges((await load(ctx)).review, typed, ctx);
    }),
  });
  pi.registerCommand("recover", {
    description: "Bring back a file that undo removed or overwrote",
    argumentHint: "[path]",
    handler: whenIdle("recover", async (typed, ctx) => {
      const { browseKept } = await import("./dialogs.ts");
      await browseKept((await load(ctx)).recovery, typed, ctx);
    }),
  });
}

type Handler = (typed: string, ctx: ExtensionCommandContext) => Promise<void>;

function warnOfFailure(handler: Handler): Handler {
  return (typed, ctx) =>
    handler(typed, ctx).catch((error) => ctx.ui.notify(inert(errorText(error)), "warning"));
}

function whenIdle(name: string, handler: Handler): Handler {
  return warnOfFailure(async (typed, ctx) => {
    if (!ctx.isIdle()) throw new Error(`The agent is working. Stop it first, then /${name}.`);
    await handler(typed, ctx);
  });
}
