// The slash commands' conversations with the user. They use plain dialogs, so they work over RPC too.
import type { ExtensionContext } from "../../extensions/context.ts";
import { inert, plural } from "../../support/text.ts";
import type { KeptBatch, Recovered, Recovery } from "./recovery.ts";
import { describeGaps, describeRestoration, some } from "./report.ts";
import type { ChangedFile, Changes, Review, Span } from "./review.ts";

const SPANS = { prompt: "the last prompt", branch: "the whole conversation" };
const FILE_CHOICES = { back: "Back to the list", revert: "Revert this file", done: "Done" };
const SHOW_ALL = "Show every diff";

/** Opens on the list of files. With a path, or with nobody to ask, it shows the diffs at once. */
export async function browseChanges(
  review: Review,
  typed: string,
  ctx: ExtensionContext,
): Promise<void> {
  const under = typed.trim() || undefined;
  let span: Span = "branch";
  let initial: string | undefined;

  for (;;) {
    const changes = await review.changes(span, under);
    const isEmpty = changes.files.length === 0;
    if (ctx.mode !== "tui" || (isEmpty && span === "branch")) return showAll(changes, under, ctx);

    const [only] = changes.files;
    if (under && only && changes.files.length === 1) {
      await showFile(review, span, only, ctx, { hasList: false });
      return;
    }

    const other: Span = span === "branch" ? "prompt" : "branch";
    const switchSpan = `Switch to ${SPANS[other]}`;
    const rows = rowsOf(changes.files);
    const options = [...rows, ...(isEmpty ? [] : [SHOW_ALL]), switchSpan];
    const choice = await ctx.ui.select(titleOf(changes, span), options, {
      initial,
      ...gapsOf(changes),
    });
    initial = choice;

    const file = changes.files[rows.indexOf(choice ?? "")];
    if (choice === SHOW_ALL) return showAll(changes, under, ctx);
    if (choice === switchSpan) span = other;
    else if (!file || !(await showFile(review, span, file, ctx, { hasList: true }))) return;
  }
}

function titleOf({ files }: Changes, span: Span): string {
  const added = files.reduce((sum, file) => sum + file.added, 0);
  const removed = files.reduce((sum, file) => sum + file.removed, 0);
  return `${plural(files.length, "file")} changed in ${SPANS[span]}: +${added} -${removed}`;
}

function gapsOf(changes: Changes): { preview?: { kind: "text"; text: string } } {
  const text = describeGaps(changes).join("\n");
  return text ? { preview: { kind: "text", text } } : {};
}

function rowsOf(files: ChangedFile[]): string[] {
  const width = Math.min(
    48,
    files.reduce((widest, { path }) => Math.max(widest, path.length), 0),
  );
  return files.map(({ path, status, added, removed }) => {
    const note = status === "changed" ? "" : `  ${status}`;
    return `${inert(path).padEnd(width)}  +${added} -${removed}${note}`;
  });
}

function showDiff({ path, status, diff }: ChangedFile, { ui }: ExtensionContext): void {
  ui.notify(inert(`${path} (${status})\n${diff}`), "info", "diff");
}

function showAll(changes: Changes, under: string | undefined, ctx: ExtensionContext): void {
  for (const file of changes.files) showDiff(file, ctx);

  const gaps = describeGaps(changes);
  if (gaps.length > 0) ctx.ui.notify(gaps.join("\n"), "warning");
  else if (changes.files.length > 0) return;
  else if (under) ctx.ui.notify(`The agent has not changed ${inert(under)}.`);
  else ctx.ui.notify("The agent has changed no files.");
}

/** Resolves to whether the user wants the list again. */
async function showFile(
  review: Review,
  span: Span,
  file: ChangedFile,
  ctx: ExtensionContext,
  { hasList }: { hasList: boolean },
): Promise<boolean> {
  showDiff(file, ctx);
  const options = [hasList ? FILE_CHOICES.back : FILE_CHOICES.done];
  if (ctx.isIdle()) options.push(FILE_CHOICES.revert);

  const choice = await ctx.ui.select(inert(file.path), options);
  if (choice !== FILE_CHOICES.revert) return choice === FILE_CHOICES.back;

  const restoration = await review.revert(span, file.path, "ask");
  if (restoration) ctx.ui.notify(describeRestoration(restoration));
  return true;
}

/** With a path, brings back its latest copy. Otherwise it lists what is kept, and asks. */
export async function browseKept(
  recovery: Recovery,
  typed: string,
  ctx: ExtensionContext,
): Promise<void> {
  const { ui } = ctx;
  if (typed.trim()) return tellRecovered(await recovery.recover({ path: typed.trim() }), ctx);

  const batches = recovery.list();
  const rows = batches.map(rowOfBatch);
  if (batches.length === 0) return ui.notify("Undo has removed or overwritten nothing here.");
  if (!ctx.hasUI) return ui.notify([...rows, "/recover <path> brings one back."].join("\n"));

  const choice = await ui.select("Files as they were before undo replaced them", rows);
  const batch = batches[rows.indexOf(choice ?? "")];
  if (!batch) return;

  const all = `All ${batch.files.length} files`;
  const names = batch.files.map((name) => inert(name));
  const wanted = await ui.select("Bring back", names.length > 1 ? [all, ...names] : names);
  if (!wanted) return;

  const path = batch.files[names.indexOf(wanted)];
  tellRecovered(await recovery.recover({ id: batch.id, path }), ctx);
}

function rowOfBatch({ time, by, files }: KeptBatch, index: number): string {
  const when = new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  return `${index + 1}. ${when}, ${by}: ${some(files)}`;
}

function tellRecovered({ restored, conflicts }: Recovered, { ui }: ExtensionContext): void {
  if (restored.length > 0) ui.notify(`Brought back ${some(restored)}.`);
  if (conflicts.length > 0) ui.notify(`Something is in the way of ${some(conflicts)}.`, "warning");
  if (restored.length + conflicts.length === 0) ui.notify("That is what is there already.");
}
