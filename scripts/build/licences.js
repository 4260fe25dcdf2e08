// The text of dist/THIRD-PARTY-LICENSES: the licence of every package that has code in the bundle.
import fs from "node:fs";
import path from "node:path";

const INTRODUCTION =
  "pink's bundle holds code of the packages below. Each is under its own licence, given here.";
const RULE = "=".repeat(80);
const LICENCE_FILE = /^(licen[cs]e|copying|notice)([-_]\w+)*(\.md|\.txt)?$/i;
/** Matches a path up to its last package's folder, and captures that package's name. */
const LAST_PACKAGE = /^.*node_modules\/((?:@[^/]+\/)?[^/]+)/;
/** Unpublished parts of bundled packages, which those packages' own licences cover. */
const PRIVATE_PARTS = new Set(["@modelcontextprotocol/core-internal"]);

/** `outputs` is from esbuild's metafile, of a build that has written its source maps. */
export function licencesOf(outputs) {
  const roots = [...bundledRoots(outputs)];
  const sections = roots.map(bundledSection);

  const known = new Set(roots.map((root) => manifestOf(root).name));
  for (const name of mappedPackages(outputs)) {
    if (!known.has(name) && !PRIVATE_PARTS.has(name)) sections.push(inlinedSection(name));
  }

  // One version of a package may be installed in several places.
  const distinct = [...new Set(sections)].sort();
  return `${[INTRODUCTION, ...distinct].join(`\n\n${RULE}\n`)}\n`;
}

/** The folder of each package that has code in the output. */
function bundledRoots(outputs) {
  const inputs = Object.values(outputs).flatMap((output) => Object.entries(output.inputs));
  const used = inputs.filter(([, { bytesInOutput }]) => bytesInOutput > 0);
  return new Set(used.flatMap(([file]) => LAST_PACKAGE.exec(file)?.[0] ?? []));
}

/** Some packages are published with others built in. Only their source maps tell which. */
function mappedPackages(outputs) {
  const maps = Object.keys(outputs).filter((file) => file.endsWith(".map"));
  const sources = maps.flatMap((file) => JSON.parse(fs.readFileSync(file, "utf8")).sources);
  return new Set(sources.flatMap((source) => LAST_PACKAGE.exec(source)?.[1] ?? []));
}

function bundledSection(root) {
  const { name, version } = manifestOf(root);
  return `${name} ${version}\n\n${licenceText(root)}`;
}

function inlinedSection(name) {
  const root = `node_modules/${name}`;
  if (!fs.existsSync(root)) {
    throw new Error(
      `A bundled package has ${name} built in, and its licence is not at hand. If it is ` +
        "published, make it a development dependency. If not, add it to PRIVATE_PARTS.",
    );
  }
  return `${name} (built into another package)\n\n${licenceText(root)}`;
}

function licenceText(root) {
  const texts = licenceFilesIn(root).map((file) => fs.readFileSync(file, "utf8").trim());
  if (texts.length === 0) return declaredLicence(root);

  return [...new Set(texts)].join("\n\n");
}

/** At any depth, since code that a package took from elsewhere keeps a licence of its own. */
function licenceFilesIn(folder) {
  const own = [];
  const deeper = [];
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    const file = path.join(folder, entry.name);
    if (entry.isFile() && LICENCE_FILE.test(entry.name)) own.push(file);
    if (entry.isDirectory() && entry.name !== "node_modules") deeper.push(...licenceFilesIn(file));
  }
  return [...own, ...deeper];
}

/** For a package that is published without a licence file. */
function declaredLicence(root) {
  const { name, license, author, repository } = manifestOf(root);
  if (!license) throw new Error(`${name} states no licence, so it must not be bundled.`);

  const lines = [`The package holds no licence file. Its manifest gives the licence ${license}.`];
  if (author) lines.push(`Author: ${author.name ?? author}`);
  if (repository) lines.push(`Source: ${repository.url ?? repository}`);
  return lines.join("\n");
}

function manifestOf(root) {
  return JSON.parse(fs.readFileSync(path.join(root, "package.json"), "utf8"));
}
