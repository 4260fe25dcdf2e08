import fs from "node:fs";
import path from "node:path";
import { messageOf } from "../../protocol/entries.ts";
import { textOf, type UserMessage } from "../../protocol/messages.ts";
import { getAgentDir } from "../../support/paths.ts";
import { isRecord } from "../../support/schema.ts";
import { countExchanged } from "./count.ts";
import { isContent, MESSAGE_MARKER, NEWLINE_BYTE, parseRecord, readSession } from "./read.ts";

export interface SessionInfo {
  path: string;
  id: string;
  cwd: string;
  name?: string;
  parentSessionPath?: string;
  created: Date;
  modified: Date;
  /** Every message in the file, tools' results included. */
  messageCount: number;
  /** Prompts and their answers. */
  exchangedCount: number;
  firstMessage: string;
  /** Parses the whole file on first use, so it is not enumerable. */
  readonly allMessagesText: string;
}

export type ListProgress = (loaded: number, total: number) => void;

const HEADER_BYTES = 16_384;
const ROLE_MARKER = Buffer.from('"role":"');
const QUOTE_BYTE = 0x22;

function sessionsRoot(agentDir = getAgentDir()): string {
  return path.join(agentDir, "sessions");
}

export function defaultSessionDir(cwd: string, agentDir?: string): string {
  const flattened = cwd.replace(/^[/\\]/, "").replace(/[/\\:]/g, "-");
  return path.join(sessionsRoot(agentDir), `--${flattened}--`);
}

function pathsIn(directory: string): string[] {
  const stat = fs.statSync(directory, { throwIfNoEntry: false });
  if (!stat?.isDirectory()) return [];
  return fs.readdirSync(directory).map((name) => path.join(directory, name));
}

function sessionDirectories(cwd: string | undefined, sessionDir: string | undefined): string[] {
  if (sessionDir) return [sessionDir];
  if (cwd) return [defaultSessionDir(cwd)];
  return pathsIn(sessionsRoot());
}

/** Session files, newest first: those of `cwd`, or without it those of every project. */
export function sessionFiles(cwd: string | undefined, sessionDir: string | undefined): string[] {
  const found: { file: string; modifiedAt: number }[] = [];
  for (const file of sessionDirectories(cwd, sessionDir).flatMap(pathsIn)) {
    if (!file.endsWith(".jsonl")) continue;
    const stat = fs.statSync(file, { throwIfNoEntry: false });
    if (stat?.isFile()) found.push({ file, modifiedAt: stat.mtimeMs });
  }

  found.sort((a, b) => b.modifiedAt - a.modifiedAt || b.file.localeCompare(a.file));
  return found.map(({ file }) => file);
}

/** The id and directory in a file's first line; nothing when that line is unreadable. */
export function peekHeader(file: string): { id?: unknown; cwd?: unknown } {
  try {
    const descriptor = fs.openSync(file, "r");
    const bytes = Buffer.alloc(HEADER_BYTES);
    const length = fs.readSync(descriptor, bytes);
    fs.closeSync(descriptor);
    return recordAround(bytes.subarray(0, length), 0) ?? {};
  } catch {
    return {};
  }
}

/**
 * Different folders can share a session directory. A file whose header is lost counts for all of
 * them.
 */
export function belongsTo(file: string, cwd: string): boolean {
  return (peekHeader(file).cwd ?? cwd) === cwd;
}

export async function describeSessions(
  files: string[],
  onProgress?: ListProgress,
): Promise<SessionInfo[]> {
  const sessions: SessionInfo[] = [];
  for (const [index, file] of files.entries()) {
    const bytes = await fs.promises.readFile(file).catch(() => undefined);
    const info = bytes && describe(file, bytes);
    if (info) sessions.push(info);
    onProgress?.(index + 1, files.length);
  }
  return sessions;
}

/**
 * Searches the bytes and parses three lines. Quotes inside JSON strings are escaped, so text cannot
 * match.
 */
function describe(file: string, bytes: Buffer): SessionInfo | undefined {
  const header = recordAround(bytes, 0);
  const firstPrompt = recordAround(bytes, bytes.indexOf('"role":"user"'))?.message;
  if (header?.type !== "session" && !firstPrompt) return undefined;

  const lastNaming = recordAround(bytes, bytes.lastIndexOf('"type":"session_info"'));
  const modified = fs.statSync(file, { throwIfNoEntry: false })?.mtime ?? new Date();
  const roles = rolesIn(bytes);
  return withFullText({
    path: file,
    id: asText(header?.id) ?? path.basename(file, ".jsonl"),
    cwd: asText(header?.cwd) ?? "",
    name: asText(lastNaming?.name),
    parentSessionPath: asText(header?.parentSession),
    created: new Date(asText(header?.timestamp) ?? modified),
    modified,
    messageCount: roles.length,
    exchangedCount: countExchanged(roles),
    firstMessage: textOfPrompt(firstPrompt),
  });
}

/** Nothing, for an empty string too. */
function asText(value: unknown): string | undefined {
  return typeof value === "string" && value ? value : undefined;
}

/** The role of each message. One that is cut off before its role has none. */
function rolesIn(bytes: Buffer): string[] {
  const roles: string[] = [];
  let position = bytes.indexOf(MESSAGE_MARKER);
  while (position >= 0) {
    const marker = bytes.indexOf(ROLE_MARKER, position);
    if (marker < 0) break;

    const start = marker + ROLE_MARKER.length;
    roles.push(bytes.toString("latin1", start, bytes.indexOf(QUOTE_BYTE, start)));
    position = bytes.indexOf(MESSAGE_MARKER, start);
  }
  return roles;
}

function textOfPrompt(message: unknown): string {
  if (!isRecord(message) || !isContent(message.content)) return "";
  return textOf(message.content as UserMessage["content"], " ");
}

function withFullText(info: Omit<SessionInfo, "allMessagesText">): SessionInfo {
  let text: string | undefined;
  function get(): string {
    text ??= conversationText(info.path);
    return text;
  }
  return Object.defineProperty(info, "allMessagesText", { get }) as SessionInfo;
}

function conversationText(file: string): string {
  const messages = readSession(file).entries.map(messageOf);
  return messages
    .filter((message) => message?.role === "user" || message?.role === "assistant")
    .map((message) => textOf(message.content, " "))
    .join(" ");
}

/** The record on the line that holds a position. */
function recordAround(bytes: Buffer, position: number): Record<string, unknown> | undefined {
  if (position < 0) return undefined;

  const start = bytes.lastIndexOf(NEWLINE_BYTE, position) + 1;
  const newline = bytes.indexOf(NEWLINE_BYTE, position);
  const end = newline < 0 ? bytes.length : newline;
  return parseRecord(bytes.toString("utf8", start, end).trim());
}
