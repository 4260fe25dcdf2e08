import { graphemes } from "../../terminal/text.ts";

export type Motion = "left" | "right" | "wordLeft" | "wordRight" | "lineStart" | "lineEnd";

/** No grapheme or word is looked for further away than this. */
const REACH = 200;

export function goesBack(motion: Motion): boolean {
  return motion === "left" || motion === "wordLeft" || motion === "lineStart";
}

/** Where a motion takes the cursor. */
export function destination(text: string, cursor: number, motion: Motion): number {
  switch (motion) {
    case "left":
      return cursor - firstLength(behind(text, cursor));
    case "right":
      return cursor + firstLength(ahead(text, cursor));
    case "wordLeft":
      return cursor - wordLength(behind(text, cursor));
    case "wordRight":
      return cursor + wordLength(ahead(text, cursor));
    case "lineStart":
      if (cursor === 0) return 0;
      return text.lastIndexOf("\n", cursor - 1) + 1;
    case "lineEnd":
      return `${text}\n`.indexOf("\n", cursor);
  }
}

/** The graphemes before the cursor, the nearest first. */
function behind(text: string, cursor: number): string[] {
  return graphemes(text.slice(Math.max(0, cursor - REACH), cursor)).reverse();
}

function ahead(text: string, cursor: number): string[] {
  return graphemes(text.slice(cursor, cursor + REACH));
}

function firstLength(path: string[]): number {
  return path[0]?.length ?? 0;
}

/** The length of any spaces, and of the run of letters or of punctuation that follows them. */
function wordLength(path: string[]): number {
  let length = 0;
  let run: Kind = "space";

  for (const grapheme of path) {
    const kind = kindOf(grapheme);
    if (run !== "space" && kind !== run) break;
    run = kind;
    length += grapheme.length;
  }
  return length;
}

type Kind = "space" | "letter" | "punctuation";

export function kindOf(grapheme: string): Kind {
  if (!grapheme.trim()) return "space";
  if (/[\p{L}\p{N}_]/u.test(grapheme)) return "letter";
  return "punctuation";
}
