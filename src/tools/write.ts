import fs from "node:fs";
import { dirname } from "node:path";
import * as Type from "typebox/type";
import type { EditorFiles, Tool } from "../protocol/tool.ts";
import type { FileDiff } from "./diff.ts";
import { onFile, requireRegularFile, touchedPaths } from "./files.ts";
import { textResult } from "./result.ts";
import type { SeenFiles, Sighting } from "./seen.ts";
import { storeFile } from "./store.ts";

const parameters = Type.Object({ path: Type.String({ minLength: 1 }), content: Type.String() });

/** For files that are somewhere else. */
interface WriteOperations {
  writeFile(file: string, content: string): Promise<void>;
  mkdir(directory: string): Promise<void>;
}

export interface WriteToolOptions {
  operations?: WriteOperations;
  seen?: SeenFiles;
  editor?(): EditorFiles | undefined;
}

/** Only an overwrite has a diff. */
export type WriteToolDetails = Partial<Pick<FileDiff, "diff">> & { seen?: Sighting };

const DIFFED_BYTES = 2 ** 20;

export function createWriteTool(
  cwd: string,
  { operations, seen, editor }: WriteToolOptions = {},
): Tool<typeof parameters, WriteToolDetails> {
  return {
    name: "write",
    label: "write",
    description: "Create a file, with its folders, or replace all of its content.",
    promptSnippet: "create or replace a whole file",
    parameters,
    effects: (request) => ({
      writes: touchedPaths(cwd, request),
      contentAfter: () => Buffer.from(request.content),
    }),
    execute: (_id, { path, content }, signal, _onUpdate, context) =>
      onFile("write", cwd, path, async (file) => {
        signal?.throwIfAborted();
        const bytes = Buffer.from(content);
        const report = `Wrote ${bytes.length} bytes to ${path}.`;

        if (operations) {
          await operations.mkdir(dirname(file));
          await operations.writeFile(file, content);
          return textResult<WriteToolDetails>(report);
        }

        const before = textToDiff(file);
        if (seen?.state(file, context) === "changed") {
          throw new Error(
            "it has changed since you last saw it. Read it again, and keep those changes",
          );
        }
        await storeFile(file, bytes, editor?.(), signal);

        const details: WriteToolDetails = { seen: seen?.note(file) };
        if (before) {
          const { diffTexts } = await import("./diff.ts");
          details.diff = diffTexts(path, before, content).diff;
        }
        return textResult(report, details);
      }),
  };
}

/** What a file holds, unless it is missing, large or binary. */
function textToDiff(file: string): string | undefined {
  if (!fs.existsSync(file) || requireRegularFile(file).size > DIFFED_BYTES) return undefined;

  const text = fs.readFileSync(file, "utf8");
  return text.includes("\0") ? undefined : text;
}
