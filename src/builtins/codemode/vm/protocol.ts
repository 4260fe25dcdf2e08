// What passes between a script, the thread that runs it, and the session.

/** What a script starts with. */
export interface Start {
  code: string;
  tools: { name: string; description: string }[];
  /** Each stored value, as JSON. */
  stored: [key: string, json: string][];
  limits: Limits;
}

export interface Limits {
  memoryMegabytes: number;
  /** Waiting for a tool does not count. */
  computeMs: number;
  outputCharacters: number;
  outputItems: number;
  waitingCalls: number;
  waitingCharacters: number;
  valueCharacters: number;
  storeCharacters: number;
}

export const LIMITS: Limits = {
  memoryMegabytes: 256,
  computeMs: 60_000,
  outputCharacters: 2 ** 24,
  outputItems: 100_000,
  waitingCalls: 10_000,
  waitingCharacters: 2 ** 26,
  valueCharacters: 2 ** 18,
  storeCharacters: 2 ** 20,
};

export type OutputKind = "text" | "console" | "image";

/** The only ways out of the interpreter. Each takes text and numbers, and nothing else. */
export interface Exits {
  output(kind: OutputKind, text: string): void;
  /** `args` is a list, as JSON. */
  request(id: number, method: string, args: string): void;
  /** An empty `json` deletes the key. Returns why the value does not fit, if it does not. */
  store(key: string, json: string): string | undefined;
  load(key: string): string | undefined;
  /** An empty `error` is a success. */
  end(error: string): void;
}

export interface Ending {
  error?: string;
  /** The keys that the script stored, with no JSON for those that it deleted. */
  writes?: [key: string, json: string | undefined][];
}

export type FromScript =
  | { type: "output"; kind: OutputKind; text: string }
  | { type: "request"; id: number; method: string; args: string }
  | ({ type: "end" } & Ending);

export interface Reply {
  id: number;
  value?: unknown;
  error?: string;
}
