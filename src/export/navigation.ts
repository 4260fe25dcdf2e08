import type { SessionEntry } from "../protocol/entries.ts";
import { textOf, type UserMessage } from "../protocol/messages.ts";
import { splitAttachments } from "../tools/mentions.ts";
import { escapeHtml } from "./escape.ts";
import { type Path, promptAnchor, promptOf, type Tree } from "./tree.ts";

const LONGEST_EXCERPT = 120;
/** These end the files and skills that are put before what the user typed. */
const ATTACHMENT_END = /<\/(?:file|skill)>/;

/** The script shows it, since it does nothing without one. */
const SEARCH = `<div id="search" role="search" hidden>
<input type="search" placeholder="Search" aria-label="Search" aria-keyshortcuts="/">
<output></output>
<button id="previous" aria-label="Previous match">↑</button>
<button id="next" aria-label="Next match">↓</button>
</div>`;

/** The search field, and the list of prompts and branches. */
export function navigationHtml(tree: Tree): string {
  const branches = tree.branches.map((path, index) => {
    const links = [headingLink(path, index + 1, tree), ...pathLinks(path, index + 1, tree)];
    return `<div>${links.join("\n")}</div>`;
  });
  const links = [...forkLinks(null, tree), ...pathLinks(tree.active, 0, tree), ...branches];

  return `<nav><button popovertarget="outline">Prompts</button>${SEARCH}
<div id="outline" popover>${links.join("\n")}</div></nav>`;
}

function headingLink([first]: Path, branch: number, { depths }: Tree): string {
  const depth = depths.get(first?.parentId ?? null);
  const origin = depth ? `after prompt ${depth}` : "from the start";
  return `<a class="heading" href="#branch-${branch}">Branch ${branch}, ${origin}</a>`;
}

function pathLinks(path: Path, branch: number, tree: Tree): string[] {
  return path.flatMap((entry) => [
    ...promptLinks(entry, branch, tree),
    ...forkLinks(entry.id, tree),
  ]);
}

function promptLinks(entry: SessionEntry, branch: number, tree: Tree): string[] {
  const prompt = promptOf(entry);
  if (!prompt) return [];

  const label = tree.labels.get(entry.id);
  const labelHtml = label ? `<b>${escapeHtml(label)}</b> ` : "";
  const number = `<small>${tree.depths.get(entry.id)}</small>`;
  const text = `<span>${labelHtml}${escapeHtml(excerptOf(prompt))}</span>`;
  return [`<a href="#${promptAnchor(entry, branch, tree)}">${number}${text}</a>`];
}

function forkLinks(id: string | null, { forks }: Tree): string[] {
  return (forks.get(id) ?? []).map((number) => {
    return `<a class="leaves" href="#branch-${number}"><small>↳</small>Branch ${number}</a>`;
  });
}

function excerptOf({ content }: UserMessage): string {
  const parts = splitAttachments(textOf(content, " ")).words.split(ATTACHMENT_END);
  const typed = parts.findLast((part) => part.trim()) ?? "(no text)";
  return typed.trim().slice(0, LONGEST_EXCERPT).replace(/\s+/g, " ").toWellFormed();
}
