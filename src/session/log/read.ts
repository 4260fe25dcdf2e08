import fs from "node:fs";
import path from "node:path";
import { SESSION_VERSION, type SessionEntry, type SessionHeader } from "../../protocol/entries.ts";
import { emptyUsage } from "../../protocol/messages.ts";
import { errorCode, errorText } from "../../support/errors.ts";
import { isRecord, parseJson } from "../../support/schema.ts";
import { entryAfterTear, MendedTree } from "./mended-tree.ts";

type Fields = Record<string, unknown>;

export interface StoredSession {
  /** Its `cwd` is empty when the header line was lost. */
  header: SessionHeader;
  /** Every parent comes before its children, so the tree has no cycles. */
  entries: SessionEntry[];
  warnings: string[];
  size: number;
  endsInNewline: boolean;
  /** The file needs a current header, or ids, before anything can be added to it. */
  outdated: boolean;
}

export const NEWLINE_BYTE = 0x0a;
/** In the line of each message. Quotes inside JSON strings are escaped, so text cannot match. */
export const MESSAGE_MARKER = Buffer.from('"type":"message"');

const HEADER_START = '{"type":"session"';

export function readSession(file: string): StoredSession {
  try {
    if (!fs.statSync(file).isFile()) throw new Error("it is not a regular file");
    return parseSession(fs.readFileSync(file), file);
  } catch (error) {
    const cause = errorCode(error) === "ENOENT" ? "there is no such file" : errorText(error);
    throw new Error(`Cannot open the session ${file}: ${cause}.`);
  }
}

export function parseSession(bytes: Buffer, file: string): StoredSession {
  const { header, tree } = parseLines(bytes);
  if (!header && tree.entries.length === 0 && !startsLikeHeader(bytes)) {
    throw new Error("it is not a session file, which is JSON lines in UTF-8");
  }

  return {
    header: { ...(header ?? headerFromName(file)), version: SESSION_VERSION },
    entries: tree.entries,
    warnings: tree.warnings(file),
    size: bytes.length,
    endsInNewline: bytes.at(-1) === NEWLINE_BYTE,
    outdated: header?.version !== SESSION_VERSION,
  };
}

function parseLines(bytes: Buffer): { header?: SessionHeader; tree: MendedTree } {
  const tree = new MendedTree();
  let header: SessionHeader | undefined;
  let lineNumber = 0;
  let recordIndex = -1;

  for (const line of linesOf(bytes)) {
    lineNumber++;
    if (!line) continue;
    recordIndex++;

    let record = parseRecord(line);
    if (!record) {
      tree.lose(line, lineNumber);
      record = parseRecord(entryAfterTear(line));
    }
    if (!record) continue;

    if (record.type === "session" && typeof record.id === "string") {
      header ??= checkHeader(record);
      continue;
    }

    if (header) upgrade(record, header.version ?? 1, recordIndex, tree.entries.at(-1));
    if (isEntry(record)) tree.add(record, lineNumber);
    else tree.lose(line, lineNumber);
  }
  return { header, tree };
}

/** Decodes line by line, as a whole session can be longer than the longest string. */
function* linesOf(bytes: Buffer): Generator<string> {
  let start = 0;
  while (start < bytes.length) {
    const newline = bytes.indexOf(NEWLINE_BYTE, start);
    const end = newline < 0 ? bytes.length : newline;
    // Trimming drops a byte-order mark and a carriage return too.
    yield bytes.toString("utf8", start, end).trim();
    start = end + 1;
  }
}

export function parseRecord(line: string | undefined): Fields | undefined {
  const value = parseJson(line);
  return isRecord(value) ? value : undefined;
}

/** True of an empty file, and of one that was torn in its first line. */
function startsLikeHeader(bytes: Buffer): boolean {
  const start = bytes.toString("utf8", 0, HEADER_START.length).trim();
  return HEADER_START.startsWith(start);
}

function checkHeader(record: Fields): SessionHeader {
  if (Number(record.version) > SESSION_VERSION) {
    throw new Error(
      `its format is version ${record.version}, and this pink reads up to ${SESSION_VERSION}. ` +
        "Update pink",
    );
  }

  const cwd = typeof record.cwd === "string" ? record.cwd : "";
  return { ...record, cwd } as SessionHeader;
}

function headerFromName(file: string): SessionHeader {
  const id = path.basename(file, ".jsonl").replace(/^[^_]*_/, "");
  return { type: "session", id, timestamp: new Date().toISOString(), cwd: "" };
}

/** Brings a record from an older version of the format up to date, in place. */
function upgrade(
  record: Fields,
  version: number,
  index: number,
  previous: SessionEntry | undefined,
): void {
  if (version < 2) {
    record.id = idAt(index);
    record.parentId = previous?.id ?? null;
    if (typeof record.firstKeptEntryIndex === "number") {
      record.firstKeptEntryId = idAt(record.firstKeptEntryIndex);
    }
  }

  if (version < 3 && isRecord(record.message) && record.message.role === "hookMessage") {
    record.message.role = "custom";
  }
}

/** Version 1 has no ids. They derive from the position, so that every load gives the same ones. */
function idAt(index: number): string {
  return index.toString(16).padStart(8, "0");
}

/** Whether a record has the fields that we rely on. One of a type that we do not know passes. */
export function isEntry(record: Fields): record is Fields & SessionEntry {
  if (typeof record.type !== "string" || typeof record.id !== "string") return false;

  switch (record.type) {
    case "message":
      return isRecord(record.message) && isMessage(record.message);
    case "custom_message":
      return isContent(record.content);
    case "compaction":
    case "branch_summary":
      return typeof record.summary === "string";
    case "context_edit":
      if (record.replacement === null) return true;
      return isRecord(record.replacement) && isContent(record.replacement.content);
    case "session_info":
      return isOptionalText(record.name);
    case "label":
      return isOptionalText(record.label);
    default:
      return true;
  }
}

function isOptionalText(value: unknown): boolean {
  return typeof (value ?? "") === "string";
}

function isMessage(message: Fields): boolean {
  switch (message.role) {
    case "assistant":
      fillInUsage(message);
      return isBlockList(message.content);
    case "toolResult":
      return typeof message.toolCallId === "string" && isBlockList(message.content);
    case "user":
    case "custom":
      return isContent(message.content);
    case "bashExecution":
      return typeof message.command === "string" && typeof message.output === "string";
    case "system":
      return isToolList(message.toolsAdded) && isToolList(message.toolsRemoved);
    default:
      return typeof message.role === "string";
  }
}

/** A reply without its counts or its cost is still worth keeping. */
function fillInUsage(message: Fields): void {
  const usage = isRecord(message.usage) ? message.usage : {};
  if (isRecord(usage.cost)) return;

  const empty = emptyUsage();
  message.usage = { ...empty, ...usage, cost: empty.cost };
}

function isToolList(tools: unknown = []): boolean {
  return Array.isArray(tools) && tools.every(isRecord);
}

export function isContent(content: unknown): boolean {
  return typeof content === "string" || isBlockList(content);
}

function isBlockList(content: unknown): boolean {
  return Array.isArray(content) && content.every(isBlock);
}

function isBlock(block: unknown): boolean {
  if (!isRecord(block)) return false;

  switch (block.type) {
    case "text":
      return typeof block.text === "string";
    case "thinking":
      return typeof block.thinking === "string";
    case "image":
      return typeof block.data === "string" && typeof block.mimeType === "string";
    case "toolCall":
      return (
        typeof block.id === "string" && typeof block.name === "string" && isRecord(block.arguments)
      );
    default:
      return typeof block.type === "string";
  }
}
