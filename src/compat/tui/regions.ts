import { imageDimensionsFromData } from "image-dimensions";
import { muted, type Paint } from "../../components/theme.ts";
import type { Component } from "../../extensions/ui-types.ts";
import { capabilitiesOf } from "../../terminal/capabilities.ts";
import { oneLine, padToWidth, truncateToWidth, visibleWidth } from "../../terminal/text.ts";
import { Container } from "./layout.ts";

/** Draws its child. pink sends no clicks, so there must be a key for whatever a click does. */
export class MouseRegion extends Container {
  constructor(child: Component) {
    super();
    this.addChild(child);
  }
}

/** Keeps the position. Whoever gives it a size with `updateLayout` cuts the rows to that. */
export class ScrollView extends Container {
  scrollTop = 0;
  viewportHeight = 0;
  isFollowingEnd: boolean;
  private readonly followEnd: boolean;
  private lastTop = 0;
  private requestRender = (): void => {};

  constructor(child: Component, { follow = "none" } = {}) {
    super();
    this.addChild(child);
    this.followEnd = follow === "end";
    this.isFollowingEnd = this.followEnd;
  }

  getContentWidth(width: number): number {
    return width;
  }

  updateLayout(contentHeight: number, viewportHeight: number, requestRender: () => void): void {
    this.viewportHeight = viewportHeight;
    this.requestRender = requestRender;
    this.lastTop = Math.max(0, contentHeight - viewportHeight);
    this.scrollTop = this.isFollowingEnd ? this.lastTop : Math.min(this.scrollTop, this.lastTop);
  }

  scrollTo(top: number, { disableFollow = false } = {}): void {
    this.scrollTop = Math.max(0, Math.min(top, this.lastTop));
    this.isFollowingEnd = this.followEnd && !disableFollow && this.scrollTop === this.lastTop;
    this.requestRender();
  }

  /** Returns the lines that it could not go. */
  scrollBy(lines: number): number {
    const wanted = this.scrollTop + lines;
    this.scrollTo(wanted);
    return wanted - this.scrollTop;
  }

  scrollToStart(): void {
    this.scrollTo(0);
  }

  scrollToEnd(): void {
    this.scrollTo(this.lastTop);
  }
}

interface Sizing {
  basis?: number | "auto";
  grow?: number;
}

type StackChild = Component | (Sizing & { component: Component });

class Stack extends Container {
  protected readonly sizings = new WeakMap<Component, Sizing>();
  protected readonly gap: number;

  constructor(children: StackChild[] = [], { gap = 0 } = {}) {
    super();
    this.gap = gap;
    for (const child of children) {
      if ("render" in child) this.addChild(child);
      else this.addChild(child.component, child);
    }
  }

  override addChild(child: Component, sizing: Sizing = {}): void {
    super.addChild(child);
    this.sizings.set(child, sizing);
  }
}

export class VStack extends Stack {
  override render(width: number): string[] {
    const gap = Array<string>(this.gap).fill("");
    return this.children.flatMap((child) => [...gap, ...child.render(width)]).slice(this.gap);
  }
}

export class HStack extends Stack {
  override render(width: number): string[] {
    const widths = this.widths(width);
    const columns = this.children.map((child, index) => child.render(widths[index] ?? 1));
    const height = Math.max(0, ...columns.map((rows) => rows.length));

    return Array.from({ length: height }, (_, row) => {
      const cells = widths.map((cell, index) =>
        padToWidth(truncateToWidth(columns[index]?.[row] ?? "", cell, ""), cell),
      );
      return truncateToWidth(cells.join(" ".repeat(this.gap)), width, "");
    });
  }

  /** Spare room goes to those that grow. If there is too little, all give way alike. */
  private widths(width: number): number[] {
    const wishes = this.children.map((child) => {
      const { basis = "auto", grow = 0 } = this.sizings.get(child) ?? {};
      if (basis !== "auto") return { size: basis, grow };

      const rows = child.render(width).map((row) => visibleWidth(row.trimEnd()));
      return { size: Math.max(1, ...rows), grow };
    });

    const wanted = wishes.reduce((sum, { size }) => sum + size, 0);
    const growth = wishes.reduce((sum, { grow }) => sum + grow, 0) || 1;
    const spare = width - this.gap * (wishes.length - 1) - wanted;
    return wishes.map(({ size, grow }) => {
      const share = spare < 0 ? size / wanted : grow / growth;
      return Math.max(1, Math.floor(size + spare * share));
    });
  }
}

/** pink draws no images for extensions, and says so, which lets a package choose another way. */
export function getCapabilities(): { images: null; trueColor: boolean; hyperlinks: boolean } {
  return { ...capabilitiesOf({}), images: null };
}

export function getImageDimensions(base64: string): { widthPx: number; heightPx: number } | null {
  const size = imageDimensionsFromData(Buffer.from(base64, "base64"));
  return size ? { widthPx: size.width, heightPx: size.height } : null;
}

/** A line that describes the image, as pi has in a terminal without graphics. */
export class Image implements Component {
  private readonly description: string;

  constructor(
    base64: string,
    mimeType: string,
    private readonly theme: { fallbackColor?: Paint } = {},
    { filename = "" } = {},
  ) {
    const size = getImageDimensions(base64);
    const facts = [filename, mimeType, size && `${size.widthPx}×${size.heightPx}`];
    this.description = oneLine(`[image: ${facts.filter(Boolean).join(", ")}]`);
  }

  getImageId(): undefined {
    return undefined;
  }

  invalidate(): void {}

  render(width: number): string[] {
    const { fallbackColor = muted } = this.theme;
    return [fallbackColor(truncateToWidth(this.description, width))];
  }
}
