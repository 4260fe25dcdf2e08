import type { SessionEntry, SessionHeader } from "../protocol/entries.ts";
import { plural } from "../support/text.ts";
import { entryHtml, resultsOf } from "./entries.ts";
import { escapeHtml } from "./markup.ts";
import { STYLE } from "./style.ts";

export interface ExportedSession {
  header: SessionHeader;
  entries: SessionEntry[];
  leafId: string | null;
  name?: string;
  /** As a person counts them. */
  messageCount: number;
}

/** Entries in order, each the parent of the next. */
type Path = SessionEntry[];

/** What the page shows beside an entry, by the entry's id. */
interface Marks {
  labels: Map<string, string | undefined>;
  /** The numbers of the branches that leave there. `null` is the place before the first entry. */
  forks: Map<string | null, number[]>;
}

/** The page has no script and loads nothing, and says so to the browser. */
const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";
/** Entries in one section. The browser lays out only the sections that are near the screen. */
const SECTION_SIZE = 40;

export function renderSessionHtml(session: ExportedSession): string {
  const { active, branches } = pathsOf(session);
  const marks = { labels: labelsOf(session.entries), forks: forksOf(branches) };

  const title = escapeHtml(session.name ?? "pink session");
  const facts = escapeHtml(factsOf(session).join(" · "));
  const activeHtml = forkLinksHtml(null, marks) + pathHtml(active, marks);
  const branchesHtml = branches.map((path, index) => branchHtml(path, index + 1, marks));

  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<title>${title}</title>
<style>${STYLE}</style>
</head>
<body><header><h1>${title}</h1><p>${facts}</p></header>
<main>${activeHtml}${branchesHtml.join("\n")}</main></body></html>
`;
}

/**
 * Splits the tree into unbroken paths: the active one, then each other from its tip back to where
 * it left.
 */
function pathsOf({ entries, leafId }: ExportedSession): { active: Path; branches: Path[] } {
  const unclaimed = new Map(entries.map((entry) => [entry.id, entry]));
  const active = claimPath(unclaimed, leafId);

  const branches: Path[] = [];
  for (const { id } of entries.toReversed()) {
    const path = claimPath(unclaimed, id);
    if (path.some(({ type }) => type === "message")) branches.push(path);
  }

  return { active, branches: branches.reverse() };
}

/** Takes an entry and its ancestors out of `unclaimed`, as far up as they are still there. */
function claimPath(unclaimed: Map<string, SessionEntry>, tipId: string | null): Path {
  const path: Path = [];
  let entry = unclaimed.get(tipId ?? "");
  while (entry) {
    path.push(entry);
    unclaimed.delete(entry.id);
    entry = unclaimed.get(entry.parentId ?? "");
  }
  return path.reverse();
}

function labelsOf(entries: SessionEntry[]): Marks["labels"] {
  const labelEntries = entries.filter((entry) => entry.type === "label");
  return new Map(labelEntries.map(({ targetId, label }) => [targetId, label]));
}

function forksOf(branches: Path[]): Marks["forks"] {
  const forks: Marks["forks"] = new Map();
  for (const [index, [first]] of branches.entries()) {
    if (!first) continue;
    const numbers = forks.get(first.parentId) ?? [];
    numbers.push(index + 1);
    forks.set(first.parentId, numbers);
  }
  return forks;
}

/** The line under the title. */
function factsOf({ header, entries, messageCount }: ExportedSession): string[] {
  let cost = 0;
  for (const entry of entries) {
    if (entry.type !== "message") continue;
    if (entry.message.role === "assistant") cost += entry.message.usage.cost.total;
  }

  const startedAt = String(header.timestamp).slice(0, "YYYY-MM-DDThh:mm".length).replace("T", " ");
  const facts = [header.cwd, `${startedAt} UTC`, plural(messageCount, "message")];
  if (cost > 0) facts.push(`$${cost.toFixed(2)}`);
  return facts.filter(Boolean);
}

function branchHtml(path: Path, number: number, marks: Marks): string {
  const backLink = `<a href="#fork-${number}">where it left</a>`;
  const heading = `<h2 class="branch" id="branch-${number}">Branch ${number} ${backLink}</h2>`;
  return heading + pathHtml(path, marks);
}

function pathHtml(path: Path, marks: Marks): string {
  const results = resultsOf(path);
  const parts = path.map((entry) => {
    return labelHtml(entry.id, marks) + entryHtml(entry, results) + forkLinksHtml(entry.id, marks);
  });

  const sections: string[] = [];
  for (let start = 0; start < parts.length; start += SECTION_SIZE) {
    const sectionParts = parts.slice(start, start + SECTION_SIZE);
    sections.push(`<section>${sectionParts.join("\n")}</section>`);
  }
  return sections.join("\n");
}

function labelHtml(id: string, { labels }: Marks): string {
  const label = labels.get(id);
  if (!label) return "";
  return `<span class="label">${escapeHtml(label)}</span>`;
}

function forkLinksHtml(id: string | null, { forks }: Marks): string {
  const links = (forks.get(id) ?? []).map((number) => {
    const text = `Branch ${number} leaves here`;
    return `<a class="fork" id="fork-${number}" href="#branch-${number}">${text}</a>`;
  });
  return links.join("");
}
