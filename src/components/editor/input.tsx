import { Text } from "ink";
import { keybindings } from "../../terminal/keybindings.ts";
import { graphemes, truncateToWidth, visibleWidth } from "../../terminal/text.ts";
import { memoized } from "../render.tsx";
import { accent, muted } from "../theme.ts";
import { actionOf } from "./keys.ts";
import { withCursor } from "./layout.ts";
import { BLANK, type EditorAction, edit } from "./state.ts";

interface InputOptions {
  prompt?: string;
  placeholder?: string;
  secret?: boolean;
}

/** Only this much text for each cell is looked at, so a long value costs no more to draw. */
const CHARACTERS_PER_CELL = 8;

/** One line of text, which scrolls sideways. */
export class Input {
  onSubmit?: (value: string) => void;
  onEscape?: () => void;
  private state = BLANK;
  private readonly draw = memoized();

  constructor(private readonly options: InputOptions = {}) {}

  getValue(): string {
    return this.state.text;
  }

  setValue(text: string): void {
    this.state = edit(this.state, { type: "set", text });
  }

  handleInput(data: string): void {
    const action = actionOf(data);
    if (keybindings.matches(data, "tui.input.submit")) this.onSubmit?.(this.getValue());
    else if (keybindings.matches(data, "tui.select.cancel")) this.onEscape?.();
    else if (action) this.state = edit(this.state, onOneLine(action));
  }

  invalidate(): void {}

  /** The row, for a component that lays it out itself. */
  row(width: number): string {
    const { prompt = "› ", placeholder = "", secret } = this.options;
    const { text, cursor } = this.state;
    const room = Math.max(1, width - visibleWidth(prompt) - 2);
    if (!text) return accent(prompt) + muted(withCursor(truncateToWidth(placeholder, room), 0));

    const reach = CHARACTERS_PER_CELL * room;
    const masked = (part: string): string => (secret ? "•".repeat(part.length) : part);
    const before = endThatFits(masked(text.slice(Math.max(0, cursor - reach), cursor)), room);
    const after = masked(text.slice(cursor, cursor + reach));

    const row = truncateToWidth(before + after, room + 2, "");
    return accent(prompt) + withCursor(row, before.length);
  }

  render(width: number): string[] {
    return this.draw(<Text>{this.row(width)}</Text>, width);
  }
}

/** A paste is typed in, with spaces for its line breaks. */
function onOneLine(action: EditorAction): EditorAction {
  if (action.type !== "paste") return action;
  return { type: "insert", text: action.text.trim().replace(/\s*[\r\n\t]\s*/g, " ") };
}

function endThatFits(text: string, width: number): string {
  const kept = graphemes(text).slice(-width);
  while (visibleWidth(kept.join("")) > width) kept.shift();
  return kept.join("");
}
