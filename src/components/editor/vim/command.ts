export interface Command {
  /** 0 when none was typed. */
  count: number;
  /** `d`, `c`, `y` or empty. */
  operator: string;
  /** A motion, a text object or a command of its own, with any character that it takes. */
  keys: string;
}

const PARTS = /^([1-9]\d*)?(?:([dcy])([1-9]\d*)?)?(.*)$/su;
const WAITS_FOR_A_KEY = /^[fFtTrg]?$/;
const OPENS_AN_OBJECT = /^[ia]$/;
const LARGEST_COUNT = 999;

const SHORTHANDS = new Map(
  Object.entries({ x: "dl", X: "dh", D: "d$", s: "cl", S: "cc", C: "c$", Y: "yy" }),
);
const ON_A_SELECTION = new Map(Object.entries({ x: "d", s: "c" }));

/** `undefined` while more keys are needed. On a selection, an operator is a whole command. */
export function parseCommand(typed: string, isSelecting: boolean): Command | undefined {
  const [, first, operator = "", second, keys = ""] = PARTS.exec(typed) ?? [];
  const product = Number(first ?? 1) * Number(second ?? 1);
  const count = first || second ? Math.min(LARGEST_COUNT, product) : 0;
  if (isSelecting && operator) return { count, operator, keys: "" };

  const takesObject = isSelecting || operator !== "";
  if (WAITS_FOR_A_KEY.test(keys) || (takesObject && OPENS_AN_OBJECT.test(keys))) return undefined;

  const meant = operator ? undefined : (isSelecting ? ON_A_SELECTION : SHORTHANDS).get(keys);
  if (!meant) return { count, operator, keys };
  return { count, operator: meant.slice(0, 1), keys: meant.slice(1) };
}
