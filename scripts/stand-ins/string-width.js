// string-width takes long to compile its emoji pattern, and Ink asks it about every cell. Plain
// text never reaches it.
import { narrowWidth } from "../../src/terminal/text.ts";

export default (text, options) =>
  (options ? undefined : narrowWidth(text)) ?? require("string-width").default(text, options);
