import type {
  Component,
  CustomOptions,
  OverlayBounds,
  OverlayHandle,
  OverlayOptions,
} from "../../../extensions/ui-types.ts";
import { drawOver } from "./placement.ts";

interface Overlay {
  component: Component;
  options(): OverlayOptions;
  isHidden: boolean;
  hasFocus: boolean;
  /** What its `visible` option said for the last frame. */
  fits: boolean;
  bounds?: OverlayBounds;
}

/** Extensions' components that float above the screen, the last one on top. */
export class Overlays {
  private all: Overlay[] = [];

  constructor(private readonly onChange: () => void) {}

  get isShowing(): boolean {
    return this.all.some(({ isHidden }) => !isHidden);
  }

  get focused(): Component | undefined {
    const top = this.all.findLast(({ isHidden, hasFocus, fits }) => !isHidden && hasFocus && fits);
    return top?.component;
  }

  show(component: Component, given: CustomOptions["overlayOptions"] = {}): OverlayHandle {
    const options = typeof given === "function" ? given : () => given;
    const overlay: Overlay = {
      component,
      options,
      isHidden: false,
      hasFocus: !options().nonCapturing,
      fits: true,
    };

    this.all.push(overlay);
    this.onChange();
    return this.handleOf(overlay);
  }

  hideTop(): void {
    this.all.pop();
    this.onChange();
  }

  /** Also brings it to the top. */
  focus(component: Component | null): void {
    const overlay = this.all.find((one) => one.component === component);
    if (overlay) {
      overlay.hasFocus = true;
      this.remove(overlay);
      this.all.push(overlay);
    }
    this.onChange();
  }

  /** Draws the overlays into a whole screen of rows. */
  cover(screen: string[], width: number): string[] {
    for (const overlay of this.all) {
      const options = overlay.options();
      overlay.fits = options.visible?.(width, screen.length) ?? true;
      overlay.bounds = undefined;
      if (overlay.isHidden || !overlay.fits) continue;

      overlay.component.focused = this.focused === overlay.component;
      overlay.bounds = drawOver(screen, width, overlay.component, options);
    }
    return screen;
  }

  private remove(overlay: Overlay): void {
    this.all = this.all.filter((other) => other !== overlay);
  }

  private handleOf(overlay: Overlay): OverlayHandle {
    return {
      getBounds: () => overlay.bounds,
      hide: () => {
        this.remove(overlay);
        this.onChange();
      },
      setHidden: (isHidden) => {
        overlay.isHidden = isHidden;
        this.onChange();
      },
      isHidden: () => overlay.isHidden,
      focus: () => this.focus(overlay.component),
      unfocus: () => {
        overlay.hasFocus = false;
        this.onChange();
      },
      isFocused: () => this.focused === overlay.component,
    };
  }
}
