// Fenced blocks that are drawn whole, and not a line at a time: diagrams and formulas.
import { inert } from "../../support/text.ts";
import { wrap } from "../../terminal/text.ts";
import { look } from "../look.ts";
import { mathText } from "./math.ts";
import { diagramRows, MOST_DIAGRAM_LINES } from "./mermaid.ts";
import type { Piece } from "./split.ts";

export interface Figure {
  kind: "figure";
  indent: number;
  language: string;
  /** The block as code, from its opening fence on, for when it cannot be drawn. */
  pieces: Piece[];
}

interface Gathered {
  ready: (Piece | Figure)[];
  /** The figure whose closing fence has not come yet. */
  open: Figure | undefined;
}

/** How long a diagram's layout may take. */
const LIMIT_MS = { settled: 1500, streaming: 80 };

function isDrawn(language: string): boolean {
  return language === "math" || (language === "mermaid" && look.mermaid !== "off");
}

/** Joins the pieces of each figure. One that grows too long goes on as code. */
export function gather(pieces: Piece[], earlier: Figure | undefined): Gathered {
  const ready: Gathered["ready"] = [];
  let open = earlier && { ...earlier, pieces: [...earlier.pieces] };

  for (const piece of pieces) {
    if (open && piece.kind === "fence") {
      ready.push(open);
      open = undefined;
    } else if (open && open.pieces.length > MOST_DIAGRAM_LINES) {
      ready.push(...open.pieces, piece);
      open = undefined;
    } else if (open) {
      open.pieces.push(piece);
    } else if (piece.kind === "fence" && isDrawn(piece.language)) {
      open = { kind: "figure", indent: piece.indent, language: piece.language, pieces: [piece] };
    } else {
      ready.push(piece);
    }
  }
  return { ready, open };
}

/** The latest drawing of a diagram that is streaming, which most frames can use again. */
let latest: { key: string; rows: string[] | undefined } | undefined;

/** `undefined` when the figure is to be shown as its source. */
export function figureRows(
  figure: Figure,
  width: number,
  isSettled: boolean,
): string[] | undefined {
  const lines = figure.pieces.flatMap((piece) => (piece.kind === "code" ? inert(piece.text) : []));
  if (figure.language === "math") {
    const text = mathText(lines.join("\n"));
    return text === undefined ? undefined : wrap(text, width - 2).map((row) => `  ${row}`);
  }

  if (isSettled) return diagramRows(lines.join("\n"), width, LIMIT_MS.settled);
  if (look.mermaid === "final") return undefined;

  // The last line may be half a statement.
  const source = lines.slice(0, -1).join("\n");
  const key = `${width} ${source}`;
  if (latest?.key !== key) latest = { key, rows: diagramRows(source, width, LIMIT_MS.streaming) };
  return latest.rows;
}
