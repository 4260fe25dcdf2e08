import type { SessionExtensions } from "./bindings.ts";
import type { HookEvent, HookResult, Hooks, HookType } from "./hooks.ts";

/** How a session's parts reach its extensions, which arrive after them and change at a reload. */
export class HookSlot implements Hooks {
  private filled: SessionExtensions | undefined;

  get extensions(): SessionExtensions {
    if (!this.filled) throw new Error("The session's extensions are not connected yet.");
    return this.filled;
  }

  fill(extensions: SessionExtensions): void {
    this.filled = extensions;
  }

  has(type: HookType): boolean {
    return this.filled?.has(type) ?? false;
  }

  results<Event extends HookEvent>(event: Event): AsyncIterable<HookResult<Event["type"]>> {
    return this.extensions.results(event);
  }

  async notify(event: HookEvent): Promise<void> {
    await this.filled?.notify(event);
  }
}
