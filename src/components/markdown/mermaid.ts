import { createRequire } from "node:module";
import { graphemes, visibleWidth } from "../../terminal/text.ts";
import { theme } from "../theme.ts";

type Library = Pick<typeof import("beautiful-mermaid"), "renderMermaidASCII">;

export const MOST_DIAGRAM_LINES = 120;
const LONGEST_SOURCE = 10_000;
const SPACING = { paddingX: 5, paddingY: 4, boxBorderPadding: 0, colorMode: "none" } as const;

const FLOWCHART = /^(graph|flowchart)\b/;
const SIDEWAYS = /^(graph|flowchart) +(LR|RL)\b/;
/** A label, which stays as it is, or else a statement's end or an arrow. */
const LABEL_OR_JOINT =
  /"[^"\n]*"|\[[^\]\n]*\]|\([^)\n]*\)|\{[^}\n]*\}|\|[^|\n]*\||(;)|(?<=\w)(--+>|---|-\.->|==+>)/g;
/** Follows a wide character through the layout, which takes every character for one cell. */
const SECOND_CELL = "\ue000";
const LINE_ART = /[\u2500-\u257f◇]+/g;

/** The library takes `A-->B` for one name, and knows no semicolons. */
function withPlainJoints(source: string): string {
  if (!FLOWCHART.test(source)) return source;
  return source.replace(LABEL_OR_JOINT, (found, end, arrow) => {
    if (end) return "\n";
    return arrow ? ` ${arrow}` : found;
  });
}

function withSecondCells(source: string): string {
  const padded = graphemes(source).map((grapheme) => {
    const missing = visibleWidth(grapheme) - grapheme.length;
    return grapheme + SECOND_CELL.repeat(Math.max(0, missing));
  });
  return padded.join("");
}

/** Finding paths for a tangle of edges can take minutes, and only a script can be cut short. */
function layOut(source: string, limitMs: number): string[] {
  // The package has no entry for `require`, so this names the build's copy of it.
  const library: Library = createRequire(import.meta.url)("#on-demand/beautiful-mermaid");
  const draw = (): string => library.renderMermaidASCII(source, SPACING);

  const vm = process.getBuiltinModule("node:vm");
  const drawn: string = vm.runInNewContext("draw()", { draw }, { timeout: limitMs });
  const rows = drawn.replaceAll(SECOND_CELL, "").trimEnd().split("\n");
  return rows.map((row) => row.trimEnd());
}

/** A diagram drawn as text. `undefined` for one that is of another kind, broken or too wide. */
export function diagramRows(text: string, width: number, limitMs: number): string[] | undefined {
  if (text.length > LONGEST_SOURCE) return undefined;
  const source = withSecondCells(withPlainJoints(text.trim()));
  const fits = (rows: string[]): boolean => rows.every((row) => visibleWidth(row) <= width);

  try {
    let rows = layOut(source, limitMs);
    if (!fits(rows) && SIDEWAYS.test(source)) {
      rows = layOut(source.replace(SIDEWAYS, "$1 TD"), limitMs);
    }

    if (!fits(rows) || !rows.some(Boolean)) return undefined;
    return rows.map((row) => row.replace(LINE_ART, (art) => theme.fg("muted", art)));
  } catch {
    return undefined;
  }
}
