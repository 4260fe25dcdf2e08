/** What an owner has to undo when it ends: providers, listeners, child processes. */
export class Scope {
  private readonly cleanUps = new Set<() => void>();
  private readonly controller = new AbortController();

  /** Fires when the scope closes. */
  get signal(): AbortSignal {
    return this.controller.signal;
  }

  get isClosed(): boolean {
    return this.signal.aborted;
  }

  /**
   * Runs `cleanUp` once: when the scope closes, or when the returned function is called. In a scope
   * that is closed already, it runs at once.
   */
  add(cleanUp: () => void): () => void {
    const runOnce = (): void => {
      if (this.cleanUps.delete(runOnce)) cleanUp();
    };

    this.cleanUps.add(runOnce);
    if (this.isClosed) runOnce();
    return runOnce;
  }

  /** Cleans up, the latest first. A clean-up that throws does so after the others have run. */
  close(): void {
    this.controller.abort();

    const failures: unknown[] = [];
    for (const cleanUp of [...this.cleanUps].reverse()) {
      try {
        cleanUp();
      } catch (error) {
        failures.push(error);
      }
    }
    if (failures.length > 0) throw failures[0];
  }
}
