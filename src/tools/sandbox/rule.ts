export type Access = "write" | "read" | "none";

/** What may be done with a path, and with all that is below it. */
export interface Rule {
  path: string;
  access: Access;
  /**
   * How to keep a command from creating the path. `reserve` holds its place with an empty folder.
   * `set-aside` is for where a folder would do harm: it renames whatever appears.
   */
  ifMissing?: "reserve" | "set-aside";
}
