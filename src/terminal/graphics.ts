// Pictures in the terminal. A row holds only a short mark, for which the screen sends the picture.
import { randomInt } from "node:crypto";
import type { ImageProtocol } from "./capabilities.ts";

export interface Picture {
  protocol: ImageProtocol;
  /** Base64, which is decoded and encoded again before it goes into a sequence. */
  data: string;
  isPng: boolean;
  columns: number;
  rows: number;
}

const PICTURE_MARK = /\x1b_pink:picture(\d+)\x07/;
const KITTY_CHUNK = 4096;
/** kitty draws a picture over this character, so it scrolls and is cut as any text is. */
const KITTY_CELL = "\u{10eeee}";
/** The protocol's accents for the first rows, in order. Cells without one follow their neighbour. */
const ROW_ACCENTS = [
  0x305, 0x30d, 0x30e, 0x310, 0x312, 0x33d, 0x33e, 0x33f, 0x346, 0x34a, 0x34b, 0x34c, 0x350, 0x351,
  0x352, 0x357, 0x35b, 0x363, 0x364, 0x365, 0x366, 0x367, 0x368, 0x369, 0x36a, 0x36b, 0x36c, 0x36d,
].map((code) => String.fromCodePoint(code));

export const MOST_PICTURE_ROWS = ROW_ACCENTS.length;

const pictures = new Map<number, Picture>();
/** A kitty id is a colour, and outlasts this process in the scrollback, so it starts at random. */
let lastId: number | undefined;

function register(picture: Picture): number {
  for (const [id, { protocol, data, columns }] of pictures) {
    const isSame = protocol === picture.protocol && columns === picture.columns;
    if (isSame && data === picture.data) return id;
  }

  lastId = (lastId ?? randomInt(2 ** 23)) + 1;
  pictures.set(lastId, picture);
  return lastId;
}

/** For when no row that was made so far will be drawn again. */
export function forgetPictures(): void {
  pictures.clear();
}

/** A caption and its picture. An iTerm2 picture has no rows: it shows once its caption settles. */
export function pictureRows(picture: Picture, caption: string): string[] {
  const id = register(picture);
  const mark = `\x1b_pink:picture${id}\x07`;
  if (picture.protocol === "iterm2") return [mark + caption];

  const colour = `\x1b[38;2;${id >> 16};${(id >> 8) & 255};${id & 255}m`;
  const rest = KITTY_CELL.repeat(picture.columns - 1);
  const rows = ROW_ACCENTS.slice(0, picture.rows);
  return [
    caption,
    ...rows.map((accent) => `${mark}${colour}${KITTY_CELL}${accent}${rest}\x1b[39m`),
  ];
}

function kittySequence(id: number, { columns, rows }: Picture, png: Buffer): string {
  const data = png.toString("base64");
  let sequence = "";
  for (let from = 0; from < data.length; from += KITTY_CHUNK) {
    const opening = from === 0 ? `a=T,U=1,f=100,i=${id},c=${columns},r=${rows},` : "";
    const hasMore = Number(from + KITTY_CHUNK < data.length);
    sequence += `\x1b_G${opening}q=2,m=${hasMore};${data.slice(from, from + KITTY_CHUNK)}\x1b\\`;
  }
  return sequence;
}

function iterm2Sequence({ data, columns, rows }: Picture): string {
  const bytes = Buffer.from(data, "base64");
  const options = `inline=1;size=${bytes.length};width=${columns};height=${rows}`;
  return `\x1b]1337;File=${options}:${bytes.toString("base64")}\x07`;
}

/** kitty reads only PNG. */
async function asPng({ data, isPng }: Picture): Promise<Buffer> {
  const bytes = Buffer.from(data, "base64");
  if (isPng) return bytes;

  const { default: sharp } = await import("sharp");
  return sharp(bytes).png().toBuffer();
}

/** Gives one terminal the pictures that its rows mark. */
export class Graphics {
  private readonly sent = new Set<number>();

  constructor(private readonly write: (data: string) => void) {}

  /** kitty keeps the pictures of the main and the alternate screen apart. */
  switchScreens(): void {
    this.sent.clear();
  }

  /** The row without its mark, and for iTerm2 what draws the picture below it. */
  take(marked: string): { row: string; below?: () => string } {
    const [mark, digits] = PICTURE_MARK.exec(marked) ?? [];
    if (!mark) return { row: marked };

    const row = marked.replace(mark, "");
    const picture = pictures.get(Number(digits));
    if (picture?.protocol === "iterm2") return { row, below: () => iterm2Sequence(picture) };
    if (picture) void this.sendToKitty(Number(digits), picture);
    return { row };
  }

  /** The picture follows the frame that has its cells. */
  private async sendToKitty(id: number, picture: Picture): Promise<void> {
    if (this.sent.has(id)) return;
    this.sent.add(id);
    try {
      this.write(kittySequence(id, picture, await asPng(picture)));
    } catch {
      // sharp is optional, and a stored picture may be damaged. The caption stands alone.
    }
  }
}
