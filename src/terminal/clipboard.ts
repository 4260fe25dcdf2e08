import { writeScratchFile } from "../support/files.ts";
import { execCommand } from "../support/processes.ts";
import { imageTypeOf } from "../tools/images.ts";

const IMAGE_READERS: [command: string, args: string[], decode?: (output: string) => Buffer][] =
  process.platform === "darwin"
    ? [
        [
          "osascript",
          ["-e", "the clipboard as «class PNGf»"],
          (output) => Buffer.from(/PNGf(\w+)/.exec(output)?.[1] ?? "", "hex"),
        ],
      ]
    : [
        ["wl-paste", ["--type", "image/png"]],
        ["xclip", ["-selection", "clipboard", "-target", "image/png", "-out"]],
      ];

/** Over SSH, or with no clipboard program, the terminal itself is asked to copy. */
export async function copyToClipboard(
  text: string,
  write = (data: string): unknown => process.stdout.write(data),
): Promise<void> {
  const copyHere = async (): Promise<void> => (await import("clipboardy")).default.write(text);
  const isCopied =
    !process.env.SSH_CONNECTION &&
    (await copyHere().then(
      () => true,
      () => false,
    ));
  if (!isCopied) write(`\x1b]52;c;${Buffer.from(text).toString("base64")}\x07`);
}

/** The clipboard's text. An image is saved to a file, and the text is that file's path. */
export async function readClipboard(): Promise<string> {
  for (const [command, args, decode] of IMAGE_READERS) {
    const { stdout } = await execCommand(command, args, { encoding: "latin1", timeout: 3000 });
    const bytes = decode?.(stdout) ?? Buffer.from(stdout, "latin1");
    if (imageTypeOf(bytes)) return writeScratchFile("pasted.png", bytes);
  }
  return (await import("clipboardy")).default.read().catch(() => {
    throw new Error(
      "The clipboard cannot be read here. Paste with the terminal's own key, or drop a file on it.",
    );
  });
}
