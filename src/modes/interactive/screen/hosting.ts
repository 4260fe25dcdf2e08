import { theme } from "../../../components/theme.ts";
import { describeFailure } from "../../../extensions/failures.ts";
import type { Component } from "../../../extensions/ui-types.ts";
import { oneLine, styledOnly, truncateToWidth } from "../../../terminal/text.ts";

/** Titles and notifications, which leave the screen as it is. */
const OUT_OF_BAND = /^(\x1b\][^\x07\x1b]*(\x07|\x1b\\)|\x07)+$/;

/**
 * A component's rows, made to fit. Every component of an extension is drawn through here, so none
 * can break the screen.
 */
export function hostedRows(component: Component, width: number): string[] {
  try {
    return component
      .render(width)
      .flatMap((row) => styledOnly(row).split("\n"))
      .map((row) => truncateToWidth(row, width, ""));
  } catch (error) {
    const complaint = `Cannot draw this: ${oneLine(describeFailure(error))}`;
    return [truncateToWidth(theme.fg("error", complaint), width)];
  }
}

/** Returns the way back. */
function divert(
  stream: NodeJS.WriteStream,
  isOurs: () => boolean,
  show: (text: string) => void,
): () => void {
  const { write } = stream;
  stream.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
    const text = Buffer.from(chunk).toString();
    if (!isOurs() || OUT_OF_BAND.test(text)) return Reflect.apply(write, stream, [chunk, ...rest]);

    if (text.trim()) show(text.trimEnd());
    for (const callback of rest) {
      if (typeof callback === "function") process.nextTick(callback);
    }
    return true;
  };

  return () => {
    stream.write = write;
  };
}

/**
 * While `isOurs`, what extensions print goes to `show` and not into the middle of a frame. Returns
 * the way back.
 */
export function catchPrints(isOurs: () => boolean, show: (text: string) => void): () => void {
  const restoreOutput = divert(process.stdout, isOurs, show);
  const restoreErrors = divert(process.stderr, isOurs, show);
  return () => {
    restoreOutput();
    restoreErrors();
  };
}
