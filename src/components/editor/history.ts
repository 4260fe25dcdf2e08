/** The place of the draft, which comes after the newest entry. */
const AT_DRAFT = -1;

/** Earlier prompts, newest first, and the draft that was left to look at them. */
export class PromptHistory {
  private readonly entries: string[] = [];
  private position = AT_DRAFT;
  private draft = "";

  add(text: string): void {
    if (text.trim() && this.entries[0] !== text) this.entries.unshift(text);
  }

  /** Makes whatever the editor holds next the draft. */
  leave(): void {
    this.position = AT_DRAFT;
  }

  /** The text that many entries further back; `undefined` past either end. */
  recall(step: number, shown: string): string | undefined {
    const position = this.position + step;
    if (position < AT_DRAFT || position >= this.entries.length) return undefined;

    if (this.position === AT_DRAFT) this.draft = shown;
    this.position = position;
    return this.entries[position] ?? this.draft;
  }
}
