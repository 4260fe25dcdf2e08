import { writeScratchFile } from "../support/files.ts";
import { execCommand } from "../support/processes.ts";
import { imageTypeOf } from "../tools/images.ts";

/** A program that prints the clipboard's image. */
interface ImageReader {
  command: string;
  args: string[];
  decode(output: string): Buffer;
}

const fromBinary = (output: string): Buffer => Buffer.from(output, "latin1");

function fromAppleScript(output: string): Buffer {
  const digits = /PNGf(\w+)/.exec(output)?.[1] ?? "";
  return Buffer.from(digits, "hex");
}

const MAC_READERS: ImageReader[] = [
  { command: "osascript", args: ["-e", "the clipboard as «class PNGf»"], decode: fromAppleScript },
];
const OTHER_READERS: ImageReader[] = [
  { command: "wl-paste", args: ["--type", "image/png"], decode: fromBinary },
  {
    command: "xclip",
    args: ["-selection", "clipboard", "-target", "image/png", "-out"],
    decode: fromBinary,
  },
];

/** Over SSH, or with no clipboard program, the terminal itself is asked to copy. */
export async function copyToClipboard(
  text: string,
  write = (data: string): unknown => process.stdout.write(data),
): Promise<void> {
  const isCopied = !process.env.SSH_CONNECTION && (await copyWithProgram(text));
  if (!isCopied) write(`\x1b]52;c;${Buffer.from(text).toString("base64")}\x07`);
}

/** Says whether it worked. */
async function copyWithProgram(text: string): Promise<boolean> {
  try {
    const { default: clipboard } = await import("clipboardy");
    await clipboard.write(text);
    return true;
  } catch {
    return false;
  }
}

/** The clipboard's text. An image is saved to a file, and the text is that file's path. */
export async function readClipboard(): Promise<string> {
  const image = await readImage();
  if (image) return writeScratchFile("pasted.png", image);

  const { default: clipboard } = await import("clipboardy");
  try {
    return await clipboard.read();
  } catch {
    throw new Error(
      "The clipboard cannot be read here. Paste with the terminal's own key, or drop a file on it.",
    );
  }
}

async function readImage(): Promise<Buffer | undefined> {
  const readers = process.platform === "darwin" ? MAC_READERS : OTHER_READERS;
  for (const { command, args, decode } of readers) {
    const { stdout } = await execCommand(command, args, { encoding: "latin1", timeout: 3000 });
    const bytes = decode(stdout);
    if (imageTypeOf(bytes)) return bytes;
  }
  return undefined;
}
