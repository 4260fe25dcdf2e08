import { parseKey, printable } from "../../../terminal/keys.ts";
import type { Draft } from "../state.ts";
import type { Vim } from "./vim.ts";

/** A new draft; or rows to move by, which may lead into the history; or else a usual key. */
type Outcome = { draft: Draft; passesOn?: boolean } | { rows: number } | undefined;

const ESCAPES = ["escape", "ctrl+["];
const SYNONYMS = new Map(Object.entries({ backspace: "h", delete: "x", space: "l" }));
const ROW_STEPS = new Map(Object.entries({ j: 1, k: -1 }));
/** In an empty draft these start a command, a mention or a shell line, whatever the mode. */
const OPENS_A_PROMPT = /^[/@!]$/;

/** An Escape with a key close behind it arrives as that key with Alt. */
export function splitEscape(data: string): string[] {
  return /^\x1b[ -~]$/.test(data) ? [...data] : [data];
}

export function vimOutcome(vim: Vim, data: string, draft: Draft): Outcome {
  const name = parseKey(data) ?? "";
  const isAtRest = vim.mode === "normal" && !vim.pending;
  if (ESCAPES.includes(name)) {
    // With nothing typed, the first Escape still stops a run.
    return isAtRest ? undefined : { draft: vim.escape(draft), passesOn: draft.text === "" };
  }
  if (vim.mode === "insert") return undefined;
  if (isAtRest && name === "ctrl+r") return { draft: vim.redo(draft) };

  const key = (vim.pending ? undefined : SYNONYMS.get(name)) ?? printable(data);
  if (key === undefined) {
    vim.pending = "";
    return undefined;
  }

  const rows = isAtRest && ROW_STEPS.get(key);
  if (rows) return { rows };

  const opensPrompt = isAtRest && draft.text === "" && OPENS_A_PROMPT.test(key);
  return { draft: vim.press(opensPrompt ? "i" : key, draft), passesOn: opensPrompt };
}
