import fs from "node:fs";
import * as Type from "typebox/type";
import type { EditorFiles, Tool } from "../protocol/tool.ts";
import { isRecord } from "../support/schema.ts";
import { plural } from "../support/text.ts";
import type { FileDiff } from "./diff.ts";
import { onFile, requireRegularFile, requireText, touchedPaths } from "./files.ts";
import { applyEdits } from "./replace/apply.ts";
import { textResult } from "./result.ts";
import type { SeenFiles, Sighting } from "./seen.ts";
import { storeFile } from "./store.ts";
import { formatSize } from "./truncate.ts";

const editParameter = Type.Object({
  oldText: Type.String(),
  newText: Type.String(),
  replaceAll: Type.Optional(Type.Boolean()),
});

const parameters = Type.Object({
  path: Type.String({ minLength: 1 }),
  edits: Type.Array(editParameter, { minItems: 1 }),
});

/** For files that are somewhere else. */
interface EditOperations {
  readFile(file: string): Promise<Buffer>;
  writeFile(file: string, content: string): Promise<void>;
  access(file: string): Promise<void>;
}

export interface EditToolOptions {
  operations?: EditOperations;
  seen?: SeenFiles;
  editor?(): EditorFiles | undefined;
}

export type EditToolDetails = FileDiff & { seen?: Sighting };

const SIZE_LIMIT = 64 * 2 ** 20;
const REINDENTED =
  "The file is indented differently from your text, and keeps its own indentation.";

export function createEditTool(
  cwd: string,
  { operations, seen, editor }: EditToolOptions = {},
): Tool<typeof parameters, EditToolDetails> {
  return {
    name: "edit",
    label: "edit",
    description:
      "Replace text in a file. Each oldText must match exactly one place in the file as it is " +
      "now, unless replaceAll is set, and none may overlap. All edits apply, or none.",
    promptSnippet: "change parts of a file",
    promptGuidelines: [
      "Put all changes to one file in one edit call, with each oldText as short as is unique.",
    ],
    parameters,
    prepareArguments: wrapSingleEdit,
    effects: (request) => ({
      writes: touchedPaths(cwd, request),
      contentAfter: (before) => applyEdits(before, request.edits).bytes,
    }),
    execute: (_id, { path, edits }, signal, _onUpdate, context) =>
      onFile("edit", cwd, path, async (file) => {
        const { diffTexts } = await import("./diff.ts");
        signal?.throwIfAborted();

        await operations?.access(file);
        const before = operations ? await operations.readFile(file) : readEditable(file);
        const { bytes: after, count, isReindented } = applyEdits(before, edits);

        // An edit shows the model nothing of what others have changed in the file.
        const wasKnown = seen?.state(file, context) === "current";
        if (operations) await operations.writeFile(file, decodeExactly(after));
        else await storeFile(file, after, editor?.(), signal);

        const details = {
          ...diffTexts(path, String(before), String(after)),
          seen: wasKnown ? seen.note(file) : undefined,
        };
        const notes = isReindented ? [REINDENTED] : [];
        return textResult(`Made ${plural(count, "edit")} in ${path}.`, details, notes);
      }),
  };
}

/** Models often send a single edit without the list around it. */
function wrapSingleEdit(args: unknown): unknown {
  if (!isRecord(args) || args.edits !== undefined || args.oldText === undefined) return args;

  const { path, ...edit } = args;
  return { path, edits: [edit] };
}

export function readEditable(file: string): Buffer {
  const { size } = requireRegularFile(file);
  if (size > SIZE_LIMIT) {
    throw new Error(`it is over ${formatSize(SIZE_LIMIT)}. Use a stream editor such as sed`);
  }

  const bytes = fs.readFileSync(file);
  requireText(bytes, size);
  return bytes;
}

/** Keeps a byte-order mark, and throws rather than damage bytes that are not UTF-8. */
function decodeExactly(bytes: Buffer): string {
  return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
}
