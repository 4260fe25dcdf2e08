// Tests that run the source in their own process get the same bare environment as those that start the program.
// The developer's keys, proxy, colour settings and home would otherwise change results, or reach a real service.
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll, vi } from "vitest";
import { bareEnvironment } from "./sandbox.js";

const home = fs.mkdtempSync(path.join(tmpdir(), "pink-home-"));
afterAll(() => fs.rmSync(home, { recursive: true, force: true }));
// Vitest does this only before a test, and the next file needs TMPDIR sooner.
afterAll(() => vi.unstubAllEnvs());

for (const name of Object.keys(process.env))
  if (!/^(PATH|TMPDIR|VITEST.*|STRESS_.*)$/.test(name)) delete process.env[name];
Object.assign(process.env, bareEnvironment(home));
