import type { Tokens } from "marked";
import { visibleWidth, wrap } from "../../terminal/text.ts";
import { theme } from "../theme.ts";
import { styleInline } from "./inline.ts";

const NARROWEST_COLUMN = 6;

/** Narrow columns keep their width, and the wide ones share the rest. */
function share(wanted: number[], room: number): number[] {
  const widths = [...wanted];
  let left = room;
  for (const [rank, column] of [...wanted.keys()]
    .sort((a, b) => (wanted[a] ?? 0) - (wanted[b] ?? 0))
    .entries()) {
    widths[column] = Math.min(wanted[column] ?? 0, Math.floor(left / (wanted.length - rank)));
    left -= widths[column];
  }
  return widths;
}

function aligned(
  text: string,
  width: number,
  side: Tokens.Table["align"][number] | undefined,
): string {
  const spare = Math.max(0, width - visibleWidth(text));
  const before = side === "right" ? spare : side === "center" ? spare >> 1 : 0;
  return " ".repeat(before) + text + " ".repeat(spare - before);
}

export function tableRows({ header, rows, align }: Tokens.Table, width: number): string[] {
  const cellOf = ({ tokens }: Tokens.TableCell): string =>
    styleInline(tokens).replace(/<br ?\/?>/g, "\n");
  const titles = header.map((cell) => theme.bold(cellOf(cell)));
  const body = rows.map((row) => row.map(cellOf));
  const wanted = titles.map((title, at) =>
    body.reduce(
      (widest, row) => Math.max(widest, visibleWidth(row[at] ?? "")),
      visibleWidth(title) || 1,
    ),
  );
  const widths = share(wanted, width - 3 * titles.length - 1);
  if (
    body.length > 0 &&
    widths.some((given, at) => given < Math.min(NARROWEST_COLUMN, wanted[at] ?? 0))
  ) {
    // With too many columns for the screen, each row becomes a list.
    return body.flatMap((row, index) => [
      ...(index > 0 ? [""] : []),
      ...row.flatMap((cell, at) => wrap(`${titles[at]}: ${cell}`, width)),
    ]);
  }
  const line = (text: string): string => theme.fg("mdCodeBlockBorder", text);
  const rule = ([left, middle, right]: string): string =>
    line(left + widths.map((one) => "─".repeat(Math.max(0, one + 2))).join(middle) + right);
  const draw = (cells: string[]): string[] => {
    const wrapped = cells.map((cell, at) => wrap(cell, widths[at] ?? 1));
    return Array.from({ length: Math.max(...wrapped.map(({ length }) => length)) }, (_, row) => {
      const parts = wrapped.map(
        (cell, at) => ` ${aligned(cell[row] ?? "", widths[at] ?? 0, align[at])} `,
      );
      return line("│") + parts.join(line("│")) + line("│");
    });
  };
  const drawn = body.map(draw);
  const divider = drawn.some(({ length }) => length > 1) ? [rule("├┼┤")] : [];
  return [
    rule("┌┬┐"),
    ...draw(titles),
    ...drawn.flatMap((row, at) => [...(at === 0 ? [rule("├┼┤")] : divider), ...row]),
    rule("└┴┘"),
  ];
}
