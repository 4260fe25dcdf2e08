import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const TESTS = ["tests/**/*.test.{ts,tsx}"];
/** These fake the timers or change V8's flags, so they cannot share a worker with other files. */
const ISOLATED = ["tests/tools/deadlines.test.ts"];

export default defineConfig({
  test: {
    setupFiles: ["tests/support/environment.js"],
    // Files share a worker, so no test may leave anything behind.
    unstubEnvs: true,
    unstubGlobals: true,
    restoreMocks: true,
    // Each wait has its own, shorter limit. This one must hold for ten programs on a busy machine.
    testTimeout: 120_000,
    hookTimeout: 60_000,
    // Tests often wait for a program or a timer, so one worker for each core leaves cores idle.
    maxWorkers: availableParallelism() + 1,
    projects: [
      // Loading the source takes over a second, so a worker does it once, for all of its files.
      {
        extends: true,
        test: { name: "shared", include: TESTS, exclude: ISOLATED, isolate: false },
      },
      { extends: true, test: { name: "isolated", include: ISOLATED } },
    ],
  },
});
