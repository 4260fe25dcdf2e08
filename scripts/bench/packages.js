// A warm start with five published packages. They are fetched, and their code is run.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { measured } from "../../tests/support/measured.js";
import { onScreen } from "./workloads.js";

const VERSIONS = {
  "pi-mcp-adapter": "2.36.0",
  "pi-subagents": "0.88.1",
  "pi-web-access": "0.48.0",
  "@juicesharp/rpiv-todo": "2.11.0",
  "@gotgenes/pi-permission-system": "20.7.3",
};

/** Installs into `folder` whichever of them is not there yet. */
export function packageWorkloads(folder) {
  const folderOf = (name) => path.resolve(folder, "node_modules", name);
  const missing = Object.entries(VERSIONS).filter(([name]) => !fs.existsSync(folderOf(name)));
  if (missing.length > 0) {
    const specs = missing.map(([name, version]) => `${name}@${version}`);
    const flags = ["--prefix", folder, "--ignore-scripts", "--legacy-peer-deps", "--silent"];
    execFileSync("npm", ["install", ...flags, ...specs], { stdio: "inherit" });
  }

  return {
    "A warm start with five packages": {
      settings: { packages: Object.keys(VERSIONS).map(folderOf) },
      async measure(box) {
        const { ms, cpu } = await measured(box, ["-p", "hi"]);
        const untilTyping = await onScreen(box, [], (shown) => shown.ms);
        return { "-p, ms": ms, "-p, CPU ms": cpu, "until typing shows, ms": untilTyping };
      },
    },
  };
}
