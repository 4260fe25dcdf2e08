// tsc declares every file in src/. This keeps the declarations that the SDK's entry leads to. The
// rest cannot be imported, and name packages that an install does not bring.
import fs from "node:fs";
import path from "node:path";

const FOLDER = "dist/types";
const RELATIVE_IMPORT = /(?:from |import |import\()"(\.[^"]*)\.tsx?"/g;

// A set's loop also visits what is added on the way.
const reached = new Set([path.join(FOLDER, "index.d.ts")]);
for (const file of reached) {
  for (const [, stem] of fs.readFileSync(file, "utf8").matchAll(RELATIVE_IMPORT)) {
    reached.add(path.join(path.dirname(file), `${stem}.d.ts`));
  }
}

for (const name of fs.readdirSync(FOLDER, { recursive: true })) {
  const file = path.join(FOLDER, name);
  if (file.endsWith(".d.ts") && !reached.has(file)) fs.rmSync(file);
}
