import type { SessionEntry, SessionHeader } from "../protocol/entries.ts";
import { plural } from "../support/text.ts";
import { entryHtml, escapeHtml, type Results } from "./entries.ts";
import { STYLE } from "./style.ts";

export interface ExportedSession {
  header: SessionHeader;
  entries: SessionEntry[];
  leafId: string | null;
  name?: string;
}

/** The page has no script and loads nothing, and says so to the browser. */
const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";
/** Entries in one section. The browser lays out only the sections that are near the screen. */
const SECTION_SIZE = 40;

/** Splits the tree into unbroken paths: the active one, then each other from its tip back to where it left. */
function pathsOf({ entries, leafId }: ExportedSession): SessionEntry[][] {
  const left = new Map(entries.map((entry) => [entry.id, entry]));
  const claim = (tip: string | null): SessionEntry[] => {
    const path: SessionEntry[] = [];
    for (let entry = left.get(tip ?? ""); entry; entry = left.get(entry.parentId ?? "")) {
      path.push(entry);
      left.delete(entry.id);
    }
    return path.reverse();
  };
  const active = claim(leafId);
  const others = entries.toReversed().map(({ id }) => claim(id));
  return [
    active,
    ...others.filter((path) => path.some(({ type }) => type === "message")).reverse(),
  ];
}

export function renderSessionHtml(session: ExportedSession): string {
  const paths = pathsOf(session);
  const labels = new Map(
    session.entries.flatMap((entry) =>
      entry.type === "label" ? [[entry.targetId, entry.label]] : [],
    ),
  );
  const forks = new Map<string | null, number[]>();
  for (const [index, [first]] of paths.entries())
    if (index > 0 && first)
      forks.set(first.parentId, [...(forks.get(first.parentId) ?? []), index]);
  const linksAt = (id: string | null): string =>
    (forks.get(id) ?? [])
      .map(
        (index) =>
          `<a class="fork" id="fork-${index}" href="#branch-${index}">Branch ${index} leaves here</a>`,
      )
      .join("");

  function pathHtml(path: SessionEntry[]): string {
    const results: Results = { byCall: new Map(), shown: new Set() };
    // Backwards, so that a call meets the nearest result after it even when a server reuses ids.
    const parts = path
      .toReversed()
      .map((entry) => {
        const label = labels.get(entry.id);
        const body = entryHtml(entry, results);
        return () =>
          `${label ? `<span class="label">${escapeHtml(label)}</span>` : ""}${body()}${linksAt(entry.id)}`;
      })
      .reverse()
      .map((part) => part());
    return Array.from({ length: Math.ceil(parts.length / SECTION_SIZE) }, (_, at) => {
      return `<section>${parts.slice(at * SECTION_SIZE, (at + 1) * SECTION_SIZE).join("\n")}</section>`;
    }).join("\n");
  }

  const { header, entries } = session;
  const title = escapeHtml(session.name ?? "pink session");
  const messages = entries.flatMap((entry) =>
    entry.type === "message" && entry.message.role !== "system" ? [entry.message] : [],
  );
  const cost = messages.reduce(
    (sum, message) => sum + (message.role === "assistant" ? message.usage.cost.total : 0),
    0,
  );
  const facts = [
    header.cwd,
    `${String(header.timestamp).slice(0, 16).replace("T", " ")} UTC`,
    plural(messages.length, "message"),
    cost > 0 && `$${cost.toFixed(2)}`,
  ];
  const branches = paths.slice(1).map((path, at) => {
    const heading = `<h2 class="branch" id="branch-${at + 1}">Branch ${at + 1} <a href="#fork-${at + 1}">where it left</a></h2>`;
    return heading + pathHtml(path);
  });
  return `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}"><title>${title}</title><style>${STYLE}</style></head>
<body><header><h1>${title}</h1><p>${escapeHtml(facts.filter(Boolean).join(" · "))}</p></header>
<main>${linksAt(null)}${pathHtml(paths[0] ?? [])}${branches.join("\n")}</main></body></html>
`;
}
