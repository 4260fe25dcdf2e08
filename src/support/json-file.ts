import { applyEdits, type JSONPath, modify, type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { errorText } from "./errors.ts";
import { readTextFile, withFileLock, writeFileAtomic } from "./files.ts";
import { isRecord } from "./schema.ts";

type JsonObject = Record<string, unknown>;

/** A value to store at a path; `undefined` removes the key. */
export type JsonChange = [path: JSONPath, value: unknown];

function readText(file: string): string {
  try {
    return readTextFile(file) ?? "";
  } catch (error) {
    throw new Error(`${file} cannot be read: ${errorText(error)}`);
  }
}

function parseObject(file: string, text: string): JsonObject {
  if (text.includes("\0")) throw new Error(`${file} is not UTF-8 text. Save it as UTF-8.`);
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  const [first] = errors;
  if (first) {
    const lines = text.slice(0, first.offset).split(/\r\n?|\n/);
    const cause = printParseErrorCode(first.error).replace(/\B[A-Z]/g, " $&");
    const place = `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
    throw new Error(`${file} is not valid JSON at ${place} (${cause.toLowerCase()}). Correct it there.`);
  }
  if (!isRecord(value)) throw new Error(`${file} must hold one JSON object, in { }.`);
  return value;
}

/**
 * Reads a JSON file as people type it: a byte-order mark, comments and trailing commas are fine, and a missing or
 * empty file is `{}`. Anything else throws an error that names the file and the line.
 */
export function readJsonFile(file: string): JsonObject {
  return parseObject(file, readText(file));
}

/**
 * Changes some keys, atomically and under lock, leaving all other text as the user wrote it. `plan` sees the file as
 * it is once the lock is held. A file that cannot be parsed is never overwritten.
 */
export function updateJsonFile(
  file: string,
  plan: (current: JsonObject) => JsonChange[] | Promise<JsonChange[]>,
  mode?: number,
): Promise<void> {
  return withFileLock(file, async () => {
    const original = readText(file);
    const indent = /^[ \t]+(?=")/m.exec(original)?.[0] ?? "  ";
    const formattingOptions = { insertSpaces: indent[0] === " ", tabSize: indent[0] === " " ? indent.length : 4 };
    const changes = await plan(parseObject(file, original));
    if (changes.length === 0) return;
    let text = original.trim() ? original : "{}\n";
    for (const [path, value] of changes) text = applyEdits(text, modify(text, path, value, { formattingOptions }));
    parseObject(file, text);
    writeFileAtomic(file, text, mode);
  });
}
