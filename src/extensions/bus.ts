type Listener = (data: unknown) => unknown;

export interface EventBus {
  emit(channel: string, data?: unknown): void;
  /** Returns a function that stops listening. */
  on(channel: string, listener: Listener): () => void;
}

export function createEventBus(): EventBus {
  const listeners = new Map<string, Listener[]>();
  const listenersOf = (channel: string): Listener[] => listeners.get(channel) ?? [];

  return {
    emit(channel, data) {
      for (const listener of listenersOf(channel)) listener(data);
    },
    on(channel, listener) {
      listeners.set(channel, [...listenersOf(channel), listener]);
      return () => {
        const others = listenersOf(channel).filter((other) => other !== listener);
        listeners.set(channel, others);
      };
    },
  };
}
