// OpenCode, by the keepers of models.dev, builds the whole of its data into each release.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { runInNewContext } from "node:vm";

const PACKAGE = "opencode-linux-x64";

/** The data is an object literal in the program's bundled source. The program is never run. */
function literalIn(program) {
  const inside = program.indexOf("tool_call:!0");
  const start = program.lastIndexOf("typeof{", inside) + "typeof".length;
  const end = program.indexOf('}}}>"u"', inside) + "}}}".length;
  if (inside < 0 || end < start) throw new Error(`${PACKAGE} no longer holds the data as it did.`);
  return program.toString("utf8", start, end);
}

export function readSnapshot() {
  const cwd = mkdtempSync(path.join(tmpdir(), "pink-catalogue-"));
  try {
    const archive = execFileSync("npm", ["pack", "--silent", PACKAGE], { cwd, encoding: "utf8" });
    execFileSync("tar", ["-xzf", archive.trim()], { cwd });
    console.log(`Reading ${archive.trim()}`);

    const program = readFileSync(path.join(cwd, "package/bin/opencode"));
    return JSON.parse(runInNewContext(`JSON.stringify(${literalIn(program)})`));
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
