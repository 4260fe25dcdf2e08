import { createHash } from "node:crypto";
import type { SessionEntry, SessionHeader } from "../protocol/entries.ts";
import { plural } from "../support/text.ts";
import { entryHtml, resultsOf } from "./entries.ts";
import { escapeHtml } from "./escape.ts";
import { navigationHtml } from "./navigation.ts";
import { SCRIPT } from "./script.ts";
import { STYLE } from "./style.ts";
import { type Path, promptAnchor, promptOf, type Tree, treeOf } from "./tree.ts";

export interface ExportedSession {
  header: SessionHeader;
  entries: SessionEntry[];
  leafId: string | null;
  name?: string;
  /** As a person counts them. */
  messageCount: number;
}

/** The page loads nothing and runs no script but ours, and says so to the browser. */
const POLICY = [
  "default-src 'none'",
  "img-src data:",
  "style-src 'unsafe-inline'",
  `script-src 'sha256-${createHash("sha256").update(SCRIPT).digest("base64")}'`,
].join("; ");
/** Entries in one section. The browser lays out only the sections that are near the screen. */
const SECTION_SIZE = 40;

export function renderSessionHtml(session: ExportedSession): string {
  const tree = treeOf(session.entries, session.leafId);

  const title = escapeHtml(session.name ?? "pink session");
  const facts = escapeHtml(factsOf(session).join(" · "));
  const activeHtml = forkLinksHtml(null, tree) + pathHtml(tree.active, 0, tree);
  const branchesHtml = tree.branches.map((path, index) => branchHtml(path, index + 1, tree));

  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<title>${title}</title>
<style>${STYLE}</style>
</head>
<body>${navigationHtml(tree)}
<main><header><h1>${title}</h1><p>${facts}</p></header>
${activeHtml}${branchesHtml.join("\n")}</main>
<script>${SCRIPT}</script></body></html>
`;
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

function branchHtml(path: Path, number: number, tree: Tree): string {
  const backLink = `<a href="#fork-${number}">where it left</a>`;
  const heading = `<h2 class="branch" id="branch-${number}">Branch ${number} ${backLink}</h2>`;
  return heading + pathHtml(path, number, tree);
}

function pathHtml(path: Path, branch: number, tree: Tree): string {
  const results = resultsOf(path);
  const parts = path.map((entry) => {
    const html = labelHtml(entry.id, tree) + entryHtml(entry, results);
    const forkLinks = forkLinksHtml(entry.id, tree);
    if (!promptOf(entry)) return html + forkLinks;

    const anchor = promptAnchor(entry, branch, tree);
    return `<div class="prompt" id="${anchor}">${html}</div>${forkLinks}`;
  });

  const sections: string[] = [];
  for (let start = 0; start < parts.length; start += SECTION_SIZE) {
    const sectionParts = parts.slice(start, start + SECTION_SIZE);
    sections.push(`<section>${sectionParts.join("\n")}</section>`);
  }
  return sections.join("\n");
}

function labelHtml(id: string, { labels }: Tree): string {
  const label = labels.get(id);
  if (!label) return "";
  return `<span class="label">${escapeHtml(label)}</span>`;
}

function forkLinksHtml(id: string | null, { forks }: Tree): string {
  const links = (forks.get(id) ?? []).map((number) => {
    const text = `Branch ${number} leaves here`;
    return `<a class="fork" id="fork-${number}" href="#branch-${number}">${text}</a>`;
  });
  return links.join("");
}
