import type { ExtensionLink } from "./link.ts";
import type { ExtensionSet, LoadExtensionsResult } from "./load.ts";
import type { Extension } from "./types.ts";

/** By link, so that a loader which wraps ours and hands on its result needs to know of none. */
const supplies = new WeakMap<ExtensionLink, InstanceSupply>();

/** Gives each session instances of its own: the first those that were loaded, the rest new ones. */
export class InstanceSupply {
  private readonly taken = new WeakSet<ExtensionLink>();
  private spare: Promise<LoadExtensionsResult> | undefined;

  constructor(private readonly set: ExtensionSet) {
    supplies.set(set.link, this);
  }

  /** The instances that the next session will get. With `take`, the caller is that session. */
  static next(loaded: LoadExtensionsResult, { take = false } = {}): Promise<LoadExtensionsResult> {
    return supplies.get(loaded.runtime)?.next(loaded, take) ?? Promise.resolve(loaded);
  }

  /** False for a result that a host's own loader has made up. */
  static knows({ runtime }: LoadExtensionsResult): boolean {
    return supplies.has(runtime);
  }

  /** Closes the instances that no session has taken. */
  async close(): Promise<void> {
    const link = (await this.spare)?.runtime ?? this.set.link;
    if (this.taken.has(link)) return;

    this.taken.add(link);
    link.scope.close();
  }

  private async next(loaded: LoadExtensionsResult, take: boolean): Promise<LoadExtensionsResult> {
    // Sessions may open side by side, so another can take the spare while this one waits for it.
    for (;;) {
      const { spare } = this;
      const found = spare ? await spare : loaded;
      if (!this.taken.has(found.runtime)) {
        if (take) this.taken.add(found.runtime);
        return found;
      }
      if (this.spare === spare) this.replenish(loaded.extensions);
    }
  }

  private replenish(originals: Extension[]): void {
    this.spare = this.set.loadAgain(originals);
  }
}
