import type { InputListener, TUI } from "../../../extensions/ui-types.ts";
import type { Overlays } from "./overlays.ts";

interface Screen {
  terminal: TUI["terminal"] & { stop(): void };
  overlays: Overlays;
  listeners: Set<InputListener>;
  focused: TUI["focusedComponent"];
  drawSoon(): void;
  start(): void;
}

/** The display, as an extension's components see it. */
export function tuiOf(screen: Screen): TUI {
  const { terminal, overlays, listeners } = screen;
  const removeInputListener = (listener: InputListener): void => void listeners.delete(listener);

  return {
    terminal,
    requestRender: () => screen.drawSoon(),
    stop: () => terminal.stop(),
    start: () => screen.start(),
    showOverlay: (component, options) => overlays.show(component, options),
    hideOverlay: () => overlays.hideTop(),
    hasOverlay: () => overlays.isShowing,
    setFocus: (component) => overlays.focus(component),
    getFocusedComponent: () => screen.focused ?? null,
    get focusedComponent() {
      return screen.focused;
    },
    addInputListener(listener) {
      listeners.add(listener);
      return () => removeInputListener(listener);
    },
    removeInputListener,
  };
}
