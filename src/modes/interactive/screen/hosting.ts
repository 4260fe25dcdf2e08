import { theme } from "../../../components/theme.ts";
import { describeFailure } from "../../../extensions/link.ts";
import type { Component } from "../../../extensions/ui-types.ts";
import { oneLine, styledOnly, truncateToWidth } from "../../../terminal/text.ts";

/** A component's rows, made to fit. Every component of an extension is drawn through here, so none can break the screen. */
export function hostedRows(component: Component, width: number): string[] {
  try {
    return component
      .render(width)
      .flatMap((row) => styledOnly(row).split("\n"))
      .map((row) => truncateToWidth(row, width, ""));
  } catch (error) {
    return [
      truncateToWidth(
        theme.fg("error", `Cannot draw this: ${oneLine(describeFailure(error))}`),
        width,
      ),
    ];
  }
}

/** Titles and notifications, which leave the screen as it is. */
const OUT_OF_BAND = /^(\x1b\][^\x07\x1b]*(\x07|\x1b\\)|\x07)+$/;

/** While `isOurs`, what extensions print goes to `show` and not into the middle of a frame. Returns the way back. */
export function catchPrints(isOurs: () => boolean, show: (text: string) => void): () => void {
  const restorers = [process.stdout, process.stderr].map((stream) => {
    const { write } = stream;
    stream.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
      const text = Buffer.from(chunk).toString();
      if (!isOurs() || OUT_OF_BAND.test(text))
        return Reflect.apply(write, stream, [chunk, ...rest]);
      if (text.trim()) show(text.trimEnd());
      for (const done of rest) if (typeof done === "function") process.nextTick(done);
      return true;
    };
    return () => Object.assign(stream, { write });
  });
  return () => {
    for (const restore of restorers) restore();
  };
}
