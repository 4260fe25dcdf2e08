import { PASTE_END, PASTE_START } from "./keys.ts";

const ESCAPE = "\x1b";

/** Matches the first of the forms that stands at `lastIndex`. */
function anyOf(...forms: RegExp[]): RegExp {
  return new RegExp(forms.map(({ source }) => source).join("|"), "uy");
}

const WHOLE = anyOf(
  /\x1b?\x1b\[[0-?]*[ -/]*[@-~]/, // A control sequence, perhaps with Alt
  /\x1bO[@-~]/, // An arrow or a function key, in application mode
  /\x1b\]\d[^\x07\x1b]*(?:\x07|\x1b\\)/, // A report, such as the background's colour
  /\x1b[^[\]O\x1b]/, // A character with Alt
  /[^\x1b]/, // A character
);

/** The start of a sequence, at the end of the input. */
const UNFINISHED = anyOf(
  /\x1b?\x1b(?:\[[0-?]*[ -/]*)?$/,
  /\x1bO$/,
  /\x1b\](?:\d[^\x07\x1b]*\x1b?)?$/,
);

/** The key that starts at a position; `undefined` while more of it may be on its way. */
function keyAt(input: string, position: number): string | undefined {
  UNFINISHED.lastIndex = position;
  if (UNFINISHED.test(input)) return undefined;

  // This is Escape and then a paste, as no paste comes with Alt.
  if (input.startsWith(ESCAPE + PASTE_START, position)) return ESCAPE;

  WHOLE.lastIndex = position;
  return WHOLE.exec(input)?.[0] ?? ESCAPE;
}

/** How far the input surely belongs to the paste that is under way at `start`. */
function pasteExtent(input: string, start: number): { end: number; isWhole: boolean } {
  const marker = input.indexOf(PASTE_END, start);
  if (marker >= 0) return { end: marker + PASTE_END.length, isWhole: true };

  // The last few characters may be the start of the marker.
  return { end: Math.max(start, input.length - PASTE_END.length), isWhole: false };
}

/**
 * Splits what a terminal sends into single keys, reports and whole pastes, however it arrives in
 * chunks.
 */
export class KeyDecoder {
  private pending = "";
  private paste: string[] | undefined;

  /**
   * True when input ends in what may be either Escape or the start of a sequence. Only time can
   * tell.
   */
  get isUndecided(): boolean {
    return this.pending !== "" && !this.paste;
  }

  push(chunk: string): string[] {
    const input = this.pending + chunk;
    const keys: string[] = [];
    let position = 0;

    while (position < input.length) {
      if (this.paste) {
        const { end, isWhole } = pasteExtent(input, position);
        this.paste.push(input.slice(position, end));
        position = end;
        if (!isWhole) break;

        keys.push(this.paste.join(""));
        this.paste = undefined;
      } else {
        const key = keyAt(input, position);
        if (key === undefined) break;

        position += key.length;
        if (key === PASTE_START) this.paste = [key];
        else keys.push(key);
      }
    }

    this.pending = input.slice(position);
    return keys;
  }

  /** Takes what is undecided as it stands. */
  flush(): string[] {
    if (!this.isUndecided) return [];

    const rest = this.pending;
    this.pending = "";
    if (rest === ESCAPE + ESCAPE) return [ESCAPE, ESCAPE];
    return [rest];
  }
}
