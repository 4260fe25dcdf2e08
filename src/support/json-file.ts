import fs from "node:fs";
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { errorText, isMissingFile } from "./errors.ts";
import { readTypedText, withFileLock, writeFileAtomic } from "./files.ts";
import { editJson } from "./json-edit.ts";
import { isRecord } from "./schema.ts";

type JsonObject = Record<string, unknown>;

/** A value to store at a path; `undefined` removes the key. */
export type JsonChange = [path: (string | number)[], value: unknown];

function readText(file: string): string {
  try {
    return readTypedText(file);
  } catch (error) {
    if (isMissingFile(error)) return "";
    throw new Error(`${file} cannot be read: ${errorText(error)}.`);
  }
}

function describeSyntaxError(text: string, { offset, error }: ParseError): string {
  const linesBefore = text.slice(0, offset).split(/\r\n?|\n/);
  const column = (linesBefore.at(-1)?.length ?? 0) + 1;
  // The parser's name for it, such as `CommaExpected`, as words.
  const cause = printParseErrorCode(error).replace(/\B[A-Z]/g, " $&");
  return `line ${linesBefore.length}, column ${column} (${cause.toLowerCase()})`;
}

function parseObject(file: string, text: string): JsonObject {
  const errors: ParseError[] = [];
  const options = { allowTrailingComma: true, allowEmptyContent: true };
  const value: unknown = parse(text, errors, options) ?? {};

  const [firstError] = errors;
  if (firstError) {
    const fault = describeSyntaxError(text, firstError);
    throw new Error(`${file} is not valid JSON at ${fault}. Correct it there.`);
  }
  if (!isRecord(value)) throw new Error(`${file} must hold one JSON object, in { }.`);
  return value;
}

/**
 * Reads a JSON file as people type it: a byte-order mark, comments and trailing commas are fine,
 * and a missing or empty file is `{}`. Anything else throws an error that names the file and the
 * line.
 */
export function readJsonFile(file: string): JsonObject {
  return parseObject(file, readText(file));
}

/**
 * Changes some keys, atomically and under lock, leaving all other text as the user wrote it. `plan`
 * sees the file as it is once the lock is held. A file that cannot be parsed is never overwritten.
 */
export function updateJsonFile(
  file: string,
  plan: (current: JsonObject) => JsonChange[] | Promise<JsonChange[]>,
  mode?: number,
): Promise<void> {
  return withFileLock(file, async () => {
    const original = readText(file);
    save(file, original, await plan(parseObject(file, original)), mode);
  });
}

/** For a caller that cannot wait for the lock. The write is still atomic. */
export function changeJsonFileNow(file: string, changes: JsonChange[]): void {
  const original = readText(file);
  parseObject(file, original);
  save(file, original, changes);
}

export function withChanges(text: string, changes: JsonChange[]): string {
  return changes.reduce((edited, [path, value]) => editJson(edited, path, value), text);
}

function save(file: string, original: string, changes: JsonChange[], mode?: number): void {
  if (changes.length === 0) return;

  const edited = withChanges(original, changes);
  // Throws, so that an edit which broke the text is never saved.
  parseObject(file, edited);

  // A rename would replace a file that the user has made read-only.
  if (original) fs.accessSync(file, fs.constants.W_OK);
  writeFileAtomic(file, edited, mode);
}
