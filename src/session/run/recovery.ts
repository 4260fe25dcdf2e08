import { type Model, modelKey } from "../../protocol/model.ts";
import { errorText } from "../../support/errors.ts";
import { type CompactionParts, canCompact, compact, isContextFull } from "../compaction/compact.ts";
import { pruneToFit } from "../compaction/prune.ts";
import type { Parts } from "../parts.ts";
import type { Next } from "./decide.ts";
import { mostRetries } from "./retry.ts";

export type RecoveryParts = CompactionParts & Parts<"recorder">;

/** The reply that a step recovers from. */
export interface FailedReply {
  entryId: string;
  error: string;
}

/** Gets one run past failed requests and a full context, and counts its tries. */
export class Recovery {
  private hasCompacted = false;

  constructor(
    private readonly parts: RecoveryParts,
    private readonly signal: AbortSignal,
  ) {}

  get retriesSoFar(): number {
    return this.parts.state.retryAttempt;
  }

  /** Whether compacting could make room, and has not been tried for this request yet. */
  canCompact(entryId: string): boolean {
    return !this.hasCompacted && canCompact(this.parts, "overflow", entryId);
  }

  noteAnswer(wasCutOff: boolean): void {
    this.endRetries();
    if (!wasCutOff) this.hasCompacted = false;
  }

  /** Says how the retries ended, if there were any. They succeeded unless there is an error. */
  endRetries(finalError?: string): void {
    if (this.parts.state.retryAttempt === 0) return;

    const ended = { type: "auto_retry_end" as const, attempt: this.parts.state.retryAttempt };
    this.parts.state.retryAttempt = 0;
    if (finalError) this.parts.events.emit({ ...ended, success: false, finalError });
    else this.parts.events.emit({ ...ended, success: true });
  }

  /** Makes ready for another request after a failed one. Returns the reason if that fails. */
  async take(
    next: Extract<Next, { step: "retry" | "compact" | "switch" | "moveOn" }>,
    reply: FailedReply,
  ): Promise<string | undefined> {
    switch (next.step) {
      case "retry":
        return this.waitToRetry(next.delayMs, reply);
      case "compact":
        return this.makeRoom(reply);
      case "switch":
        return this.switchTo(next.model, reply);
      case "moveOn":
        this.endRetries(reply.error);
        return undefined;
    }
  }

  /** A failure here is reported by its event and does not end the run: the request may yet fit. */
  async compactIfFull(): Promise<void> {
    const { parts, signal } = this;
    if (signal.aborted || !parts.settings.current.compaction.enabled || !isContextFull(parts))
      return;
    if (pruneToFit(parts) || !canCompact(parts, "threshold")) return;

    await parts.state
      .during("recovering", () => compact(parts, "threshold", signal))
      .catch(() => {});
  }

  private async makeRoom(reply: FailedReply): Promise<string | undefined> {
    const { parts, signal } = this;
    this.hasCompacted = true;
    this.omit(reply);

    try {
      await parts.state.during("recovering", () => compact(parts, "overflow", signal));
      return undefined;
    } catch (error) {
      return `${reply.error}\nThe context is full, and compacting it failed: ${errorText(error)}`;
    }
  }

  private async switchTo(model: Model, reply: FailedReply): Promise<undefined> {
    const { models, choice, events } = this.parts;
    const gone = choice.model?.id;
    this.omit(reply);
    models.markAsDefault(model);
    await choice.setModel(model);

    const change = `The default model ${gone} is not available, so pink took ${modelKey(model)}.`;
    events.notice("warning", `${change} \`pink update --models\` renews the list.`);
  }

  private async waitToRetry(delayMs: number, reply: FailedReply): Promise<string | undefined> {
    const { state, events, settings } = this.parts;
    const announce = (): void => {
      state.retryAttempt++;
      events.emit({
        type: "auto_retry_start",
        attempt: state.retryAttempt,
        maxAttempts: mostRetries(settings.current.retry),
        delayMs,
        errorMessage: reply.error,
      });
      this.omit(reply);
    };

    const wait = (): Promise<boolean> => state.waitToRetry(delayMs, this.signal, announce);
    if (await state.during("retrying", wait)) return undefined;

    this.endRetries("Retry cancelled");
    return reply.error;
  }

  private omit({ entryId }: FailedReply): void {
    this.parts.recorder.appendEntry({ type: "context_edit", targetId: entryId, replacement: null });
  }
}
