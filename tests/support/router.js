import { serve } from "./server.js";

/** A stand-in for llama.cpp's router. Each action passes through its busy state for one poll. */
export function serveRouter() {
  const states = { small: [{ value: "unloaded" }] };
  const steps = {
    "/models/load": [{ value: "loading" }, { value: "loaded" }],
    "/models/unload": [{ value: "unloaded" }],
    "/models": [
      { value: "downloading", progress: { file: { done: 1, total: 4 } } },
      { value: "unloaded" },
    ],
  };
  return serve(({ url, body }) => {
    if (url.startsWith("/props")) return { json: { default_generation_settings: { n_ctx: 4096 } } };
    if (steps[url]) states[body.model] = [...steps[url]];
    if (steps[url]) return { json: { success: true } };
    const data = Object.entries(states).map(([id, left]) => ({
      id,
      status: left.length > 1 ? left.shift() : left[0],
    }));
    return { json: { data } };
  });
}
