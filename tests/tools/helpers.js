import { createBuiltinTools } from "../../src/tools/builtin.ts";
import { textOf } from "../session/helpers.js";
import { sandbox } from "../support/index.ts";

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
  const report = 'process.on("exit", () => console.error(process.resourceUsage().maxRSS))';
  const box = await sandbox({ script: [{ calls: [call] }, "ok"], files: { "report.cjs": report } });
  prepare(box);
  const env = { NODE_OPTIONS: "--require ./report.cjs", TMPDIR: box.root };
  const { stderr } = await box.run(["-p", "go"], { env });
  return { megabytes: Number(stderr) / 1024, text: box.sent().at(-1).content };
}
