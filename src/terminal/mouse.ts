type MouseAction = "press" | "drag" | "release" | "wheelUp" | "wheelDown" | "other";

export interface MouseReport {
  action: MouseAction;
  /** Counted from 0. */
  column: number;
  row: number;
  hasAlt: boolean;
}

/** Captures the button, the column, the row, and `m` for a release. */
const REPORT = /^\x1b\[<(\d+);(\d+);(\d+)([Mm])$/;
const MODIFIERS = { shift: 4, alt: 8, ctrl: 16 };
const ANY_MODIFIER = MODIFIERS.shift | MODIFIERS.alt | MODIFIERS.ctrl;

/** Of the buttons, only the left one does anything. */
const ACTIONS = new Map<string, MouseAction>([
  ["0M", "press"],
  ["32M", "drag"],
  ["0m", "release"],
  ["64M", "wheelUp"],
  ["65M", "wheelDown"],
]);

export function parseMouse(data: string): MouseReport | undefined {
  const [, code, column, row, last] = REPORT.exec(data) ?? [];
  if (!code) return undefined;

  const button = Number(code) & ~ANY_MODIFIER;
  return {
    action: ACTIONS.get(`${button}${last}`) ?? "other",
    column: Number(column) - 1,
    row: Number(row) - 1,
    hasAlt: (Number(code) & MODIFIERS.alt) !== 0,
  };
}
