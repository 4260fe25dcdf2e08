const OPENING = "<think>";
const CLOSING = "</think>";

/** The signature of thinking that came between the tags, so that it goes back between them. */
export const TAGGED = "think_tags";

export interface Piece {
  kind: "text" | "thinking";
  text: string;
}

export function inThinkTags(thinking: string): string {
  return `${OPENING}\n${thinking}${CLOSING}\n\n`;
}

/**
 * Separates a leading `<think>` block from the answer, wherever the stream was cut. Servers without
 * a parser for a model's reasoning leave it in the text.
 */
export class ThinkTags {
  private place: "start" | "inside" | "after" = "start";
  /** Text that may turn out to be part of a tag. */
  private held = "";
  private followsTag = false;

  read(delta: string): Piece[] {
    const text = this.held + delta;
    this.held = "";

    if (this.place === "start") return this.readStart(text);
    if (this.place === "inside") return this.readInside(text);
    return [this.piece("text", text)];
  }

  /** What was held back, now that no more of a tag can come. */
  flush(): Piece[] {
    const { held } = this;
    this.held = "";
    if (!held) return [];
    if (this.place === "inside") return [this.piece("thinking", held)];

    this.place = "after";
    return [this.piece("text", held)];
  }

  private readStart(text: string): Piece[] {
    const start = text.trimStart();
    if (start.startsWith(OPENING)) return this.passTag("inside", start.slice(OPENING.length));

    if (OPENING.startsWith(start)) {
      this.held = text;
      return [];
    }
    this.place = "after";
    return this.read(text);
  }

  private readInside(text: string): Piece[] {
    const end = text.indexOf(CLOSING);
    if (end >= 0) {
      const thinking = this.piece("thinking", text.slice(0, end));
      return [thinking, ...this.passTag("after", text.slice(end + CLOSING.length))];
    }

    const tail = text.slice(Math.max(0, text.lastIndexOf("<")));
    if (CLOSING.startsWith(tail)) this.held = tail;
    return [this.piece("thinking", text.slice(0, text.length - this.held.length))];
  }

  private passTag(place: "inside" | "after", rest: string): Piece[] {
    this.place = place;
    this.followsTag = true;
    return this.read(rest);
  }

  /** The blank space after a tag belongs to the tag. */
  private piece(kind: Piece["kind"], given: string): Piece {
    const text = this.followsTag ? given.trimStart() : given;
    if (text) this.followsTag = false;
    return { kind, text };
  }
}
