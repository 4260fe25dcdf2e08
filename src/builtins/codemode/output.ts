import type { UserContent } from "../../protocol/messages.ts";
import { errorText } from "../../support/errors.ts";
import { writeScratchFile } from "../../support/files.ts";
import { imageTypeOf, prepareImage } from "../../tools/images.ts";
import type { OutputKind } from "./vm/protocol.ts";

const CHARACTERS_PER_TOKEN = 4;
const MOST_IMAGES = 20;

interface Shown {
  content: UserContent[];
  fullOutputPath?: string;
}

/** What a script has put out. */
export class ScriptOutput {
  private readonly items: { kind: OutputKind; text: string }[] = [];
  private readonly logged: string[] = [];

  add(kind: OutputKind, text: string): void {
    if (kind === "console") this.logged.push(text);
    else this.items.push({ kind, text });
  }

  /** As the model gets it. Text beyond the limit loses its middle, and is saved whole. */
  async show(maxTokens: number, autoResize: boolean): Promise<Shown> {
    const content = await this.blocks(autoResize);
    const whole = content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");
    const half = Math.ceil((maxTokens * CHARACTERS_PER_TOKEN) / 2);
    if (whole.length <= 2 * half) return { content };

    const fullOutputPath = writeScratchFile("output.txt", whole);
    const gap = `[${whole.length - 2 * half} characters left out. All is in ${fullOutputPath}.]`;
    const text = [whole.slice(0, half), gap, whole.slice(-half)].join("\n");
    const images = content.filter(({ type }) => type === "image");
    return { content: [textBlock(text), ...images], fullOutputPath };
  }

  private async blocks(autoResize: boolean): Promise<UserContent[]> {
    const total = this.items.filter(({ kind }) => kind === "text").length;
    const count = { text: 0, image: 0 };
    const blocks: UserContent[] = [];

    for (const { kind, text } of this.items) {
      if (kind === "text") {
        const heading = total > 1 ? `==> text ${++count.text}/${total} <==\n` : "";
        blocks.push(textBlock(heading + text));
      } else if (++count.image <= MOST_IMAGES) {
        blocks.push(...(await imageBlocks(text, autoResize)));
      }
    }

    if (count.image > MOST_IMAGES) {
      blocks.push(textBlock(`[Only the first ${MOST_IMAGES} of ${count.image} images are shown.]`));
    }
    if (this.logged.length > 0) {
      blocks.push(textBlock(`<console_output>\n${this.logged.join("\n")}\n</console_output>`));
    }
    return blocks;
  }
}

export function textBlock(text: string): UserContent {
  return { type: "text", text: text.toWellFormed() };
}

/** Neighbouring texts become one, with a line each. */
export function joined(blocks: UserContent[]): UserContent[] {
  const result: UserContent[] = [];
  for (const block of blocks) {
    const last = result.at(-1);
    if (last?.type === "text" && block.type === "text") last.text += `\n${block.text}`;
    else result.push({ ...block });
  }
  return result;
}

async function imageBlocks(base64: string, autoResize: boolean): Promise<UserContent[]> {
  const bytes = Buffer.from(base64, "base64");
  const mimeType = imageTypeOf(bytes);
  if (!mimeType) return [textBlock("[An image is left out: it is damaged.]")];

  try {
    const image = await prepareImage(bytes, mimeType, autoResize);
    const file = writeScratchFile(mimeType.replace("/", "."), bytes);
    return [textBlock(`[Image, saved in ${file}]`), image];
  } catch (error) {
    return [textBlock(`[An image is left out: ${errorText(error)}]`)];
  }
}
