import fs from "node:fs";
import * as Type from "typebox/type";
import type { EditorFiles, Tool, ToolResult } from "../protocol/tool.ts";
import { CHUNK_BYTES, type ExcerptDetails, excerpt } from "./excerpt.ts";
import { onFile, requireRegularFile, requireText, SNIFFED_BYTES, touchedPaths } from "./files.ts";
import { IMAGE_FILE_LIMIT, imageTypeOf, prepareImage } from "./images.ts";
import type { SeenFiles, Sighting } from "./seen.ts";
import { formatSize } from "./truncate.ts";

const parameters = Type.Object({
  path: Type.String({ minLength: 1 }),
  offset: Type.Optional(Type.Number({ description: "First line, from 1" })),
  limit: Type.Optional(Type.Number({ description: "Number of lines" })),
});

/** A tool that calls this one also gets the text uncut, from a file of up to this size. */
const PROGRAM_FILE_LIMIT = 16 * 2 ** 20;

/** For files that are somewhere else. */
interface ReadOperations {
  readFile(file: string): Promise<Buffer>;
  access(file: string): Promise<void>;
}

export interface ReadToolOptions {
  autoResizeImages?: boolean;
  operations?: ReadOperations;
  seen?: SeenFiles;
  editor?(): EditorFiles | undefined;
}

export interface ReadToolDetails extends ExcerptDetails {
  seen?: Sighting;
}

/** A file's content, on this machine or not. */
interface Source {
  size: number;
  /** Enough to tell what kind of file it is. */
  start: Buffer;
  whole(): Buffer;
  chunks(): Iterable<Buffer>;
}

export function createReadTool(
  cwd: string,
  { operations, seen, editor, autoResizeImages }: ReadToolOptions = {},
): Tool<typeof parameters, ReadToolDetails> {
  return {
    name: "read",
    label: "read",
    description:
      "Read a text file or an image. Shows up to 2000 lines or 50KB; page with offset and limit.",
    promptSnippet: "read a file",
    promptGuidelines: ["Use read, not cat, to look at a file."],
    annotations: { readOnlyHint: true },
    parameters,
    effects: (request) => ({ reads: touchedPaths(cwd, request) }),
    execute: (_id, { path, offset = 1, limit }, signal, _update, context) =>
      onFile("read", cwd, path, async (file) => {
        const unsaved = await editor?.()?.unsaved(file, signal);
        const bytes = operations ? await readRemote(file, operations) : unsaved;
        const source = bytes ? sourceOf(bytes) : localSource(file);

        const mimeType = imageTypeOf(source.start);
        if (mimeType) return readImage(source, mimeType, autoResizeImages);

        requireText(source.start, source.size);
        const sighting = operations ? undefined : seen?.note(file, unsaved);

        const lineCount = limit ? wholeFromOne(limit) : undefined;
        const result = await excerpt(source.chunks(), wholeFromOne(offset), lineCount, signal);
        if (context?.parentToolCallId && source.size <= PROGRAM_FILE_LIMIT) {
          result.structuredContent = exactLines(source.whole(), wholeFromOne(offset), lineCount);
        }
        return { ...result, details: { ...result.details, seen: sighting } };
      }),
  };
}

function wholeFromOne(value: number): number {
  return Math.max(1, Math.floor(value));
}

function exactLines(bytes: Buffer, from: number, count = Number.POSITIVE_INFINITY): string {
  const lines = new TextDecoder().decode(bytes).split(/(?<=\n)/);
  return lines.slice(from - 1, from - 1 + count).join("");
}

async function readImage(
  source: Source,
  mimeType: string,
  autoResize: boolean | undefined,
): Promise<ToolResult<ReadToolDetails>> {
  if (source.size > IMAGE_FILE_LIMIT) {
    throw new Error(`the image is over ${formatSize(IMAGE_FILE_LIMIT)}`);
  }

  const image = await prepareImage(source.whole(), mimeType, autoResize);
  return { content: [{ type: "text", text: `Image (${image.mimeType})` }, image] };
}

async function readRemote(file: string, operations: ReadOperations): Promise<Buffer> {
  await operations.access(file);
  return operations.readFile(file);
}

function sourceOf(bytes: Buffer): Source {
  return { size: bytes.length, start: bytes, whole: () => bytes, chunks: () => [bytes] };
}

function localSource(file: string): Source {
  const { size } = requireRegularFile(file);
  const [start = Buffer.alloc(0)] = chunksOf(file, SNIFFED_BYTES);
  // Files that the system makes up, as in /proc, have content and a size of 0.
  const chunkSize = Math.min(CHUNK_BYTES, Math.max(size, SNIFFED_BYTES));
  return {
    size,
    start,
    whole: () => fs.readFileSync(file),
    chunks: () => chunksOf(file, chunkSize),
  };
}

/** Each chunk reuses one buffer. */
function* chunksOf(file: string, chunkSize: number): Generator<Buffer> {
  const descriptor = fs.openSync(file, "r");
  const buffer = Buffer.allocUnsafe(chunkSize);
  try {
    while (true) {
      const length = fs.readSync(descriptor, buffer);
      if (length === 0) return;
      yield buffer.subarray(0, length);
    }
  } finally {
    fs.closeSync(descriptor);
  }
}
