// string-width takes long to compile its emoji pattern, and Ink asks it about every cell. Plain
// text never reaches it.
import { simpleWidth } from "../../src/terminal/simple-text.ts";
import { unstyled } from "../../src/terminal/text.ts";

export default (text, options) =>
  (options ? undefined : simpleWidth(unstyled(text))) ??
  require("string-width").default(text, options);
