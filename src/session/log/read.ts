import fs from "node:fs";
import path from "node:path";
import { SESSION_VERSION, type SessionEntry, type SessionHeader } from "../../protocol/entries.ts";
import { emptyUsage } from "../../protocol/messages.ts";
import { errorCode, errorText } from "../../support/errors.ts";
import { isRecord, parseJson } from "../../support/schema.ts";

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

const HEADER_START = '{"type":"session"';
const ENTRY_START = /\{"type":"\w+","id":"([^"]+)","parentId":(?:"([^"]+)"|null)/g;
const LINES_NAMED = 10;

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
  const tree = new MendedTree();
  let header: SessionHeader | undefined;
  let number = 0;
  let recordIndex = 0;
  for (const line of linesOf(bytes)) {
    number++;
    if (!line) continue;
    const record = parseRecord(line) ?? tree.salvage(line, number);
    if (record?.type === "session" && typeof record.id === "string") header ??= checkHeader(record);
    else if (record) {
      if (header) upgrade(record, header.version ?? 1, recordIndex, tree.entries.at(-1));
      if (isEntry(record)) tree.add(record, number);
      else tree.lose(line, number);
    }
    recordIndex++;
  }
  const tornHeader = HEADER_START.startsWith(bytes.toString("utf8", 0, HEADER_START.length).trim());
  if (!header && tree.entries.length === 0 && !tornHeader)
    throw new Error("it is not a session file, which is JSON lines in UTF-8");
  return {
    header: { ...(header ?? headerFromName(file)), version: SESSION_VERSION },
    entries: tree.entries,
    warnings: tree.warnings(file),
    size: bytes.length,
    endsInNewline: bytes.at(-1) === 0x0a,
    outdated: header?.version !== SESSION_VERSION,
  };
}

/** Decodes line by line, as a whole session can be longer than the longest string. `trim` drops BOM and CR. */
function* linesOf(bytes: Buffer): Generator<string> {
  for (let start = 0; start < bytes.length; ) {
    const found = bytes.indexOf(0x0a, start);
    const end = found < 0 ? bytes.length : found;
    yield bytes.toString("utf8", start, end).trim();
    start = end + 1;
  }
}

export function parseRecord(line: string): Fields | undefined {
  const value = parseJson(line);
  return isRecord(value) ? value : undefined;
}

function checkHeader(record: Fields): SessionHeader {
  if (Number(record.version) > SESSION_VERSION) {
    throw new Error(
      `its format is version ${record.version}, and this pink reads up to ${SESSION_VERSION}. Update pink`,
    );
  }
  return { ...record, cwd: typeof record.cwd === "string" ? record.cwd : "" } as SessionHeader;
}

function headerFromName(file: string): SessionHeader {
  const id = path.basename(file, ".jsonl").replace(/^[^_]*_/, "");
  return { type: "session", id, timestamp: new Date().toISOString(), cwd: "" };
}

/** Version 1 is a list without ids. They derive from the position, so that every load gives the same ones. */
function upgrade(
  record: Fields,
  version: number,
  index: number,
  previous: SessionEntry | undefined,
): void {
  const idAt = (position: number): string => position.toString(16).padStart(8, "0");
  if (version < 2) {
    record.id = idAt(index);
    record.parentId = previous?.id ?? null;
    if (typeof record.firstKeptEntryIndex === "number")
      record.firstKeptEntryId = idAt(record.firstKeptEntryIndex);
  }
  if (version < 3 && isRecord(record.message) && record.message.role === "hookMessage")
    record.message.role = "custom";
}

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
      return (
        record.replacement === null ||
        (isRecord(record.replacement) && isContent(record.replacement.content))
      );
    case "session_info":
      return typeof (record.name ?? "") === "string";
    case "label":
      return typeof (record.label ?? "") === "string";
    default:
      return true;
  }
}

function isMessage(message: Fields): boolean {
  switch (message.role) {
    case "assistant":
      if (!isRecord(message.usage) || !isRecord(message.usage.cost)) {
        message.usage = {
          ...emptyUsage(),
          ...(isRecord(message.usage) && message.usage),
          cost: emptyUsage().cost,
        };
      }
      return Array.isArray(message.content) && isContent(message.content);
    case "toolResult":
      return (
        typeof message.toolCallId === "string" &&
        Array.isArray(message.content) &&
        isContent(message.content)
      );
    case "user":
    case "custom":
      return isContent(message.content);
    case "bashExecution":
      return typeof message.command === "string" && typeof message.output === "string";
    case "system":
      return [message.toolsAdded, message.toolsRemoved].every(
        (tools = []) => Array.isArray(tools) && tools.every(isRecord),
      );
    default:
      return typeof message.role === "string";
  }
}

const BLOCK_TEXTS = new Map<unknown, string[]>([
  ["text", ["text"]],
  ["thinking", ["thinking"]],
  ["image", ["data", "mimeType"]],
  ["toolCall", ["id", "name"]],
]);

export function isContent(content: unknown): boolean {
  const isBlock = (block: unknown): boolean =>
    isRecord(block) &&
    (BLOCK_TEXTS.get(block.type) ?? ["type"]).every((field) => typeof block[field] === "string") &&
    (block.type !== "toolCall" || isRecord(block.arguments));
  return typeof content === "string" || (Array.isArray(content) && content.every(isBlock));
}

/** Links entries across lost lines, so that the history on both sides of one stays connected. */
class MendedTree {
  readonly entries: SessionEntry[] = [];
  /** From an id in the file to the id in the tree, which differs when the file repeats one. */
  private readonly ids = new Map<string, string>();
  private readonly lostParents = new Map<string, string | null>();
  private readonly skipped: number[] = [];
  private readonly relinked: number[] = [];

  add(entry: SessionEntry, line: number): void {
    const written = entry.id;
    entry.parentId = entry.parentId === null ? null : this.findParent(entry, line);
    while (this.ids.has(entry.id)) entry.id += `-${line}`;
    // Entries that were added after an earlier load know it by its new id.
    this.ids.set(written, entry.id).set(entry.id, entry.id);
    this.entries.push(entry);
  }

  lose(text: string, line: number): void {
    const [start] = text.matchAll(ENTRY_START);
    if (start?.[1]) this.lostParents.set(start[1], start[2] ?? null);
    this.skipped.push(line);
  }

  /** A writer that does not look for a torn line appends its next entry to that same line. */
  salvage(text: string, line: number): Fields | undefined {
    this.lose(text, line);
    const last = [...text.matchAll(ENTRY_START)].at(-1);
    return last?.index ? parseRecord(text.slice(last.index)) : undefined;
  }

  warnings(file: string): string[] {
    const name = (lines: number[]): string => {
      const named = [...new Set(lines)];
      const more = named.length > LINES_NAMED ? ` and ${named.length - LINES_NAMED} more` : "";
      return `${file}, line ${named.slice(0, LINES_NAMED).join(", line ")}${more}`;
    };
    return [
      ...(this.skipped.length
        ? [`${name(this.skipped)}: damaged and skipped. The rest of the session is intact.`]
        : []),
      ...(this.relinked.length
        ? [`${name(this.relinked)}: the entry before it is missing, so it follows the line above.`]
        : []),
    ];
  }

  /** A missing parent gets an empty stand-in under its own id, so that whatever else points at it still works. */
  private findParent({ id, parentId, timestamp }: SessionEntry, line: number): string | null {
    const previous = this.entries.at(-1)?.id ?? null;
    const known = parentId === null ? undefined : this.ids.get(parentId);
    if (known !== undefined) return known;
    if (this.skipped.length === 0) this.relinked.push(line);
    if (typeof parentId !== "string" || parentId === id) return previous;
    const remembered = this.lostParents.get(parentId);
    const above = remembered === null ? null : (this.ids.get(remembered ?? "") ?? previous);
    this.ids.set(parentId, parentId);
    this.entries.push({
      type: "custom",
      customType: "pink.lost-line",
      id: parentId,
      parentId: above,
      timestamp,
    });
    return parentId;
  }
}
