import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { digest } from "../support/digest.ts";
import { ancestors, getPackageDir, VERSION } from "../support/paths.ts";

const SCOPE = "@earendil-works";

/**
 * Writes pi's packages as files that pass on pink's exports, and returns each one's entry by its
 * name. Packages look for pi on disk to run a sub-agent in another process.
 */
export function packagesOnDisk(
  packages: Map<string, object>,
  agentDir: string,
): Record<string, string> {
  const files = filesOfPackages(packages);
  const folder = path.join(agentDir, "pink", "as-pi", digest(JSON.stringify([...files]), 12));
  const modules = path.join(folder, "node_modules");

  try {
    if (!fs.existsSync(folder)) install(folder, files);
  } catch {
    // In an agent directory that cannot be written to, all else still works.
    return {};
  }

  const names = [...packages.keys()].map((name) => `${SCOPE}/${name}`);
  return Object.fromEntries(names.map((name) => [name, path.join(modules, name)]));
}

function filesOfPackages(packages: Map<string, object>): Map<string, string> {
  const addressOf = (file: string): string =>
    JSON.stringify(pathToFileURL(path.join(getPackageDir(), file)));

  const files = new Map<string, string>();
  for (const [name, exports] of packages) {
    const folder = `${SCOPE}/${name}`;
    const manifest = {
      name: folder,
      version: VERSION,
      description: "pink, under one of pi's names",
      type: "module",
      exports: { "./package.json": "./package.json", ".": "./index.js", "./*": "./index.js" },
      bin: name === "pi-coding-agent" ? { pi: "cli.js" } : undefined,
    };
    const entry = [
      `import { PI_PACKAGES } from ${addressOf("dist/compat.js")};`,
      `export const { ${Object.keys(exports).join(", ")} } = PI_PACKAGES.get("${name}");`,
    ];

    files.set(`${folder}/package.json`, JSON.stringify(manifest));
    files.set(`${folder}/index.js`, entry.join("\n"));
    if (manifest.bin) files.set(`${folder}/cli.js`, `import ${addressOf("bin/pink.js")};`);
  }
  return files;
}

/** The folder appears whole or not at all, as another pink may be writing it too. */
function install(folder: string, files: Map<string, string>): void {
  fs.mkdirSync(path.dirname(folder), { recursive: true });
  const draft = fs.mkdtempSync(`${folder}-`);

  try {
    for (const [name, text] of files) {
      const file = path.join(draft, "node_modules", name);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, text);
    }

    const typebox = ancestors(getPackageDir())
      .map((directory) => path.join(directory, "node_modules", "typebox"))
      .find((candidate) => fs.existsSync(candidate));
    if (typebox) fs.symlinkSync(typebox, path.join(draft, "node_modules", "typebox"), "junction");
    fs.renameSync(draft, folder);
  } catch (error) {
    fs.rmSync(draft, { recursive: true, force: true });
    if (!fs.existsSync(folder)) throw error;
  }
}
