// Packs pink, installs the tarball outside the checkout, and uses it as a user would. There, unlike
// in `npm test`, no development dependency can stand in for one that the package fails to bring.
import assert from "node:assert/strict";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { CHECKS } from "./package/checks.js";
import { installPacked, measure } from "./package/install.js";

const LIMIT_MB = 70;

async function report(name, check) {
  try {
    await check();
    console.log(`ok    ${name}`);
  } catch (error) {
    console.log(`FAIL  ${name}\n${error.message}`);
    process.exitCode = 1;
  }
}

const project = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), "pink-package-")));
try {
  const cli = installPacked(project);

  const { megabytes, packages } = measure(project);
  console.log(`Installed: ${megabytes.toFixed(1)} MB on disk, ${packages} packages`);
  await report(`takes ${LIMIT_MB} MB or less`, () => assert.ok(megabytes <= LIMIT_MB, "Too big."));

  for (const [name, check] of Object.entries(CHECKS)) {
    await report(name, () => check({ project, cli }));
  }
} finally {
  fs.rmSync(project, { recursive: true, force: true });
}
