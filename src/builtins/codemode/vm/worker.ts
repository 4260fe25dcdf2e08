// The thread that runs one script. The build makes it a file of its own, with QuickJS beside it.
// Little is freed here, since the whole thread ends with the script.
import { readFileSync } from "node:fs";
import { parentPort, workerData } from "node:worker_threads";
import variant from "@jitl/quickjs-wasmfile-release-sync";
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
  type QuickJSSyncVariant,
} from "quickjs-emscripten-core";
import { ScriptExits } from "./exits.ts";
import { installGlobals } from "./globals.ts";
import type { Exits, Reply, Start } from "./protocol.ts";

const PAGES_PER_MEGABYTE = 16;
const FIRST_MEGABYTES = 16;
const STACK_BYTES = 2 ** 20;
const EXIT_NAMES: (keyof Exits)[] = ["output", "request", "store", "load", "end"];

const start = workerData as Start;
const exits = new ScriptExits(start, (message) => parentPort?.postMessage(message));
const vm = await openInterpreter();

async function openInterpreter(): Promise<QuickJSContext> {
  // QuickJS cannot measure its allocations in WebAssembly, so the memory itself has the limit.
  const wasmMemory = new WebAssembly.Memory({
    initial: FIRST_MEGABYTES * PAGES_PER_MEGABYTE,
    maximum: start.limits.memoryMegabytes * PAGES_PER_MEGABYTE,
  });
  const wasmBinary = new Uint8Array(readFileSync(new URL("quickjs.wasm", import.meta.url))).buffer;
  const quickJs = await newQuickJSWASMModuleFromVariant(
    newVariant(variant as unknown as QuickJSSyncVariant, { wasmBinary, wasmMemory }),
  );
  return quickJs.newRuntime({ maxStackSizeBytes: STACK_BYTES }).newContext();
}

/** All text crosses as JSON, since a bare string would lose a NUL or half of a surrogate pair. */
function leave(handle: QuickJSHandle): QuickJSHandle {
  const [name, ...args] = JSON.parse(vm.getString(handle)) as [keyof Exits, ...unknown[]];
  const answer: unknown = EXIT_NAMES.includes(name) && Reflect.apply(exits[name], exits, args);
  return vm.newString(JSON.stringify({ answer }));
}

/** Lets the script go on until it ends or has to wait. */
function proceed(): void {
  const { error } = vm.runtime.executePendingJobs();
  if (error) exits.end(describe(error));
  if (!exits.isWaiting) exits.end("It waits for a promise that nothing will settle.");
}

function describe(error: QuickJSHandle): string {
  const { name = "InternalError", message = "out of memory", lineNumber } = vm.dump(error) ?? {};
  return lineNumber ? `${name}: ${message} (line ${lineNumber})` : `${name}: ${message}`;
}

function run(): void {
  const install = vm.unwrapResult(vm.evalCode(`(${installGlobals})`, "globals"));
  const given = [vm.newFunction("leave", leave), vm.newString(JSON.stringify(start.tools))];
  const controls = vm.unwrapResult(vm.callFunction(install, vm.undefined, ...given));

  function control(name: "start" | "answer", argument: QuickJSHandle): void {
    const { error } = vm.callMethod(controls, name, [argument]);
    argument.dispose();
    if (error) exits.end(describe(error));
    else proceed();
  }

  parentPort?.on("message", (reply: Reply) => {
    exits.noteAnswer(reply.id);
    control("answer", vm.newString(JSON.stringify(reply)));
  });

  // The script starts on the first line, so that its errors have its own line numbers.
  const compiled = vm.evalCode(`(async () => {${start.code}\n})`, "script", { type: "global" });
  if (compiled.error) exits.end(describe(compiled.error));
  else control("start", compiled.value);
}

run();
