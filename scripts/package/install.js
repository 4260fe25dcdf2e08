// Installs the packed checkout into an empty project, and weighs the result.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

const BLOCK_BYTES = 512;

function npm(cwd, ...args) {
  const stdio = ["ignore", "ignore", "inherit"];
  execFileSync("npm", [...args, "--loglevel=error"], { cwd, stdio });
}

/** Packing builds. Returns the path of the installed command. */
export function installPacked(project) {
  npm(".", "pack", "--pack-destination", project);
  const [tarball] = fs.readdirSync(project);

  fs.writeFileSync(path.join(project, "package.json"), '{ "type": "module", "private": true }');
  npm(project, "install", "--no-audit", "--no-fund", `./${tarball}`);
  return path.join(project, "node_modules/.bin/pink");
}

/** Counts whole blocks, as `du` does, since many small files take more room than their bytes. */
export function measure(project) {
  const modules = path.join(project, "node_modules");
  let bytes = 0;
  for (const name of fs.readdirSync(modules, { recursive: true })) {
    bytes += fs.lstatSync(path.join(modules, name)).blocks * BLOCK_BYTES;
  }

  const installed = JSON.parse(fs.readFileSync(path.join(modules, ".package-lock.json"), "utf8"));
  return { megabytes: bytes / 1e6, packages: Object.keys(installed.packages).length };
}
