import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ExtensionContext } from "../../extensions/context.ts";
import type { EntryDraft } from "../../protocol/entries.ts";
import { textOf } from "../../protocol/messages.ts";
import { lastAnswer } from "../../session/log/texts.ts";
import { execCommand } from "../../support/processes.ts";
import { plural } from "../../support/text.ts";
import { demandsOf } from "./demands.ts";
import { Protection } from "./protection.ts";
import { type Round, reportOf } from "./report.ts";
import type { AnswerSchema } from "./schema.ts";

interface Verdict {
  entries: EntryDraft[];
  continue?: boolean;
  stop?: string;
}

interface Fault {
  /** For the user, should the run end on it. */
  summary: string;
  /** For the model, unless the check's output says it. */
  finding?: string;
}

const SHOWN_LAST_LINES = 10;
const SYNTAX_ERROR = 2;

/** Holds one run to the check, the protected files and the schema. */
export class CheckedRun {
  /** The latest answer's JSON, once it has fitted the schema. */
  json = "";
  private attempt = 0;
  /** The protected files in each sub-agent's worktree, by its folder. */
  private readonly copies = new Map<string, Protection>();

  private constructor(
    private readonly pi: ExtensionAPI,
    private readonly ctx: ExtensionContext,
    private readonly protection: Protection | undefined,
    private readonly schema: AnswerSchema | undefined,
  ) {}

  /** Throws, with the way out, for a command, a glob or a schema that cannot be used. */
  static async begin(
    pi: ExtensionAPI,
    ctx: ExtensionContext,
    warn: (message: string) => void,
  ): Promise<CheckedRun> {
    const { command, protect, schemaFile } = demandsOf(pi);
    // Another shell may have another grammar.
    if (command && !pi.getSettings().shellPath) await requireParsable(command);

    const protection = protect.length > 0 ? new Protection(protect, ctx.cwd) : undefined;
    for (const glob of protection?.idleGlobs() ?? []) warn(`--protect "${glob}" matches no file.`);

    if (schemaFile === undefined) return new CheckedRun(pi, ctx, protection, undefined);

    const { loadSchema } = await import("./schema.ts");
    const schema = await loadSchema(schemaFile, ctx.cwd);
    for (const doubt of schema.doubts) warn(doubt);
    return new CheckedRun(pi, ctx, protection, schema);
  }

  get wantsJson(): boolean {
    return this.schema !== undefined;
  }

  /** For the system prompt. */
  briefing(): string {
    const { command } = demandsOf(this.pi);
    const lines: string[] = [];
    if (command) lines.push(`When you stop, this command is run, and it must pass: ${command}`);
    if (this.protection) lines.push(this.protectionBriefing());
    if (this.schema) {
      lines.push(`Your last answer must be only JSON that fits this schema: ${this.schema.text}`);
    }
    return lines.join("\n");
  }

  /** The part that binds a sub-agent too. */
  protectionBriefing(): string {
    const { protect } = demandsOf(this.pi);
    return this.protection ? `These files must stay as they are: ${protect.join(", ")}` : "";
  }

  protectCopy(cwd: string): void {
    if (this.protection) this.copies.set(cwd, new Protection(demandsOf(this.pi).protect, cwd));
  }

  /** Keeps changes to them off the sub-agent's branch. Returns what to tell, if there were any. */
  putBackCopy(cwd: string): string | undefined {
    const copy = this.copies.get(cwd);
    this.copies.delete(cwd);
    return copy?.putBack();
  }

  /** The first of some absolute paths that is protected. `cwd` is a sub-agent's own folder. */
  protectedAmong(files: string[], cwd: string | undefined): string | undefined {
    return this.protection?.findAmong(files, cwd);
  }

  /** The model has stopped. Says whether the run is done, goes on, or has failed. */
  async judge(): Promise<Verdict | undefined> {
    const restored = await this.putBack();
    const check = await this.runCheck();
    const possible = [
      checkFault(check),
      check && (await this.tamperingFault()),
      this.answerFault(),
    ];
    const faults = possible.filter((fault) => fault !== undefined);
    if (!check && !restored && faults.length === 0) return undefined;
    if (this.ctx.signal?.aborted) return undefined;

    const findings = [restored, ...faults.map(({ finding }) => finding)];
    const round: Round = {
      attempt: ++this.attempt,
      attempts: this.pi.getSettings().verifyRetries + 1,
      // Without a check to go by, an answer may rest on what has just been put back.
      passed: faults.length === 0 && check !== undefined,
      check,
      findings: findings.filter((finding) => finding !== undefined),
    };

    const entries = [reportOf(round)];
    if (round.passed) {
      // A queued message may go on with this run, and gets all of its tries.
      this.attempt = 0;
      return { entries };
    }
    if (round.attempt < round.attempts) return { entries, continue: true };
    return { entries, stop: faults.length > 0 ? this.giveUp(faults, round) : undefined };
  }

  /** A run that was stopped, or has failed, leaves the protected files as they were too. */
  async end(): Promise<void> {
    const content = await this.putBack();
    if (!content) return;

    this.ctx.ui.notify(content, "warning");
    this.pi.sendMessage({ customType: "pink.hint", content }, { triggerTurn: false });
  }

  private async putBack(): Promise<string | undefined> {
    const { protection } = this;
    if (!protection || protection.isIntact()) return undefined;
    return this.ctx.changeFiles(() => protection.putBack());
  }

  private async runCheck(): Promise<Round["check"]> {
    const { command } = demandsOf(this.pi);
    if (!command) return undefined;

    const { ui, signal } = this.ctx;
    const timeout = this.pi.getSettings().verifyTimeoutSeconds;
    const startedAt = performance.now();
    ui.setWorkingMessage("Running the check");
    try {
      const { content, isError = false } = await this.ctx.runAsModel(command, { timeout, signal });
      const durationMs = Math.round(performance.now() - startedAt);
      return { command, result: { content }, isError, durationMs };
    } finally {
      ui.setWorkingMessage();
    }
  }

  /** Something that the model left running could change a test just as the check starts. */
  private async tamperingFault(): Promise<Fault | undefined> {
    this.protection?.acceptNewFiles();
    const restored = await this.putBack();
    if (!restored) return undefined;

    const cause = "Protected files changed while the check ran, so it does not count.";
    return {
      summary: `${cause} If it writes them itself, leave them out with --protect "!<glob>".`,
      finding: `${cause} ${restored}`,
    };
  }

  private answerFault(): Fault | undefined {
    if (!this.schema) return undefined;

    const { json, problems } = this.schema.read(lastAnswer(this.ctx.sessionManager) ?? "");
    this.json = json;
    if (problems.length === 0) return undefined;

    const summary = ["The answer does not fit the schema:", ...problems].join("\n- ");
    return { summary, finding: `${summary}\nAnswer again, with only the JSON.` };
  }

  private giveUp(faults: Fault[], { attempts, check }: Round): string {
    const lines = faults.map(({ summary }) => summary);

    // The other front ends have shown the output already.
    if (check?.isError && this.ctx.mode === "print") lines.push(lastLinesOf(check));
    return `Gave up after ${plural(attempts, "attempt")}. ${lines.join("\n")}`;
  }
}

/** No work of the model's could make such a check pass. */
async function requireParsable(command: string): Promise<void> {
  // This runs outside the sandbox, and the PATH may lead into the project.
  const { code, stderr } = await execCommand("/bin/bash", ["-O", "extglob", "-nc", command]);
  if (code !== SYNTAX_ERROR) return;

  const [complaint] = stderr.replace(/^\S+ -c: /, "").split("\n");
  throw new Error(`The check is not a shell command (${complaint}). Mend it: ${command}`);
}

function checkFault(check: Round["check"]): Fault | undefined {
  return check?.isError ? { summary: `The check still fails: ${check.command}` } : undefined;
}

function lastLinesOf({ result }: NonNullable<Round["check"]>): string {
  const lines = textOf(result?.content ?? "", "\n").split("\n");
  return lines.filter(Boolean).slice(-SHOWN_LAST_LINES).join("\n");
}
