/** The settings that change how things are drawn. It stays one object, as the theme does. */
export const look = {
  /** Goes before each line of a code block. */
  codeIndent: "  ",
};
