#!/usr/bin/env node
process.getBuiltinModule("node:module").enableCompileCache?.();
// Reading the maps slows every start, so only those who asked for stack traces pay for it.
if (process.env.PINK_DEBUG) process.setSourceMapsEnabled(true);
await import("../dist/cli.js");
