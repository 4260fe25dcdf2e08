import { Text } from "ink";
import { keybindings } from "../../terminal/keybindings.ts";
import { graphemes, truncateToWidth, visibleWidth } from "../../terminal/text.ts";
import { memoized } from "../render.tsx";
import { accent, muted } from "../theme.ts";
import { actionOf } from "./keys.ts";
import { withCursor } from "./layout.ts";
import { BLANK, edit } from "./state.ts";

/** One line of text, which scrolls sideways. */
export class Input {
  onSubmit?: (value: string) => void;
  onEscape?: () => void;
  private state = BLANK;
  private readonly draw = memoized();

  constructor(
    private readonly options: { prompt?: string; placeholder?: string; secret?: boolean } = {},
  ) {}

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
    else if (action)
      this.state = edit(
        this.state,
        action.type === "paste"
          ? { type: "insert", text: action.text.trim().replace(/\s*[\r\n\t]\s*/g, " ") }
          : action,
      );
  }

  invalidate(): void {}

  /** The row, for a component that lays it out itself. */
  row(width: number): string {
    const { prompt = "› ", placeholder = "", secret } = this.options;
    const { text, cursor } = this.state;
    const room = Math.max(1, width - visibleWidth(prompt) - 2);
    if (!text) return accent(prompt) + muted(withCursor(truncateToWidth(placeholder, room), 0));
    const shown = (part: string): string[] => graphemes(secret ? "•".repeat(part.length) : part);
    const before = shown(text.slice(Math.max(0, cursor - 8 * room), cursor)).slice(-room);
    while (visibleWidth(before.join("")) > room) before.shift();
    const row = truncateToWidth(
      [...before, ...shown(text.slice(cursor, cursor + 8 * room))].join(""),
      room + 2,
      "",
    );
    return accent(prompt) + withCursor(row, before.join("").length);
  }

  render(width: number): string[] {
    return this.draw(<Text>{this.row(width)}</Text>, width);
  }
}
