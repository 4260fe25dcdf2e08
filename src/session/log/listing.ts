import fs from "node:fs";
import path from "node:path";
import { messageOf } from "../../protocol/entries.ts";
import { textOf, type UserMessage } from "../../protocol/messages.ts";
import { getAgentDir } from "../../support/paths.ts";
import { isRecord } from "../../support/schema.ts";
import { isContent, parseRecord, readSession } from "./read.ts";

export interface SessionInfo {
  path: string;
  id: string;
  cwd: string;
  name?: string;
  parentSessionPath?: string;
  created: Date;
  modified: Date;
  messageCount: number;
  firstMessage: string;
  /** Parses the whole file on first use, so it is not enumerable. */
  readonly allMessagesText: string;
}

export type ListProgress = (loaded: number, total: number) => void;

const HEADER_BYTES = 16_384;

function sessionsRoot(agentDir = getAgentDir()): string {
  return path.join(agentDir, "sessions");
}

export function defaultSessionDir(cwd: string, agentDir?: string): string {
  return path.join(
    sessionsRoot(agentDir),
    `--${cwd.replace(/^[/\\]/, "").replace(/[/\\:]/g, "-")}--`,
  );
}

const namesIn = (directory: string): string[] =>
  fs.statSync(directory, { throwIfNoEntry: false })?.isDirectory()
    ? fs.readdirSync(directory).map((name) => path.join(directory, name))
    : [];

/** Session files, newest first: those of `cwd`, or without it those of every project. */
export function sessionFiles(cwd: string | undefined, sessionDir: string | undefined): string[] {
  const directories = sessionDir
    ? [sessionDir]
    : cwd
      ? [defaultSessionDir(cwd)]
      : namesIn(sessionsRoot());
  return directories
    .flatMap(namesIn)
    .filter((file) => file.endsWith(".jsonl"))
    .map((file) => ({ file, stat: fs.statSync(file, { throwIfNoEntry: false }) }))
    .flatMap(({ file, stat }) => (stat?.isFile() ? [{ file, time: stat.mtimeMs }] : []))
    .sort((a, b) => b.time - a.time || b.file.localeCompare(a.file))
    .map(({ file }) => file);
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

/** Different folders can share a session directory. A file whose header is lost counts for all of them. */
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

/** Searches the bytes and parses three lines. Quotes inside JSON strings are escaped, so text cannot match. */
function describe(file: string, bytes: Buffer): SessionInfo | undefined {
  const header = recordAround(bytes, 0);
  const prompt = recordAround(bytes, bytes.indexOf('"role":"user"'))?.message;
  if (header?.type !== "session" && !prompt) return undefined;
  const text = (value: unknown): string | undefined =>
    typeof value === "string" && value ? value : undefined;
  const modified = fs.statSync(file, { throwIfNoEntry: false })?.mtime ?? new Date();
  let messageCount = 0;
  const marker = Buffer.from('"type":"message"');
  for (let at = bytes.indexOf(marker); at >= 0; at = bytes.indexOf(marker, at + marker.length))
    messageCount++;
  return withFullText({
    path: file,
    id: text(header?.id) ?? path.basename(file, ".jsonl"),
    cwd: text(header?.cwd) ?? "",
    name: text(recordAround(bytes, bytes.lastIndexOf('"type":"session_info"'))?.name),
    parentSessionPath: text(header?.parentSession),
    created: new Date(text(header?.timestamp) ?? modified),
    modified,
    messageCount,
    firstMessage:
      isRecord(prompt) && isContent(prompt.content)
        ? textOf(prompt.content as UserMessage["content"], " ")
        : "",
  });
}

function withFullText(info: Omit<SessionInfo, "allMessagesText">): SessionInfo {
  let text: string | undefined;
  const get = (): string => {
    text ??= readSession(info.path)
      .entries.map(messageOf)
      .flatMap((message) =>
        message?.role === "user" || message?.role === "assistant"
          ? [textOf(message.content, " ")]
          : [],
      )
      .join(" ");
    return text;
  };
  return Object.defineProperty(info, "allMessagesText", { get }) as SessionInfo;
}

function recordAround(bytes: Buffer, position: number): Record<string, unknown> | undefined {
  if (position < 0) return undefined;
  const end = bytes.indexOf(0x0a, position);
  return parseRecord(
    bytes.toString("utf8", bytes.lastIndexOf(0x0a, position) + 1, end < 0 ? undefined : end).trim(),
  );
}
