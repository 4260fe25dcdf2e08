import { createBuiltinTools } from "../../src/tools/builtin.ts";
import { textOf } from "../session/helpers.js";
import { sandbox } from "../support/index.ts";
import { measured } from "../support/measured.js";

/** A sandbox with `use(name, input)`, which runs a built-in tool and adds the result's `text`. */
export async function workshop(files) {
  const box = await sandbox({ files });
  const tools = createBuiltinTools(box.cwd, { images: { autoResize: true } });
  async function use(name, input, signal, onUpdate) {
    const result = await tools
      .find((tool) => tool.name === name)
      .execute("id", input, signal, onUpdate);
    return { ...result, text: textOf(result.content) };
  }
  return { ...box, use };
}

export const numbered = (from, to) =>
  Array.from({ length: to - from + 1 }, (_, at) => `${from + at}\n`).join("");

/** The most memory that the program held, in MB, while the model made one call. */
export async function peakMemory(call, prepare = () => {}) {
  const box = await sandbox({ script: [{ calls: [call] }, "ok"] });
  prepare(box);
  const { megabytes } = await measured(box, ["-p", "go"], { TMPDIR: box.root });
  return { megabytes, text: box.sent().at(-1).content };
}
