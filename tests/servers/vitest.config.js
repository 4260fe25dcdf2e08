import { defineConfig } from "vitest/config";

// These need llama-server and ollama on PATH, so they are no part of `npm test`.
export default defineConfig({
  test: {
    include: ["tests/servers/*.servers.js"],
    setupFiles: ["tests/support/environment.js"],
    fileParallelism: false,
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
