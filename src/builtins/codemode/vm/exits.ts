import type { Ending, Exits, FromScript, OutputKind, Start } from "./protocol.ts";

/** Takes what leaves a script, and holds it to the limits before the session sees any of it. */
export class ScriptExits implements Exits {
  private hasEnded = false;
  private readonly written = { items: 0, characters: 0 };
  /** The size of each request that has no answer yet. */
  private readonly waiting = new Map<number, number>();
  private waitingCharacters = 0;
  private readonly stored: Map<string, string>;
  private storedCharacters = 0;
  private readonly changedKeys = new Set<string>();

  constructor(
    private readonly start: Start,
    private readonly send: (message: FromScript) => void,
  ) {
    this.stored = new Map(start.stored);
    for (const [key, json] of this.stored) this.storedCharacters += sizeOf(key, json);
  }

  get isWaiting(): boolean {
    return this.waiting.size > 0;
  }

  output(kind: OutputKind, text: string): void {
    const { outputItems, outputCharacters } = this.start.limits;
    this.written.items++;
    this.written.characters += text.length;

    if (this.written.items > outputItems || this.written.characters > outputCharacters) {
      this.end(
        `The output passed ${outputItems} items or ${outputCharacters} characters. ` +
          "Write large data to a file with a tool.",
      );
    }
    if (!this.hasEnded) this.send({ type: "output", kind, text });
  }

  request(id: number, method: string, args: string): void {
    const { waitingCalls, waitingCharacters } = this.start.limits;
    this.waiting.set(id, args.length);
    this.waitingCharacters += args.length;

    if (this.waiting.size > waitingCalls || this.waitingCharacters > waitingCharacters) {
      this.end(
        `Over ${waitingCalls} calls, or ${waitingCharacters} characters of arguments, were ` +
          "waiting at once. Await them in smaller batches.",
      );
    }
    if (!this.hasEnded) this.send({ type: "request", id, method, args });
  }

  noteAnswer(id: number): void {
    this.waitingCharacters -= this.waiting.get(id) ?? 0;
    this.waiting.delete(id);
  }

  store(key: string, json: string): string | undefined {
    const { valueCharacters, storeCharacters } = this.start.limits;
    const total = this.storedCharacters - sizeOf(key, this.stored.get(key)) + sizeOf(key, json);
    if (json.length > valueCharacters) {
      return `A stored value may have ${valueCharacters} characters of JSON at most`;
    }
    if (json && total > storeCharacters) {
      return `The store holds ${storeCharacters} characters at most. Store undefined to free a key`;
    }

    if (json || this.stored.has(key)) this.changedKeys.add(key);
    if (json) this.stored.set(key, json);
    else this.stored.delete(key);
    this.storedCharacters = total;
    return undefined;
  }

  load(key: string): string | undefined {
    return this.stored.get(key);
  }

  end(error: string): void {
    if (this.hasEnded) return;
    this.hasEnded = true;

    const writes: Ending["writes"] = [...this.changedKeys].map((key) => [key, this.load(key)]);
    this.send(error ? { type: "end", error } : { type: "end", writes });
  }
}

function sizeOf(key: string, json: string | undefined): number {
  return json ? key.length + json.length : 0;
}
