// A terminal emulator's screen as a picture. It draws true colours, so it suits the dark and light
// themes.
const CELL = { width: 8.4, height: 19, baseline: 14 };
const MARGIN = 14;
const FONT = `font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="14"`;
const PAPERS = {
  dark: { paper: "#1b1921", ink: "#e6e3ec" },
  light: { paper: "#ffffff", ink: "#26232c" },
};
/** A font's bars leave gaps between rows, so they are drawn as boxes: this share of a cell. */
const BARS = new Map([
  ["▌", 0.5],
  ["▎", 0.25],
]);

const escaped = (text) => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
const hex = (colour) => `#${colour.toString(16).padStart(6, "0")}`;
const rounded = (value) => Number(value.toFixed(1));

function lookOf(cell, { paper, ink }) {
  const front = cell.isFgRGB() ? hex(cell.getFgColor()) : ink;
  const back = cell.isBgRGB() ? hex(cell.getBgColor()) : paper;
  const font = [
    cell.isBold() ? ' font-weight="bold"' : "",
    cell.isItalic() ? ' font-style="italic"' : "",
  ].join("");
  const bar = BARS.get(cell.getChars());
  return cell.isInverse() ? { front: back, back: front, font, bar } : { front, back, font, bar };
}

/** Neighbouring cells that look the same. */
function runsOf(line, colours) {
  const runs = [];
  for (let column = 0; column < line.length; column++) {
    const cell = line.getCell(column);
    const look = lookOf(cell, colours);
    const key = JSON.stringify(look);
    if (runs.at(-1)?.key !== key) runs.push({ ...look, key, column, text: "", cells: 0 });

    runs.at(-1).text += cell.getChars() || " ".repeat(cell.getWidth());
    runs.at(-1).cells++;
  }
  return runs;
}

function shapesOf({ column, cells, text, front, back, font, bar }, row, { paper }) {
  const x = rounded(MARGIN + column * CELL.width);
  const y = MARGIN + row * CELL.height;
  const widthOf = (count) => rounded(count * CELL.width);
  const box = (count, fill) =>
    `<rect x="${x}" y="${y}" width="${widthOf(count)}" height="${CELL.height}" fill="${fill}"/>`;
  if (bar) return box(bar, front);

  const behind = back === paper ? "" : box(cells, back);
  // Some viewers drop the spaces at either end of a text.
  const words = text.trim();
  if (!words) return behind;

  const length = widthOf(cells - (text.length - words.length));
  const start = rounded(x + text.search(/\S/) * CELL.width);
  const place = `x="${start}" y="${y + CELL.baseline}" textLength="${length}"`;
  const content = escaped(words).replaceAll(" ", "\u00a0");
  return `${behind}<text ${place} fill="${front}"${font}>${content}</text>`;
}

export function screenToSvg({ emulator, screen }, theme, title) {
  const colours = PAPERS[theme];
  const { active } = emulator.buffer;
  const count = screen().trimEnd().split("\n").length;
  const rows = Array.from({ length: count }, (_, row) => {
    const runs = runsOf(active.getLine(active.baseY + row), colours);
    return runs.map((run) => shapesOf(run, row, colours)).join("");
  });

  const width = Math.ceil(emulator.cols * CELL.width) + 2 * MARGIN;
  const size = `width="${width}" height="${count * CELL.height + 2 * MARGIN}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} ${FONT}>
<title>${escaped(title)}</title>
<rect ${size} rx="8" fill="${colours.paper}"/>
<g shape-rendering="crispEdges">
${rows.filter(Boolean).join("\n")}
</g>
</svg>
`;
}
