import fs from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import * as Type from "typebox/type";
import type { Tool, ToolResult } from "../protocol/tool.ts";
import { onFile, requireRegularFile, type SeenFiles, type Sighting } from "./files.ts";
import { IMAGE_FILE_LIMIT, imageTypeOf, prepareImage } from "./images.ts";
import { textResult } from "./result.ts";
import {
  countNewlines,
  DEFAULT_MAX_BYTES,
  formatSize,
  type TruncationResult,
  truncateHead,
} from "./truncate.ts";

const parameters = Type.Object({
  path: Type.String({ minLength: 1 }),
  offset: Type.Optional(Type.Number({ description: "First line, from 1" })),
  limit: Type.Optional(Type.Number({ description: "Number of lines" })),
});

export interface ReadToolOptions {
  autoResizeImages?: boolean;
  /** For files that are somewhere else. */
  operations?: { readFile(file: string): Promise<Buffer>; access(file: string): Promise<void> };
  seen?: SeenFiles;
}

export interface ReadToolDetails {
  truncation?: TruncationResult;
  lines?: { from: number; to: number; total: number };
  seen?: Sighting;
}

const CHUNK_BYTES = 2 ** 20;

export function createReadTool(
  cwd: string,
  options: ReadToolOptions = {},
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
    execute: (_id, { path, offset = 1, limit }, signal) =>
      onFile("read", cwd, path, async (file) => {
        await options.operations?.access(file);
        const remote = await options.operations?.readFile(file);
        const size = remote?.length ?? requireRegularFile(file).size;
        const [start = Buffer.alloc(0)] = remote ? [remote] : chunksOf(file, 8192);
        const mimeType = imageTypeOf(start);
        if (mimeType) {
          if (size > IMAGE_FILE_LIMIT)
            throw new Error(`the image is over ${formatSize(IMAGE_FILE_LIMIT)}`);
          const image = await prepareImage(
            remote ?? fs.readFileSync(file),
            mimeType,
            options.autoResizeImages,
          );
          return { content: [{ type: "text", text: `Image (${image.mimeType})` }, image] };
        }
        requireText(start, size);
        const seen = remote ? undefined : options.seen?.note(file);
        const chunks = remote
          ? [remote]
          : chunksOf(file, Math.min(CHUNK_BYTES, Math.max(size, 8192)));
        const result = await excerpt(
          chunks,
          Math.max(1, Math.floor(offset)),
          limit && Math.max(1, Math.floor(limit)),
          signal,
        );
        return { ...result, details: { ...result.details, seen } };
      }),
  };
}

export function requireText(start: Buffer, size: number): void {
  if (/^(\xff\xfe|\xfe\xff)/.test(start.toString("latin1", 0, 2)))
    throw new Error("it is UTF-16 text. Convert it with iconv");
  if (start.subarray(0, 8192).includes(0))
    throw new Error(`it is a binary file of ${formatSize(size)}`);
}

/** Each chunk reuses one buffer. */
function* chunksOf(file: string, size: number): Generator<Buffer> {
  const descriptor = fs.openSync(file, "r");
  const buffer = Buffer.allocUnsafe(size);
  try {
    for (
      let length = fs.readSync(descriptor, buffer);
      length > 0;
      length = fs.readSync(descriptor, buffer)
    )
      yield buffer.subarray(0, length);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Keeps only a little more than can be shown, and counts the rest. */
async function excerpt(
  chunks: Iterable<Buffer>,
  from: number,
  limit: number | undefined,
  signal: AbortSignal | undefined,
): Promise<ToolResult<ReadToolDetails>> {
  let kept = Buffer.alloc(0);
  let [newlines, totalBytes, endsInNewline] = [0, 0, true];
  for (const chunk of chunks) {
    let at = 0;
    for (; newlines < from - 1 && chunk.includes(0x0a, at); newlines++)
      at = chunk.indexOf(0x0a, at) + 1;
    const room = DEFAULT_MAX_BYTES + 8 - kept.length;
    if (newlines >= from - 1 && room > 0)
      kept = Buffer.concat([kept, chunk.subarray(at, at + room)]);
    newlines += countNewlines(chunk.subarray(at));
    totalBytes += chunk.length;
    endsInNewline = chunk.at(-1) === 0x0a;
    if (totalBytes > CHUNK_BYTES) await nextTurn(undefined, { signal });
  }
  const total = newlines + Number(!endsInNewline);
  if (total === 0) return textResult("", {}, "The file is empty.");
  if (from > total) throw new Error(`offset ${from} is past its last line, ${total}`);
  const text = new TextDecoder().decode(kept);
  const wanted = limit && from + limit <= total ? `${text.split("\n", limit).join("\n")}\n` : text;
  const cut = { ...truncateHead(wanted), totalLines: total, totalBytes };
  const to = from + Math.max(cut.outputLines, 1) - 1;
  const details = { ...(cut.truncated && { truncation: cut }), lines: { from, to, total } };
  return textResult(
    cut.firstLineExceedsLimit ? wanted.slice(0, DEFAULT_MAX_BYTES / 4) : cut.content,
    details,
    cut.firstLineExceedsLimit &&
      `Line ${from} is over 50KB, so this is only its start. Use bash for the rest.`,
    to < total && `Lines ${from}-${to} of ${total}. Continue with offset=${to + 1}.`,
  );
}
