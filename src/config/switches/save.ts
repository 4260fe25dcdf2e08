import path from "node:path";
import { type JsonChange, updateJsonFile } from "../../support/json-file.ts";
import { entriesOf, type Place, positionOf } from "../packages/list.ts";
import { type PackageSource, withoutCredentials } from "../packages/source.ts";
import { scopeFolder } from "../settings-store.ts";
import { type Switch, switchesOf } from "./list.ts";

type List = string[] | undefined;

/** Switches one resource. The rest of its list, and of the file, keeps its meaning. */
export async function saveSwitch(place: Place, one: Switch, isOn: boolean): Promise<void> {
  const base = scopeFolder(place.cwd, place.agentDir, one.scope);
  const siblings = switchesOf(place, one.scope, []).filter(
    ({ owner, kind, spelling }) =>
      owner === one.owner && kind === one.kind && spelling !== one.spelling,
  );
  const change = (written: unknown): List => listAfter(written, one, isOn, siblings);

  await updateJsonFile(path.join(base, "settings.json"), (settings) => {
    if (one.package) return changesToPackage(settings, base, { ...one, ...one.package }, change);
    return [[[one.kind], change(settings[one.kind])]];
  });
  await place.settings.reload();
}

function changesToPackage(
  settings: Record<string, unknown>,
  base: string,
  one: Switch & NonNullable<Switch["package"]>,
  change: (written: unknown) => List,
): JsonChange[] {
  const { kind, source, isAdjusted } = one;
  const position = positionOf({ source, base }, settings);
  const at = ["packages", position];

  const entry = entriesOf(settings)[position];
  if (typeof entry !== "object") {
    const list = change(undefined);
    const head = isAdjusted ? adjustmentFor(source, base) : { source: entry ?? source.text };
    return list ? [[at, { ...head, [kind]: list }]] : [];
  }

  const list = change(entry[kind]);
  const isBare = Object.keys(entry).every(
    (key) => key === "source" || key === kind || (isAdjusted && key === "autoload"),
  );
  if (list || !isBare) return [[[...at, kind], list]];
  return [[at, isAdjusted ? undefined : entry.source]];
}

/** A project's settings may be committed, so they get no password. */
function adjustmentFor({ kind, root, text }: PackageSource, base: string): object {
  const source = kind === "local" ? path.relative(base, root) : withoutCredentials(text);
  return { source, autoload: false };
}

/** The smallest change that has the wanted effect. */
function listAfter(written: unknown, one: Switch, isOn: boolean, siblings: Switch[]): List {
  const { spelling, isOnWith } = one;
  const isList = Array.isArray(written) && written.every((entry) => typeof entry === "string");
  if (written !== undefined && !isList) {
    throw new Error(`"${one.kind}" in settings.json is not a list of texts. Correct it there.`);
  }

  const list = written as List;
  if (isOnWith(list) === isOn) return list;

  const mark = `${isOn ? "+" : "-"}${spelling}`;
  const rest = (list ?? []).filter((entry) => entry.replace(/^[+-]/, "±") !== `±${spelling}`);
  // Nothing brings back what a `-` leaves out, so a wide one has to become a `!`.
  const softened = rest.map((entry) => (isOnWith([entry, mark]) ? entry : `!${entry.slice(1)}`));
  const keptOff = siblings
    .filter((other) => other.isOnWith(softened) && !other.isOnWith(list))
    .map((other) => `-${other.spelling}`);

  // In a package, an empty list means none, while any other without a plain entry means all.
  const candidates: List[] =
    list?.length === 0 && isOn
      ? [[spelling], [mark]]
      : [rest.length > 0 ? rest : undefined, [...rest, mark], [...softened, ...keptOff, mark]];

  const found = candidates.findIndex((candidate) => isOnWith(candidate) === isOn);
  if (found >= 0) return candidates[found];
  throw new Error(`No filter can name ${spelling}. Give the file a plainer name.`);
}
