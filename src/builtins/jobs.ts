import type { ExtensionAPI } from "../extensions/api.ts";
import type { ExtensionContext } from "../extensions/context.ts";
import type { Job } from "../protocol/jobs.ts";
import { inert } from "../support/text.ts";

const SHOWN_LINES = 15;
/** So that a job takes one row of 80 columns. */
const LISTED_COMMAND_LENGTH = 48;
const STOP = "Stop it";

/** `/jobs` lists, shows and stops the model's background jobs. */
export function jobs(pi: ExtensionAPI): void {
  pi.registerCommand("jobs", {
    description: "List, show or stop background jobs",
    argumentHint: "[id | stop id | stop all]",
    async handler(args, ctx) {
      const all = ctx.getJobs();
      if (all.length === 0) return ctx.ui.notify("There are no background jobs.");
      if (!args.trim()) return ctx.hasUI ? browse(all, ctx) : ctx.ui.notify(listOf(all));

      const [, verb, target] = /^(stop|kill)?\s*[#%]?(\S*)$/i.exec(args.trim()) ?? [];
      const meansAll = target === "all" || (!target && all.filter(isRunning).length <= 1);
      if (verb && meansAll) return stop(all, ctx);

      const job = all.find(({ id }) => String(id) === target);
      if (!job) return ctx.ui.notify(`Use /jobs ID or /jobs stop ID.\n${listOf(all)}`, "error");
      if (verb) return stop([job], ctx);
      ctx.ui.notify(`${lineFor(job)}\n${detailsOf(job, ctx)}`);
    },
  });
}

async function browse(all: Job[], ctx: ExtensionContext): Promise<void> {
  const byLine = new Map(all.toReversed().map((job) => [lineFor(job), job]));
  const job = byLine.get((await ctx.ui.select("Background jobs", [...byLine.keys()])) ?? "");
  if (!job) return;

  const options = isRunning(job) ? ["Leave it running", STOP] : ["Close"];
  const preview = { kind: "text" as const, text: detailsOf(job, ctx) };
  const chosen = await ctx.ui.select(`Job ${lineFor(job)}`, options, { preview });
  if (chosen === STOP) await stop([job], ctx);
}

/** Each job reports its own end. */
async function stop(chosen: Job[], ctx: ExtensionContext): Promise<void> {
  const running = chosen.filter(isRunning);
  if (running.length === 0) ctx.ui.notify("Nothing to stop: it has ended already.");
  await Promise.all(running.map(({ id }) => ctx.stopJob(id)));
}

function isRunning({ endedAt }: Job): boolean {
  return endedAt === undefined;
}

function listOf(all: Job[]): string {
  return all.map(lineFor).join("\n");
}

function lineFor(job: Job): string {
  const command = inert(job.command.replace(/\s+/g, " "));
  const ending = command.length > LISTED_COMMAND_LENGTH ? "…" : "";
  const start = command.slice(0, LISTED_COMMAND_LENGTH).toWellFormed();
  return `${job.id} · ${stateOf(job)} · ${start}${ending}`;
}

function stateOf({ startedAt, endedAt, exitCode }: Job): string {
  if (endedAt !== undefined) return exitCode === undefined ? "stopped" : `exit ${exitCode}`;

  const seconds = Math.round((Date.now() - startedAt) / 1000);
  return seconds < 120 ? `running ${seconds} s` : `running ${Math.round(seconds / 60)} min`;
}

function detailsOf({ id }: Job, ctx: ExtensionContext): string {
  const { output, pid, logPath = "no log" } = ctx.getJob(id);
  const lastLines = output.split("\n").slice(-SHOWN_LINES).join("\n") || "(no output)";
  return inert(`pid ${pid} · ${logPath}\n${lastLines}`);
}
