import { stripVTControlCharacters } from "node:util";

/** Fewer equal lines than this are more likely to be a file's content than noise. */
const SHORTEST_FOLDED_RUN = 10;
/** How much is held back, so that a later frame can still replace it. */
const HELD_LINES = 200;
const HELD_CHARACTERS = 64 * 1024;

const ESCAPE = "\x1b";
const BACKSPACE = "\b";
const TO_LINE_START = new RegExp(String.raw`\r|${ESCAPE}\[[01]?G`);
const UP_OR_DOWN = new RegExp(String.raw`${ESCAPE}\[(\d*)([ABEF])`, "g");
const REDRAWS = new RegExp(String.raw`\r.|${ESCAPE}|${BACKSPACE}`, "s");

/** A line, and how many times in a row it came. */
interface Run {
  line: string;
  count: number;
}

/**
 * Makes a stream of output read as it would on a terminal, with repeated lines folded. The result
 * is what went to `settle`, and then `unsettled()`.
 */
export class Tidier {
  /** A line was folded away or drawn over. */
  hasDropped = false;
  private runs: Run[] = [];
  private openLine = "";

  constructor(private readonly settle: (text: string) => void) {}

  add(text: string): void {
    const lines = text.split("\n");
    lines[0] = this.openLine + lines[0];
    this.openLine = lines.pop() ?? "";

    for (const line of lines) this.addLine(line);
    this.settleOldRuns();
    if (this.openLine.length > HELD_CHARACTERS) this.shortenOpenLine();
  }

  unsettled(): string {
    return this.render(this.runs) + this.lastFrame(this.openLine);
  }

  private addLine(raw: string): void {
    let line = raw;
    if (REDRAWS.test(raw)) {
      this.takeBack(rowsMovedUp(raw));
      line = this.lastFrame(raw);
    }

    const last = this.runs.at(-1);
    if (last?.line === line) last.count++;
    else this.runs.push({ line, count: 1 });
  }

  private takeBack(lineCount: number): void {
    for (let left = lineCount; left > 0; ) {
      const last = this.runs.pop();
      if (!last) return;

      this.hasDropped = true;
      if (last.count > left) this.runs.push({ line: last.line, count: last.count - left });
      left -= last.count;
    }
  }

  /** The return of a CRLF line end stays, since it may be what the reader is looking for. */
  private lastFrame(line: string): string {
    const frames = line.split(TO_LINE_START).map(asDrawn);
    const drawn = frames.filter((frame) => frame.trim());
    if (drawn.length > 1) this.hasDropped = true;

    const ending = line.endsWith("\r") && frames.length === 2 ? "\r" : "";
    return (drawn.at(-1) ?? frames[0]) + ending;
  }

  private settleOldRuns(): void {
    let held = 0;
    let characters = 0;
    for (const { line } of this.runs.slice(-HELD_LINES).reverse()) {
      if (characters > HELD_CHARACTERS) break;
      characters += line.length;
      held++;
    }
    this.settle(this.render(this.runs.splice(0, this.runs.length - held)));
  }

  /** Drops the frames that were drawn over. If that is not enough, the line is no progress bar. */
  private shortenOpenLine(): void {
    const frames = this.openLine.split(TO_LINE_START);
    const unfinished = frames.pop() ?? "";
    if (frames.length > 0) this.openLine = `${this.lastFrame(frames.join("\r"))}\r${unfinished}`;
    if (this.openLine.length <= HELD_CHARACTERS) return;

    this.settle(this.unsettled());
    this.runs = [];
    this.openLine = "";
  }

  private render(runs: Run[]): string {
    let text = "";
    for (const { line, count } of runs) {
      const note = count < SHORTEST_FOLDED_RUN ? "" : `[That line came ${count} times in a row.]\n`;
      const isFolded = note !== "" && note.length < (line.length + 1) * (count - 1);
      if (isFolded) this.hasDropped = true;
      text += isFolded ? `${line}\n${note}` : `${line}\n`.repeat(count);
    }
    return text;
  }
}

function rowsMovedUp(line: string): number {
  let rows = 0;
  for (const [, amount, direction] of line.matchAll(UP_OR_DOWN)) {
    const isUp = direction === "A" || direction === "F";
    rows += Number(amount || 1) * (isUp ? 1 : -1);
  }
  return rows;
}

/** Without colours, and without what backspaces went over. */
function asDrawn(frame: string): string {
  const plain = stripVTControlCharacters(frame);
  if (!plain.includes(BACKSPACE)) return plain;

  const kept: string[] = [];
  for (const character of plain) {
    if (character === BACKSPACE) kept.pop();
    else kept.push(character);
  }
  return kept.join("");
}
