// `Intl.Segmenter` for Ink and its helpers, which make one as they load and ask it about every row.
// The first takes 20 ms to make, and plain text needs none.
import { isSimple } from "../../src/terminal/simple-text.ts";

class PlainSegments {
  constructor(input) {
    this.input = input;
  }

  containing(index) {
    const { input } = this;
    return input[index] && { segment: input[index], index, input };
  }

  *[Symbol.iterator]() {
    const { input } = this;
    for (let index = 0; index < input.length; index++)
      yield { segment: input[index], index, input };
  }
}

class Segmenter {
  constructor(locales, options) {
    this.make = () => Reflect.construct(Reflect.get(Intl, "Segmenter"), [locales, options]);
    this.findsGraphemes = (options?.granularity ?? "grapheme") === "grapheme";
  }

  segment(text) {
    if (this.findsGraphemes && isSimple(text)) return new PlainSegments(text);

    this.real ??= this.make();
    return this.real.segment(text);
  }
}

export { Segmenter as "Intl.Segmenter" };
