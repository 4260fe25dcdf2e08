import { distance as edits } from "fastest-levenshtein";

/** Makes control characters visible, so that a terminal shows them instead of obeying them. Keeps tabs and LF. */
export function inert(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(/[\x00-\x08\x0b-\x1f]/g, (control) =>
      String.fromCharCode(0x2400 + control.charCodeAt(0)),
    )
    .replace(/[\x7f-\x9f]/g, "\ufffd");
}

/** Tells the user something on stderr. */
export function warn(message: string): void {
  process.stderr.write(`pink: ${inert(message)}\n`);
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Matches a name against a pattern in which `*` stands for any run of characters. */
export function matchesWildcard(pattern: string, name: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return name === first;
  if (!name.startsWith(first)) return false;
  let position = first.length;
  for (const part of rest) {
    const found = name.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return name.endsWith(last) && name.length - last.length >= position;
}

/** Swapped letters are the likeliest slip, so they count for less than one edit. */
function slipSize(typed: string, name: string): number {
  const [a, b] = [typed.toLowerCase(), name.toLowerCase()];
  const distance = edits(a, b);
  return distance === 2 && [...a].sort().join() === [...b].sort().join() ? 0.5 : distance;
}

/** The name that `typed` is almost surely a slip for. Stricter than `nearest`, for input that may be right as it is. */
export function slipFor(typed: string, names: readonly string[]): string | undefined {
  if (typed.length < 3 || typed.length > 100 || names.includes(typed)) return undefined;
  return names.find((name) => slipSize(typed, name) <= (typed.length < 10 ? 1 : 2));
}

/** Up to three of `names` that `typed` may be a slip for, nearest first. */
export function nearest(typed: string, names: readonly string[]): string[] {
  const wanted = typed.toLowerCase().slice(0, 100);
  return [...new Set(names)]
    .map((name) => ({
      name,
      distance: name.toLowerCase().includes(wanted) ? 1.5 : slipSize(wanted, name),
    }))
    .filter(({ distance }) => distance <= Math.max(2, wanted.length / 3))
    .sort((a, b) => a.distance - b.distance)
    .slice(0, 3)
    .map(({ name }) => name);
}

/** Writes a line of a subcommand's output. */
export function print(text: string): void {
  process.stdout.write(`${inert(text)}\n`);
}

/** Such as `950`, `1.2k`, `128k` and `1M`. */
export function formatTokens(count: number): string {
  if (count < 1000) return String(count);
  const [value, unit] = count < 999_500 ? [count / 1000, "k"] : [count / 1e6, "M"];
  return `${Number(value.toFixed(value < 10 ? 1 : 0))}${unit}`;
}
