// A terminal emulator's screen as a picture. It draws true colours, so it suits the dark and light themes.
const CELL = { width: 8.4, height: 19 };
const MARGIN = 14;
const PAPER = { dark: ["#1b1921", "#e6e3ec"], light: ["#ffffff", "#26232c"] };

const escaped = (text) => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

/** Neighbouring cells that look the same. */
function runsOf(line, ink) {
  const runs = [];
  for (let column = 0; column < line.length; column++) {
    const cell = line.getCell(column);
    const colour = cell.isFgRGB() ? `#${cell.getFgColor().toString(16).padStart(6, "0")}` : ink;
    const font = `${cell.isBold() ? ' font-weight="bold"' : ""}${cell.isItalic() ? ' font-style="italic"' : ""}`;
    const look = { colour, font, isInverse: Boolean(cell.isInverse()) };
    if (runs.at(-1)?.key !== JSON.stringify(look))
      runs.push({ ...look, key: JSON.stringify(look), column, text: "", cells: 0 });
    runs.at(-1).text += cell.getChars() || " ".repeat(cell.getWidth());
    runs.at(-1).cells++;
  }
  return runs;
}

export function screenToSvg({ emulator, screen }, theme) {
  const [paper, ink] = PAPER[theme];
  const { active } = emulator.buffer;
  const count = screen().trimEnd().split("\n").length;
  const shapes = Array.from({ length: count }, (_, row) =>
    runsOf(active.getLine(active.baseY + row), ink)
      .map(({ column, cells, text, colour, font, isInverse }) => {
        const [x, y, width] = [
          MARGIN + column * CELL.width,
          MARGIN + row * CELL.height,
          cells * CELL.width,
        ].map((value) => Number(value.toFixed(1)));
        const box = isInverse
          ? `<rect x="${x}" y="${y}" width="${width}" height="${CELL.height}" fill="${colour}"/>`
          : "";
        return text.trim()
          ? `${box}<text x="${x}" y="${y + 14}" textLength="${width}" fill="${isInverse ? paper : colour}"${font}>${escaped(text).replaceAll(" ", "\u00a0")}</text>`
          : box;
      })
      .join(""),
  );
  const size = `width="${Math.ceil(emulator.cols * CELL.width) + 2 * MARGIN}" height="${count * CELL.height + 2 * MARGIN}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="14">
<title>pink fixing a failing test</title>
<rect ${size} rx="8" fill="${paper}"/>
${shapes.filter(Boolean).join("\n")}
</svg>
`;
}
