import path from "node:path";
import { readTextFile } from "../../support/files.ts";
import { getPackageDir } from "../../support/paths.ts";
import type { ModelEntry } from "../config.ts";
import { defaultsOf } from "./defaults.ts";
import { entryOf } from "./entries.ts";
import { closestTo } from "./likeness.ts";
import { listNames, sourcesOf } from "./sources.ts";
import { type Facts, parseTable, type Table } from "./table.ts";

type BorrowedEntry = ModelEntry & { lender: string };

/** Where a refresh puts its tables. */
export function fetchedFolder(agentDir: string): string {
  return path.join(agentDir, "pink", "catalogue");
}

export function tableFile(folder: string, list: string): string {
  return path.join(folder, `${list}.tsv`);
}

/** Reads one provider's models: its defaults, and then the others from the newest on. */
export function listedModels(agentDir: string, provider: string): ModelEntry[] {
  const served = servedBy(agentDir, provider);
  const first = defaultsOf(provider).flatMap((id) => served.find((one) => one.id === id) ?? []);
  const inOrder = new Set([...first, ...served]);
  return [...inOrder].map((facts) => entryOf(provider, facts));
}

/**
 * For a model that the provider's list lacks: the traits and prices of the closest that is listed,
 * there or anywhere.
 */
export function borrowedEntry(
  agentDir: string,
  provider: string,
  id: string,
): BorrowedEntry | undefined {
  if (sourcesOf(provider).length === 0) return undefined;

  const like = closestTo(id, servedBy(agentDir, provider)) ?? closestAnywhere(agentDir, id);
  if (!like) return undefined;

  const entry = { ...entryOf(provider, { ...like, id, name: id }), lender: like.id };
  return /[:-]free$/.test(id) ? { ...entry, cost: {} } : entry;
}

function closestAnywhere(agentDir: string, id: string): Facts | undefined {
  const all = [...listNames()].flatMap((list) => newerList(agentDir, list));
  const like = closestTo(id, all);
  // Which API another provider serves it on says nothing about this one.
  return like && { ...like, speaks: "" };
}

function servedBy(agentDir: string, provider: string): Facts[] {
  return sourcesOf(provider).flatMap(({ list, adopt }) => {
    const models = newerList(agentDir, list);
    return adopt ? models.flatMap((facts) => adopt(facts) ?? []) : models;
  });
}

/** A fetched list replaces the shipped one, so retired models go, until a newer one is shipped. */
function newerList(agentDir: string, list: string): Facts[] {
  const shipped = readTable(path.join(getPackageDir(), "catalogue"), list);
  const fetched = readTable(fetchedFolder(agentDir), list);
  const isFetchedBetter = fetched.models.length > 0 && fetched.date >= shipped.date;
  return isFetchedBetter ? fetched.models : shipped.models;
}

function readTable(folder: string, list: string): Table {
  return parseTable(readTextFile(tableFile(folder, list)) ?? "");
}
