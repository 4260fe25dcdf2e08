import { isUtf8 } from "node:buffer";
import { describeMiss, describeOtherNesting, describeRepeats } from "./clues.ts";
import { asBytes, findAll, type Span, TOLERANCES } from "./fold.ts";
import { findReindented, reindent } from "./indentation.ts";

export interface Edit {
  oldText: string;
  newText: string;
  replaceAll?: boolean;
}

interface Replacement extends Span {
  /** What an error calls the edit. */
  name: string;
  text: string;
  isReindented?: boolean;
}

export interface Edited {
  bytes: Buffer;
  /** How many places changed. */
  count: number;
  isReindented: boolean;
}

const NOT_ASCII = /[^\0-\x7f]/;
const REPORTED_FAULTS = 3;

/** Applies every edit, each matched against the original, or throws the reasons to apply none. */
export function applyEdits(original: Buffer, edits: readonly Edit[]): Edited {
  const content = original.toString("latin1");
  for (const { newText } of edits) requireSameEncoding(original, newText);

  const replacements = placeAll(content, edits);
  const result = splice(content, replacements);
  if (result === content) throw new Error("the new text is the same as the old");

  return {
    bytes: Buffer.from(result, "latin1"),
    count: replacements.length,
    isReindented: replacements.some(({ isReindented }) => isReindented),
  };
}

function withoutByteOrderMark(text: string): string {
  return text.replace(/^\ufeff/, "");
}

function requireSameEncoding(original: Buffer, newText: string): void {
  if (NOT_ASCII.test(newText) && !isUtf8(original)) {
    throw new Error(
      "the file is not UTF-8, so only ASCII can be added to it safely. Convert it with iconv first",
    );
  }
}

function placeAll(content: string, edits: readonly Edit[]): Replacement[] {
  const placed: Replacement[][] = [];
  const faults: string[] = [];
  for (const [index, edit] of edits.entries()) {
    const name = edits.length > 1 ? `edits[${index}].oldText` : "oldText";
    const outcome = place(content, edit, name);
    if ("fault" in outcome) faults.push(`${name} ${outcome.fault}`);
    else placed.push(outcome);
    if (faults.length === REPORTED_FAULTS) break;
  }
  if (faults.length === 0) return placed.flat();

  if (edits.length > 1) faults.push("No edit was made, so send the others again too");
  throw new Error(faults.join(".\n"));
}

/** Where an edit goes, under the strictest tolerance that finds any match. */
function place(content: string, edit: Edit, name: string): Replacement[] | { fault: string } {
  const wanted = asBytes(withoutByteOrderMark(edit.oldText));
  const text = asBytes(withoutByteOrderMark(edit.newText));
  if (!wanted) return { fault: "is empty. Use write to create a file" };

  for (const tolerance of [TOLERANCES.lineEnds, TOLERANCES.typography]) {
    const spans = findAll(content, wanted, tolerance);
    if (spans.length === 0) continue;

    if (spans.length > 1 && !edit.replaceAll) {
      const advice = "Add nearby text to make it unique, or set replaceAll";
      return { fault: `occurs ${describeRepeats(content, spans)}. ${advice}` };
    }
    return withoutOverlaps(spans).map((span) => ({ ...span, name, text }));
  }

  if (edit.oldText.includes("\ufffd")) {
    return { fault: "covers bytes that are not UTF-8. Match only the text around them" };
  }
  return placeReindented(content, wanted, text, name);
}

function placeReindented(
  content: string,
  wanted: string,
  newText: string,
  name: string,
): Replacement[] | { fault: string } {
  const spans = findReindented(content, wanted);
  const [span] = spans;
  if (!span) return { fault: describeMiss(content, wanted, newText) };

  if (spans.length > 1) {
    const advice = "Use the file's own indentation, and add nearby text";
    return {
      fault: `occurs only with other indentation, ${describeRepeats(content, spans)}. ${advice}`,
    };
  }

  const text = reindent(content, span, wanted, newText);
  if (text === undefined) return { fault: describeOtherNesting(content, span, wanted) };
  return [{ ...span, name, text, isReindented: true }];
}

function withoutOverlaps(spans: Span[]): Span[] {
  const kept: Span[] = [];
  for (const span of spans) {
    if (span.start >= (kept.at(-1)?.end ?? 0)) kept.push(span);
  }
  return kept;
}

function splice(content: string, replacements: Replacement[]): string {
  const lineEndAt = lineEndFinder(content);
  let result = "";
  let position = 0;
  for (const { start, end, name, text } of replacements.toSorted((a, b) => a.start - b.start)) {
    if (start < position) throw new Error(`${name} overlaps another edit. Merge the two`);

    result += content.slice(position, start);
    result += withLineEnds(text, content.slice(start, end), lineEndAt(start));
    position = end;
  }
  return result + content.slice(position);
}

/** New lines end as the lines that they replace did, or else as the line that they are in. */
function withLineEnds(text: string, replaced: string, nearbyEnd: string): string {
  if (text.includes("\r")) return text;

  const replacedEnds = replaced.match(/\r?\n/g) ?? [];
  const usualEnd = replacedEnds.at(-1) ?? nearbyEnd;

  const remainingEnds = replacedEnds.values();
  return text.replaceAll("\n", () => remainingEnds.next().value ?? usualEnd);
}

/**
 * Tells how the line at a position ends, or the line before it when that is the last and has no end.
 * Positions must rise, so that one long line is searched once.
 */
function lineEndFinder(content: string): (position: number) => string {
  const lastNewline = content.lastIndexOf("\n");
  let newline = -1;

  return (position) => {
    if (position > lastNewline) newline = lastNewline;
    else if (position > newline) newline = content.indexOf("\n", position);
    return content.charAt(newline - 1) === "\r" ? "\r\n" : "\n";
  };
}
