import type {
  Component,
  CustomOptions,
  OverlayHandle,
  OverlayOptions,
} from "../../../extensions/ui-types.ts";
import { padToWidth, sliceByColumn } from "../../../terminal/text.ts";
import { hostedRows } from "./hosting.ts";

interface Overlay {
  component: Component;
  options(): OverlayOptions;
  isHidden: boolean;
  hasFocus: boolean;
  /** What its `visible` option said for the last frame. */
  fits: boolean;
}

function cells(size: OverlayOptions["width"], whole: number): number | undefined {
  return typeof size === "string" ? Math.floor((whole * Number.parseFloat(size)) / 100) : size;
}

/** Where a box starts along one axis. `share` is 0 for the near edge, 1 for the far one. */
function place(
  given: OverlayOptions["row"],
  share: number,
  offset: number,
  margin: number,
  spare: number,
): number {
  const wanted =
    typeof given === "number" ? given - margin : (cells(given, spare) ?? Math.floor(spare * share));
  return margin + Math.max(0, Math.min(spare, wanted + offset));
}

/** Extensions' components that float above the screen, the last one on top. */
export class Overlays {
  private all: Overlay[] = [];

  constructor(private readonly onChange: () => void) {}

  get isShowing(): boolean {
    return this.all.some(({ isHidden }) => !isHidden);
  }

  get focused(): Component | undefined {
    return this.all.findLast(({ isHidden, hasFocus, fits }) => !isHidden && hasFocus && fits)
      ?.component;
  }

  show(component: Component, given: CustomOptions["overlayOptions"] = {}): OverlayHandle {
    const options = typeof given === "function" ? given : () => given;
    const overlay = {
      component,
      options,
      isHidden: false,
      hasFocus: !options().nonCapturing,
      fits: true,
    };
    const change = (fields: Partial<Overlay>): void => {
      Object.assign(overlay, fields);
      this.onChange();
    };
    this.all.push(overlay);
    this.onChange();
    return {
      hide: () => {
        this.all = this.all.filter((other) => other !== overlay);
        this.onChange();
      },
      setHidden: (isHidden) => change({ isHidden }),
      isHidden: () => overlay.isHidden,
      focus: () => this.focus(component),
      unfocus: () => change({ hasFocus: false }),
      isFocused: () => this.focused === component,
    };
  }

  focus(component: Component | null): void {
    const overlay = this.all.find((one) => one.component === component);
    if (overlay)
      this.all = [
        ...this.all.filter((other) => other !== overlay),
        Object.assign(overlay, { hasFocus: true }),
      ];
    this.onChange();
  }

  /** Draws the overlays into a whole screen of rows. */
  cover(screen: string[], width: number): string[] {
    for (const overlay of this.all) {
      const {
        anchor = "center",
        margin = 0,
        offsetX = 0,
        offsetY = 0,
        minWidth = 0,
        ...options
      } = overlay.options();
      overlay.fits = options.visible?.(width, screen.length) ?? true;
      if (overlay.isHidden || !overlay.fits) continue;
      const side = (name: "top" | "right" | "bottom" | "left"): number =>
        typeof margin === "number" ? margin : (margin[name] ?? 0);
      const room = {
        across: Math.max(1, width - side("left") - side("right")),
        down: Math.max(1, screen.length - side("top") - side("bottom")),
      };
      const across = Math.min(room.across, Math.max(minWidth, cells(options.width, width) ?? 80));
      overlay.component.focused = this.focused === overlay.component;
      const rows = hostedRows(overlay.component, across).slice(
        0,
        Math.min(room.down, cells(options.maxHeight, screen.length) ?? room.down),
      );
      const share = (near: string, far: string): number =>
        anchor.includes(near) ? 0 : anchor.includes(far) ? 1 : 0.5;
      const top = place(
        options.row,
        share("top", "bottom"),
        offsetY,
        side("top"),
        room.down - rows.length,
      );
      const left = place(
        options.col,
        share("left", "right"),
        offsetX,
        side("left"),
        room.across - across,
      );
      for (const [at, row] of rows.entries()) {
        const below = screen[top + at];
        if (below === undefined) break;
        const parts = [
          padToWidth(sliceByColumn(below, 0, left), left),
          padToWidth(row, across),
          sliceByColumn(below, left + across, width - left - across),
        ];
        screen[top + at] = parts.join("\x1b[0m");
      }
    }
    return screen;
  }
}
