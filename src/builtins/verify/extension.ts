import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ExtensionContext } from "../../extensions/context.ts";
import { errorText } from "../../support/errors.ts";
import { inert } from "../../support/text.ts";
import { blocked, callOf } from "../permissions/gate.ts";
import { isPlanning } from "../plan/state.ts";
import type { CheckedRun } from "./checked-run.ts";
import { asksAnything, CHOSEN_COMMAND, demandsOf, OFF, registerFlags } from "./demands.ts";
import { REPORT_TYPE, renderReport } from "./report.ts";

const LONGEST_STATUS = 30;

/** `--verify`, `--protect` and `--output-schema`. The rest loads only for a run that has one. */
export function verify(pi: ExtensionAPI): void {
  let run: CheckedRun | undefined;
  /** Each is said once in a session, and not at every prompt. */
  const warnings = new Set<string>();

  async function currentRun(ctx: ExtensionContext): Promise<CheckedRun | undefined> {
    if (run || !asksAnything(demandsOf(pi))) return run;

    const { CheckedRun } = await import("./checked-run.ts");
    run = await CheckedRun.begin(pi, ctx, (warning) => {
      if (!warnings.has(warning)) ctx.ui.notify(inert(warning), "warning");
      warnings.add(warning);
    });
    return run;
  }

  registerFlags(pi);
  pi.registerMessageRenderer(REPORT_TYPE, renderReport);
  pi.on("session_start", (_, ctx) => {
    registerCommand(pi);
    if (demandsOf(pi).command) showStatus(pi, ctx);
  });

  pi.on("before_agent_start", ({ systemPromptOptions }, ctx) =>
    failingClosed(async () => {
      const briefing = (await currentRun(ctx))?.briefing();
      if (briefing) systemPromptOptions.sections.checks = briefing;
      return undefined;
    }),
  );

  pi.on("sub_agent_start", ({ systemPromptOptions, cwd }) =>
    failingClosed(async () => {
      if (cwd) run?.protectCopy(cwd);
      if (run) systemPromptOptions.sections.checks = run.protectionBriefing();
      return undefined;
    }),
  );
  pi.on("sub_agent_settled", ({ agent, cwd }, ctx) => {
    const restored = cwd && run?.putBackCopy(cwd);
    if (restored) ctx.ui.notify(inert(`${agent}: ${restored}`), "warning");
  });

  pi.on("tool_gate", (event, ctx) => {
    const file = run?.protectedAmong(event.effects?.writes ?? [], event.cwd);
    if (!file) return undefined;

    const reason = blocked(callOf(event, ctx), `${file} is protected (--protect)`, ctx);
    return { block: true, reason: `${reason} Leave it as it is, and change other files.` };
  });

  pi.on("agent_before_settle", (event, ctx) =>
    failingClosed(async () => {
      // A run that goes on is checked when it next stops.
      if (event.continue || isPlanning(ctx)) return undefined;

      const verdict = await (await currentRun(ctx))?.judge();
      return verdict && { ...verdict, entries: [...event.entries, ...verdict.entries] };
    }),
  );

  pi.on("agent_settled", async (event, ctx) => {
    const ended = run;
    run = undefined;
    if (!ended) return;

    if (ended.wantsJson && !isPlanning(ctx)) {
      event.answer = event.error || event.aborted ? "" : ended.json;
    }
    await ended.end();
  });
}

/** A handler that throws is only reported, and the run would pass unchecked. */
function failingClosed<Result>(work: () => Promise<Result>): Promise<Result | { stop: string }> {
  return work().catch((error: unknown) => ({ stop: errorText(error) }));
}

function showStatus(pi: ExtensionAPI, { ui }: ExtensionContext): void {
  const command = demandsOf(pi).command?.replace(/\s+/g, " ");
  const isLong = command !== undefined && command.length > LONGEST_STATUS;
  const shown = isLong ? `${command.slice(0, LONGEST_STATUS).toWellFormed()}…` : command;
  ui.setStatus("verify", shown && `check: ${inert(shown)}`);
}

/** Left until the session starts, so that an extension's or a template's `/verify` wins. */
function registerCommand(pi: ExtensionAPI): void {
  if (pi.getCommands().some(({ name }) => name === "verify")) return;

  pi.registerCommand("verify", {
    description: "Set the command that must pass before a run ends",
    argumentHint: `[command | ${OFF}]`,
    handler(args, ctx) {
      const typed = args.trim().replace(/^(["'])([^"']*)\1$/, "$2");
      if (typed) pi.setFlag(CHOSEN_COMMAND, typed);
      showStatus(pi, ctx);

      const { command } = demandsOf(pi);
      if (!command) return ctx.ui.notify("Runs are not checked. Set a check: /verify npm test");
      ctx.ui.notify(`Each run ends with the check: ${inert(command)} · /verify ${OFF} removes it`);
    },
  });
}
