import type { Theme } from "../components/theme.ts";
import type { AutocompleteProvider } from "../protocol/completion.ts";
import type { Dialogs, WidgetOptions } from "../protocol/ui.ts";
import type { Keybindings } from "../terminal/keybindings.ts";

/** Anything that can be drawn as rows of styled text. */
export interface Component {
  render(width: number): readonly string[];
  /** Gets one key or one paste at a time, as the terminal sent it. */
  handleInput?(data: string): void;
  invalidate?(): void;
  dispose?(): void;
  focused?: boolean;
  /** `handleInput` then also hears keys go up, in a terminal with the kitty protocol. */
  wantsKeyRelease?: boolean;
}

export interface EditorComponent extends Component {
  getText(): string;
  setText(text: string): void;
  getExpandedText?(): string;
  insertTextAtCursor?(text: string): void;
  addToHistory?(text: string): void;
  setAutocompleteProvider?(provider: AutocompleteProvider): void;
  setAutocompleteMaxVisible?(count: number): void;
  isShowingAutocomplete?(): boolean;
  onSubmit?: (text: string) => void;
  borderColor?: (text: string) => string;
  /** Set by the host: runs the application's action for a key, and says whether there was one. */
  onAppKey?: (data: string) => boolean;
}

/** Cells, or a share of the screen such as `"50%"`. */
type Size = number | `${number}%`;
type Side = "top" | "right" | "bottom" | "left";

export interface OverlayOptions {
  width?: Size;
  minWidth?: number;
  maxHeight?: Size;
  /** Such as `center`, `top-left` or `bottom-center`. */
  anchor?: string;
  offsetX?: number;
  offsetY?: number;
  row?: Size;
  col?: Size;
  margin?: number | Partial<Record<Side, number>>;
  visible?(columns: number, rows: number): boolean;
  nonCapturing?: boolean;
}

export type OverlayBounds = Record<"row" | "col" | "width" | "height", number>;

export interface OverlayHandle {
  /** Where it was last drawn. */
  getBounds(): OverlayBounds | undefined;
  hide(): void;
  setHidden(hidden: boolean): void;
  isHidden(): boolean;
  focus(): void;
  unfocus(): void;
  isFocused(): boolean;
}

/** The terminal, as a component sees it. */
export interface TUI {
  terminal: { readonly columns: number; readonly rows: number; write(data: string): void };
  requestRender(): void;
  /** Between these two, another program may have the terminal. */
  stop(): void;
  start(): void;
  showOverlay(component: Component, options?: OverlayOptions): OverlayHandle;
  hideOverlay(): void;
  readonly focusedComponent: Component | undefined;
  getFocusedComponent(): Component | null;
  hasOverlay(): boolean;
  addInputListener(listener: InputListener): () => void;
  removeInputListener(listener: InputListener): void;
  setFocus(component: Component | null): void;
}

export type WidgetPlacement = NonNullable<WidgetOptions["placement"]>;

export interface FooterData {
  getGitBranch(): string | null;
  getExtensionStatuses(): ReadonlyMap<string, string>;
  getAvailableProviderCount(): number;
  onBranchChange(listener: () => void): () => void;
}

type ComponentFactory<Extra extends unknown[] = []> = (
  tui: TUI,
  theme: Theme,
  ...extra: Extra
) => Component;

/** Makes a component that has the keyboard until it calls `done`. */
type CustomFactory<Result> = (
  tui: TUI,
  theme: Theme,
  keys: Keybindings,
  done: (result: Result) => void,
) => Component | Promise<Component>;

export type EditorFactory = (tui: TUI, theme: object, keybindings: Keybindings) => EditorComponent;

export type InputListener = (data: string) => { consume?: boolean; data?: string } | undefined;

export interface CustomOptions {
  overlay?: boolean;
  overlayOptions?: OverlayOptions | (() => OverlayOptions);
  onHandle?(handle: OverlayHandle): void;
}

/** `ctx.ui`. Outside the terminal, what needs one does nothing. */
export interface ExtensionUIContext extends Dialogs {
  readonly theme: Theme;

  custom<Result>(
    factory: CustomFactory<Result>,
    options?: CustomOptions,
  ): Promise<Result | undefined>;
  setWidget(
    key: string,
    content: string[] | ComponentFactory | undefined,
    options?: WidgetOptions,
  ): void;
  setHeader(factory: ComponentFactory | undefined): void;
  setFooter(factory: ComponentFactory<[FooterData]> | undefined): void;

  setEditorComponent(factory: EditorFactory | undefined): void;
  getEditorComponent(): EditorFactory | undefined;
  addAutocompleteProvider(wrap: (current: AutocompleteProvider) => AutocompleteProvider): void;
  onTerminalInput(listener: InputListener): () => void;
  getEditorText(): string;
  pasteToEditor(text: string): void;

  setWorkingMessage(message?: string): void;
  setWorkingVisible(visible: boolean): void;
  setWorkingIndicator(indicator?: { frames?: string[]; intervalMs?: number }): void;
  setHiddenThinkingLabel(label?: string): void;

  getAllThemes(): { name: string; path?: string }[];
  getTheme(name: string): Theme | undefined;
  setTheme(theme: string | Theme): { success: boolean; error?: string };

  getToolsExpanded(): boolean;
  setToolsExpanded(expanded: boolean): void;
}
