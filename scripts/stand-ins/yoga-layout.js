// Ink's layout engine. Given `fetch`, it uses that to read its own inline WebAssembly, and
// Node's takes long to load.
import { loadYoga } from "yoga-layout/load";

const { fetch } = globalThis;
globalThis.fetch = undefined;
const loading = loadYoga();
globalThis.fetch = fetch;

export default await loading;
