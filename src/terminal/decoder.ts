import { PASTE_END, PASTE_START } from "./keys.ts";

const WHOLE =
  /\x1b?\x1b\[[0-?]*[ -/]*[@-~]|\x1bO[@-~]|\x1b\]\d[^\x07\x1b]*(?:\x07|\x1b\\)|\x1b[^[\]O\x1b]|[^\x1b]/uy;
const UNFINISHED = /(?:\x1b?\x1b(?:\[[0-?]*[ -/]*)?|\x1bO|\x1b\](?:\d[^\x07\x1b]*\x1b?)?)$/uy;

/** Splits what a terminal sends into single keys, reports and whole pastes, however it arrives in chunks. */
export class KeyDecoder {
  private pending = "";
  private paste: string[] | undefined;

  /** True when input ends in what may be either Escape or the start of a sequence. Only time can tell. */
  get isUndecided(): boolean {
    return this.pending !== "" && !this.paste;
  }

  push(chunk: string): string[] {
    const input = this.pending + chunk;
    const keys: string[] = [];
    let at = 0;
    while (at < input.length) {
      if (this.paste) {
        const end = input.indexOf(PASTE_END, at);
        const upTo =
          end < 0 ? Math.max(at, input.length - PASTE_END.length) : end + PASTE_END.length;
        this.paste.push(input.slice(at, upTo));
        at = upTo;
        if (end < 0) break;
        keys.push(this.paste.join(""));
        this.paste = undefined;
        continue;
      }
      UNFINISHED.lastIndex = at;
      WHOLE.lastIndex = at;
      if (UNFINISHED.test(input)) break;
      const key = input.startsWith(`\x1b${PASTE_START}`, at)
        ? "\x1b"
        : (WHOLE.exec(input)?.[0] ?? "\x1b");
      at += key.length;
      if (key === PASTE_START) this.paste = [key];
      else keys.push(key);
    }
    this.pending = input.slice(at);
    return keys;
  }

  /** Takes what is undecided as it stands. */
  flush(): string[] {
    const rest = this.isUndecided ? this.pending : "";
    if (rest) this.pending = "";
    return rest === "\x1b\x1b" ? [...rest] : rest ? [rest] : [];
  }
}
