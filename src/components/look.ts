import type { ImageProtocol } from "../terminal/capabilities.ts";

interface Look {
  /** Goes before each line of a code block. */
  codeIndent: string;
  mermaid: "off" | "final" | "streaming";
  /** Whether replies and output are set in, to line up with the text after a mark. */
  isPadded: boolean;
  /** Cells at each side of the editor's text. */
  editorPadding: number;
  images: ImageProtocol | false;
  imageColumns: number;
  hasLinks: boolean;
}

/** The settings that change how things are drawn. It stays one object, as the theme does. */
export const look: Look = {
  codeIndent: "  ",
  mermaid: "streaming",
  isPadded: true,
  editorPadding: 0,
  images: false,
  imageColumns: 60,
  hasLinks: false,
};

/** What stands before each row of a reply or of a call's output. */
export function outputMargin(): string {
  return look.isPadded ? "  " : "";
}
