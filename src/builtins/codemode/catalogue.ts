import type { PendingNamespace } from "../../extensions/link.ts";
import type { ToolFacts } from "../../protocol/tool.ts";
import { unlessAborted, withDeadline } from "../../support/abort.ts";
import { errorText } from "../../support/errors.ts";
import { nearest } from "../../support/text.ts";
import { type Group, groupsOf, identifierOf, keyOf, keysOf, toolsNamed } from "./names.ts";

const CONNECT_WAIT_MS = 60_000;

interface Supply {
  tools(): readonly ToolFacts[];
  pending(): PendingNamespace[];
}

/** The tools that a script may call. More may arrive while it runs. */
export class Catalogue {
  constructor(
    private readonly supply: Supply,
    private readonly signal: AbortSignal,
  ) {}

  get tools(): readonly ToolFacts[] {
    return this.supply.tools();
  }

  get connecting(): string[] {
    return this.supply.pending().map(({ namespace }) => namespace.name);
  }

  /** Throws unless the name means exactly one tool. */
  async tool(name: string): Promise<ToolFacts> {
    const found = await this.toolsNamed(name);
    if (found.length === 1) return found[0] as ToolFacts;

    const names = (found.length > 0 ? found : this.tools).map((tool) => identifierOf(tool.name));
    if (found.length > 0) throw new Error(`tools.${name} could be any of ${names.join(", ")}.`);

    const [close] = nearest(name, names);
    const advice = close ? `Did you mean tools.${close}?` : 'Find one with api("some words").';
    throw new Error(`A script has no tool "${name}". ${advice}`);
  }

  async toolsNamed(name: string): Promise<ToolFacts[]> {
    const known = toolsNamed(name, this.tools);
    if (known.length > 0) return known;

    await this.waitFor((key) => keyOf(name).startsWith(key));
    return toolsNamed(name, this.tools);
  }

  async group(name: string): Promise<Group | undefined> {
    await this.waitFor((key) => keyOf(name) === key);
    return groupsOf(this.tools).find(({ namespace }) => keysOf(namespace).includes(keyOf(name)));
  }

  private async waitFor(fits: (key: string) => boolean): Promise<void> {
    const awaited = this.supply.pending().filter(({ namespace }) => keysOf(namespace).some(fits));
    for (const { namespace, ready } of awaited) {
      const patience = withDeadline(this.signal, CONNECT_WAIT_MS);
      try {
        await unlessAborted(ready, patience);
      } catch (error) {
        if (patience.aborted) throw new Error(`${namespace.name} is still connecting.`);
        throw new Error(`${namespace.name} did not connect: ${errorText(error)}`);
      } finally {
        patience.release();
      }
    }
  }
}
