// What a model is told of an edit that did not match once, so that its next try can.
import { truncateLine } from "../truncate.ts";
import { asText, findAll, lineAt, type Span, TOLERANCES } from "./fold.ts";

const LISTED_MATCHES = 20;
const SHOWN_LINES = 24;
const CONTEXT_LINES = 2;
const LINE_WIDTH = 200;
/** In a larger file, finding the nearest lines would take seconds. */
const COMPARED_BYTES = 8 * 2 ** 20;
/** A shorter text may well be in the file by chance. */
const DISTINCTIVE_LENGTH = 16;
/** The share of the old text's words that some lines must have, to be worth showing. */
const LEAST_LIKENESS = 1 / 3;
/** Names are split into their words, so that `getTotal` is near `computeTotal`. */
const WORD = /[A-Z]?[a-z\x80-\xff]+|[A-Z]+|\d+/g;

export function describeRepeats(content: string, spans: Span[]): string {
  const lines = new Set(spans.slice(0, LISTED_MATCHES).map(({ start }) => lineAt(content, start)));
  const more = spans.length > LISTED_MATCHES ? " and later" : "";
  return `${spans.length} times (${lines.size > 1 ? "lines" : "line"} ${[...lines].join(", ")}${more})`;
}

export function describeMiss(content: string, oldText: string, newText: string): string {
  const sentences = ["was not found."];

  const isDistinctive = newText.trim().length >= DISTINCTIVE_LENGTH && !oldText.includes(newText);
  const [made] = isDistinctive ? findAll(content, newText, TOLERANCES.lineEnds) : [];
  if (made) sentences.push(`Its newText is already at line ${lineAt(content, made.start)}.`);

  if (content.length > COMPARED_BYTES) return `${sentences.join(" ")} Search the file for it`;

  const lines = linesOf(content);
  const wanted = linesOf(oldText);
  const first = likeliestStart(lines, wanted);
  if (first === undefined) sentences.push("Nothing in the file is like it. Read the file again");
  else sentences.push(`The nearest lines are:\n${quote(lines, first, wanted)}`);
  return sentences.join(" ");
}

export function describeOtherNesting(content: string, span: Span, oldText: string): string {
  const quoted = quote(linesOf(content), lineAt(content, span.start) - 1, linesOf(oldText));
  return `matches but for its indentation, and how to indent newText is not certain:\n${quoted}`;
}

function linesOf(text: string): string[] {
  return text.replace(/\r?\n$/, "").split(/\r?\n/);
}

function wordsOf(line: string): string[] {
  return (line.match(WORD) ?? []).map((word) => word.toLowerCase());
}

/** Where the run of lines starts that has the most of the wanted words. Rare words count for more. */
function likeliestStart(lines: string[], wanted: string[]): number | undefined {
  const wantedWords = new Set(wanted.flatMap(wordsOf));
  const sharedBy = (line = ""): string[] => wordsOf(line).filter((word) => wantedWords.has(word));

  const inFile = new Map<string, number>();
  for (const line of lines) tally(inFile, sharedBy(line), 1);

  const inRun = new Map<string, number>();
  const weightOf = (words: string[]): number =>
    words.reduce((sum, word) => sum + Math.round(1000 / Math.log2(1 + (inFile.get(word) ?? 1))), 0);

  let score = 0;
  let best = { score, last: 0, words: 0 };
  for (const [last, line] of lines.entries()) {
    score += weightOf(tally(inRun, sharedBy(line), 1));
    score -= weightOf(tally(inRun, sharedBy(lines[last - wanted.length]), -1));
    if (score > best.score) best = { score, last, words: inRun.size };
  }

  if (best.words === 0 || best.words < wantedWords.size * LEAST_LIKENESS) return undefined;
  // The last word may come before the last line, which is often only a bracket.
  const linesToLastWord = wanted.findLastIndex((line) => wordsOf(line).length > 0);
  return Math.max(0, best.last - linesToLastWord);
}

/** Counts words in or out, and returns those that came or went altogether. */
function tally(counts: Map<string, number>, words: string[], change: 1 | -1): string[] {
  return words.filter((word) => {
    const before = counts.get(word) ?? 0;
    const after = before + change;
    if (after === 0) counts.delete(word);
    else counts.set(word, after);
    return before === 0 || after === 0;
  });
}

/** Numbered lines. Of a long block, those around its first difference. */
function quote(lines: string[], first: number, wanted: string[]): string {
  const differsAt = wanted.findIndex((line, index) => line.trim() !== lines[first + index]?.trim());
  const skipped = wanted.length > SHOWN_LINES ? Math.max(0, differsAt - SHOWN_LINES / 2) : 0;
  const from = Math.max(0, first + skipped - CONTEXT_LINES);
  const to = first + Math.min(wanted.length, skipped + SHOWN_LINES) + CONTEXT_LINES;

  const rows = lines
    .slice(from, to)
    .map((line, index) => `${from + index + 1}|${truncateLine(asText(line), LINE_WIDTH).text}`);
  return `${rows.join("\n")}\nCopy the text exactly, without the line numbers`;
}
