import type { Exits, Reply, Start } from "./protocol.ts";

type Waiter = { resolve(value: unknown): void; reject(message: string): void };
type Script = () => Promise<unknown>;

/**
 * Gives a script its globals, and returns the ways to start it and to answer its requests. The
 * source of this function runs inside QuickJS, so it must use nothing else of this module.
 */
export function installGlobals(leave: (json: string) => string, toolsJson: string) {
  const exitNamed =
    (name: string) =>
    (...args: unknown[]) =>
      JSON.parse(leave(JSON.stringify([name, ...args]))).answer;
  const exits = new Proxy({} as Exits, { get: (_, name) => exitNamed(String(name)) });
  const allTools: Start["tools"] = JSON.parse(toolsJson);
  const waiters = new Map<number, Waiter>();
  let lastId = 0;

  function request(method: string, args: unknown[]): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const json = JSON.stringify(args);
      const id = ++lastId;
      // Made here, so that it has the line of the call.
      const error = new Error();
      const rejectWith = (message: string): void => reject(Object.assign(error, { message }));
      waiters.set(id, { resolve, reject: rejectWith });
      exits.request(id, method, json);
    });
  }

  function requester(method: string) {
    return (...args: unknown[]) => request(method, args);
  }

  function caller(name: string) {
    return (args?: unknown) => request("tool", [name, args ?? {}]);
  }

  /** Takes any other spelling, such as `tools.MCP.Docs.Search`. The session finds the tool. */
  function withAnyName<Target extends object>(target: Target, prefix: string): Target {
    return new Proxy(target, {
      get(_, key) {
        const isName = typeof key === "string" && key !== "then" && key !== "toJSON";
        const isOwn = Object.hasOwn(target, key) && !prefix;
        if (!isName || isOwn) return Reflect.get(target, key);
        return withAnyName(caller(prefix + key), `${prefix}${key}.`);
      },
    });
  }

  function show(value: unknown): string {
    if (typeof value === "string") return value;
    if (value instanceof Error) return `${value}`;
    return JSON.stringify(value, showPart) ?? String(value);
  }

  /** JSON has no form for these, and `Promise.allSettled` would show each error as `{}`. */
  function showPart(_key: string, part: unknown): unknown {
    if (part instanceof Error || typeof part === "bigint") return `${part}`;
    if (part instanceof Map || part instanceof Set) return [...part];
    return part;
  }

  function image(value: unknown): void {
    const block = Object(value);
    const address = block.image_url?.url ?? block.image_url ?? value;
    const data = block.data ?? /^data:[^,]*;base64,(.*)$/s.exec(String(address))?.[1];

    const isImage = typeof data === "string" && /^(iVBORw0KGg|\/9j\/|R0lGOD|UklGR)/.test(data);
    if (isImage) return exits.output("image", data);
    throw new TypeError("image() takes a PNG, JPEG, GIF or WebP, as a block or a base64 data: URL");
  }

  function store(key: unknown, value: unknown): void {
    if (typeof key !== "string") throw new TypeError("store() takes a string as its key");

    const json = value === undefined ? "" : JSON.stringify(value);
    if (json === undefined) throw new TypeError("store() takes only values that JSON can hold");

    const refusal = exits.store(key, json);
    if (refusal) throw new RangeError(refusal);
  }

  function load(key: unknown): unknown {
    const json = exits.load(String(key));
    return json === undefined ? undefined : JSON.parse(json);
  }

  function exit(): never {
    exits.end("");
    throw new Error("The script has ended");
  }

  function fail(error: unknown): void {
    // QuickJS throws null when it has no memory left for an error.
    if (error === null) return exits.end("InternalError: out of memory");

    const place = error instanceof Error ? /script:(\d+)/.exec(error.stack ?? "")?.[1] : undefined;
    exits.end(place ? `${show(error)} (line ${place})` : show(error) || "An empty error");
  }

  function succeed(value: unknown): void {
    if (value !== undefined) exits.output("text", show(value));
    exits.end("");
  }

  const log = (...values: unknown[]): void => exits.output("console", values.map(show).join(" "));
  const requesters = (names: string[]) => Object.fromEntries(names.map((n) => [n, requester(n)]));
  const callers = Object.fromEntries(allTools.map(({ name }) => [name, caller(name)]));

  Object.assign(
    globalThis,
    requesters(["api", "searchTools", "describeTool", "describeNamespace"]),
    {
      tools: withAnyName(callers, ""),
      ALL_TOOLS: allTools,
      models: requesters([
        "getModelsOfType",
        "getAvailableOfType",
        "getModelOfType",
        "classify",
        "generateImages",
      ]),
      console: { log, info: log, warn: log, error: log, debug: log },
      text: (value: unknown): void => exits.output("text", show(value)),
      image,
      store,
      load,
      exit,
    },
  );

  return {
    start: (script: Script): void => void script().then(succeed).catch(fail),
    answer(json: string): void {
      const { id, value, error }: Reply = JSON.parse(json);
      const waiter = waiters.get(id);
      waiters.delete(id);
      if (error === undefined) waiter?.resolve(value);
      else waiter?.reject(error);
    },
  };
}
