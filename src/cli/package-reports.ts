// What `pink list` and `pink update` say about a package.
import {
  changelogBetween,
  type PackageState,
  resourceChanges,
} from "../config/packages/changes.ts";
import { isReplaced, type Listed, type Place } from "../config/packages/list.ts";
import {
  isInstalled,
  labelOf,
  type PackageSource,
  withoutCredentials,
} from "../config/packages/source.ts";
import { RESOURCE_KINDS } from "../config/resource-files.ts";
import { nounOf, packageSwitches, type Switch } from "../config/switches/list.ts";
import { errorText } from "../support/errors.ts";
import { plural } from "../support/text.ts";

export function listingOf(place: Place, one: Listed, all: Listed[]): string {
  const { scope, source } = one;
  const heading = `${withoutCredentials(source.text)} (${scope})`;
  try {
    if (!isInstalled(source)) return indented(heading, [`${source.root} (not installed)`]);
    if (isReplaced(one, all))
      return indented(heading, [source.root, "The project's copy is used."]);

    const switches = packageSwitches(place, one, "project");
    const lines = [source.root, countsOf(switches)];
    const off = switches.filter(({ isOn }) => !isOn);
    if (off.length === 0) return indented(heading, lines);

    const names = off.map(({ kind, name }) => `${nounOf(kind)} ${name}`);
    return indented(`${heading} (filtered)`, [...lines, `Off: ${names.join(", ")}`]);
  } catch (error) {
    return indented(heading, [source.root, errorText(error)]);
  }
}

function countsOf(switches: Switch[]): string {
  const counts = RESOURCE_KINDS.flatMap((kind) => {
    const ofKind = switches.filter((one) => one.kind === kind);
    if (ofKind.length === 0) return [];

    const on = ofKind.filter(({ isOn }) => isOn).length;
    const total = plural(ofKind.length, nounOf(kind));
    return on === ofKind.length ? total : `${on} of ${total}`;
  });
  return counts.join(", ") || "No extensions, skills, prompts or themes";
}

export function updateReportOf(
  source: PackageSource,
  { before, after }: { before: PackageState; after: PackageState },
  isCollapsed: boolean,
): string {
  const { root, kind } = source;
  const name = labelOf(source);
  if (kind === "local") return `${name}: used in place, so there is nothing to fetch`;
  if (!before.revision) return `${name}: installed ${after.revision}`.trimEnd();

  const changes = resourceChanges(before, after);
  if (before.revision === after.revision) {
    return indented(`${name}: still ${after.revision}`, changes);
  }

  const news = isCollapsed ? [] : changelogBetween(root, before.version, after.version);
  return indented(`${name}: ${before.revision} → ${after.revision}`, [...changes, ...news]);
}

function indented(heading: string, lines: string[]): string {
  return [heading, ...lines].join("\n  ");
}
